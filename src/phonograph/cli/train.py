"""`phonograph train`."""

import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from phonograph.cli._options import PATH, language_option, reading_options, speaker_options
from phonograph.cli._progress import plural, say, spell_time
from phonograph.train import Config, Job, Observer

_QUIET_SECONDS = 10.0


@click.command("train")
@click.argument("corpora", metavar="CORPUS...", type=PATH, nargs=-1, required=True)
@click.option("-o", "--output", required=True, type=PATH, metavar="MODEL_DIR", help="The folder to write.")
@click.option("--lexicon", metavar="FILE", help='Pronunciations, or "english".  [default: --language\'s, or letters]')
@click.option("--loss", type=click.Choice(["mmi", "ctc", "mbr"], case_sensitive=False), help="[default: mmi]")
@click.option("--from", "base", metavar="MODEL", help='Adapt this model, such as "english" or "multilingual".')
@click.option("--teacher", metavar="MODEL", help="Learn to put boundaries where this model does.")
@click.option("--rooms", metavar="DIR", type=PATH, help="Impulse responses of rooms to train in.")
@click.option("--noises", metavar="DIR", type=PATH, help="Recordings of noise or music to train under.")
@click.option("--minutes", metavar="N", type=click.FloatRange(0, min_open=True), help="Finish in about this time.")
@click.option("--steps", metavar="N", type=click.IntRange(1), help="Train this many steps, repeatably.")
@click.option("--seed", metavar="N", type=click.IntRange(0, 2**32 - 1), help="Of the random numbers.  [default: 0]")
@click.option("--config", metavar="FILE.toml", type=PATH, help="Further settings; options win over them.")
@speaker_options
@language_option
@reading_options
def command(config: Path | None, loss: str, minutes: float, steps: int, seed: int, **inputs: Any) -> None:
    """Train a model for `align` and `transcribe` on transcribed speech. The same command resumes it."""
    if minutes and steps:
        raise click.UsageError("Give --minutes or --steps, not both.")
    given: dict[str, Any] = {"steps": steps or 0, "minutes": minutes or 0} if steps or minutes else {}
    given |= {name: value for name, value in {"loss": loss, "seed": seed}.items() if value is not None}
    job = Job(**inputs, config=replace(Config.read(config, inputs["encoding"]) if config else Config(), **given))
    try:
        from phonograph.train import train

        summary = train(job, _Printer())
    except KeyboardInterrupt:
        say("Stopped. The same command resumes from the last checkpoint.")
        raise SystemExit(130) from None
    if summary is None:
        return
    verdicts = Counter(remark.verdict for remark in summary.remarks)
    say(f"Wrote {job.output} after {plural(summary.steps, 'step')}.")
    if summary.backup:
        say(f"The model that was there is kept in {summary.backup}.")
    if summary.reviewed < summary.utterances:
        say(f"There was time to check the fit of {summary.reviewed:,} of the {summary.utterances:,} utterances.")
    if verdicts:
        counts = ", ".join(f"{verdict}: {count:,}" for verdict, count in verdicts.items())
        say(f"{job.output / 'remarks.csv'} lists the utterances to look at ({counts}).")
    if verdicts["unreadable"]:
        raise SystemExit(1)


class _Printer(Observer):
    """Prints a line now and then, which reads as well in a cluster's log as in a terminal."""

    def __init__(self) -> None:
        self._recordings, self._printed = 0, time.monotonic()
        self._first: tuple[float, float] | None = None

    def say(self, message: str) -> None:
        self._printed = time.monotonic()
        say(message)

    def read_recording(self) -> None:
        self._recordings += 1
        if time.monotonic() > self._printed + _QUIET_SECONDS:
            self.say(f"Reading: {plural(self._recordings, 'recording')} so far")

    def stepped(self, step: int, progress: float, held_out: float | None) -> None:
        now = time.monotonic()
        since, then = self._first = self._first or (now, progress)
        if progress > then and (held_out is not None or now > self._printed + max(_QUIET_SECONDS, (now - since) / 10)):
            left = spell_time((now - since) * (1 - progress) / (progress - then))
            loss = "" if held_out is None else f"; held-out loss {-held_out:.3f}"
            self.say(f"Step {step:,}: {progress:.0%}, about {left} left{loss}")
