"""What a finished training leaves for people to read: the utterances to look at, and the model's card."""

import csv
import io
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from phonograph.annotation.formats.csv import as_text
from phonograph.files import write_text
from phonograph.models.native.folder import WORDS, Description
from phonograph.train.data.prepare import Remark
from phonograph.train.job import REMARKS, Job
from phonograph.train.loop import Trainer

DEVIATIONS, LEAST_SHORTFALL = 6, 0.15  # A bad fit is this far below the median: in deviations, and for each frame.


def find_misfits(trainer: Trainer, seconds: float) -> tuple[list[Remark], int]:
    """Return the utterances that fit their text far worse than most, and how many there was time to measure."""
    deadline, batches = time.monotonic() + seconds, trainer.batches
    groups = list(batches.groups(np.argsort(batches.clips.frames, kind="stable")))
    fits = np.full(len(batches.clips), np.nan)
    for group in np.random.default_rng(0).permutation(len(groups)):
        fits[groups[group]] = trainer.measure(groups[group])
        if time.monotonic() > deadline:
            break
    usual = np.nanmedian(fits)
    limit = usual - max(DEVIATIONS * np.nanmedian(np.abs(fits - usual)), LEAST_SHORTFALL)
    remarks = [
        Remark(batches.clips[number].name, "fits badly", f"it scores {fits[number]:.2f} a frame, and most {usual:.2f}")
        for number in np.argsort(fits)[: np.count_nonzero(fits < limit)]
    ]
    return remarks, int(np.count_nonzero(~np.isnan(fits)))


def write_remarks(folder: Path, remarks: Iterable[Remark]) -> None:
    table = io.StringIO()
    rows = [("utterance", "verdict", "reason"), *(map(as_text, remark) for remark in remarks)]
    csv.writer(table, lineterminator="\n").writerows(rows)
    write_text(folder / REMARKS, table.getvalue().encode(errors="replace").decode())


def make_card(job: Job, trainer: Trainer, hours: float, description: Description) -> str:
    """Return the README of a model. It names no path, since models are shared."""
    config = job.config
    start = "adapted from an earlier model, whose credits and licence hold too" if job.base else "from a flat start"
    parameters = sum(weights.numel() for weights in trainer.network.parameters())
    lines = [
        "# An acoustic model for phonograph\n",
        f"`phonograph train` made it, {start}. Pass it to `align` or `transcribe` as `--model`.\n",
        f"- Speech: {hours:.1f} hours, in {len(trainer.batches.trained):,} utterances",
        f"- Training: `{config.loss}`, {trainer.step:,} steps of {config.batch_seconds:g} s, seed {config.seed}",
        f"- Network: {parameters:,} parameters",
        f"- Units: `{' '.join(description.topology.ids)}`",
        f"- `{WORDS}` lists the words of the transcripts, with how common each is",
        f"- Licence: {description.licence or 'not stated'}",
    ]
    return "\n".join([*lines, "", config.credits.strip()]).strip() + "\n"
