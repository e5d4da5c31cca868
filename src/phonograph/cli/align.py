"""`phonograph align`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phonograph.cli._options import (
    PATH,
    duration_options,
    language_option,
    line_length_option,
    reading_options,
    speaker_options,
    worker_options,
)
from phonograph.cli._progress import say
from phonograph.cli._side_outputs import SideOutputs
from phonograph.cli._startup import load_quickly, use_one_thread
from phonograph.errors import InputError

if TYPE_CHECKING:
    from phonograph.annotation import Transcript, WriteOptions
    from phonograph.batch.jobs import AlignJob

FORMATS = ["textgrid", "json", "ctm", "csv", "srt", "vtt", "durations"]


@click.command("align", no_args_is_help=True)
@click.argument("source", metavar="AUDIO|CORPUS", type=PATH)
@click.argument("transcript", required=False, type=PATH)
@click.option("-o", "--output", metavar="FILE|DIR", help="Where to write. Without it, one file's result is printed.")
@click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="[default: by FILE's extension; textgrid for a corpus]",
)
@click.option("--model", metavar="M", default="english", show_default=True, help="A name, folder or Hugging Face id.")
@click.option("--lexicon", metavar="FILE", type=PATH, help="Pronunciations, which win over the built-in ones.")
@click.option("--guesses", metavar="FILE", type=PATH, help="Write the guessed pronunciations, as a lexicon to correct.")
@click.option("--report", metavar="FILE.html", type=PATH, help="Write a page to look and listen, worst files first.")
@speaker_options
@duration_options
@line_length_option
@language_option
@reading_options
@worker_options
def command(source: Path, transcript: Path | None, output: str | None, format: str | None, **options: Any) -> None:
    """Find when each word and phone is spoken.

    \b
    phonograph align talk.mp3 talk.txt -o talk.TextGrid
    phonograph align corpus/ -o aligned/ --report report.html

    A TRANSCRIPT is plain text, a TextGrid, a timed table, SRT or VTT. A CORPUS is a folder of audio with transcripts
    of the same names, a LibriSpeech, LJSpeech or Kaldi folder, or a manifest. A second run skips what is finished.
    """
    use_one_thread(models_too=transcript is None or options["jobs"] == 1)
    from phonograph.annotation import WriteOptions
    from phonograph.batch.jobs import AlignJob

    job = AlignJob(*(options.pop(name) for name in ("model", "lexicon", "encoding", "channels", "tiers", "language")))
    writing = WriteOptions(**{name: options.pop(name) for name in ("hop", "framing", "line_length")})
    side_outputs = SideOutputs(options.pop("guesses"), options.pop("report"), output, [source, transcript])
    side_outputs.protect([source, transcript, job.lexicon])
    if transcript is None and output is not None and _may_be_corpus(source):
        from phonograph.batch.jobs import read_for
        from phonograph.cli._corpus import write_corpus

        reading = {name: options[name] for name in ("audio_root", "run_commands")}
        side_outputs.protect_corpus(lambda: read_for(job, source, None, exclude=Path(output), **reading))
        options |= {
            "verbs": ("Aligning", "Aligned"),
            "observe": side_outputs.add_outcome,
            "keep_alignments": side_outputs.are_wanted,
        }
        succeeded = write_corpus(job, source, Path(output), format or FORMATS[0], writing, **options)
    elif transcript is None or source.is_dir():
        raise click.UsageError("Give AUDIO and its TRANSCRIPT, or a CORPUS and -o DIR.")
    elif options["scheduler"]:
        raise click.UsageError("--scheduler spreads the files of a corpus; it has no use for a single one.")
    else:
        succeeded = True
        _align_file(job, source, transcript, output, format, writing, side_outputs)
    side_outputs.write()
    if not succeeded:
        raise SystemExit(1)


def _may_be_corpus(path: Path) -> bool:
    from phonograph.corpus import is_corpus

    return is_corpus(path) or not path.exists()


def _align_file(
    job: "AlignJob",
    audio: Path,
    text: Path,
    output: str | None,
    format: str | None,
    writing: "WriteOptions",
    side_outputs: SideOutputs,
) -> None:
    from phonograph.annotation import Findings, read_transcript
    from phonograph.cli._destination import settle_destination

    destination = settle_destination(output, format, FORMATS, audio, job.inputs, text)
    audio.stat()  # A mistyped name is told at once, before the model loads.
    transcript = read_transcript(text, job.encoding)
    _check_names(job, transcript)
    alignment = job.align(load_quickly(job.load_aligner), audio, transcript)
    destination.write(alignment, writing)
    if finding := Findings.of(alignment).describe():
        say(f"{audio}: {finding}")
    side_outputs.add_alignment(audio, alignment)


def _check_names(job: "AlignJob", transcript: "Transcript") -> None:
    """The files of a corpus may differ in their tiers and speakers, but for a single file an absent name is a slip."""
    tiers = [tier.name for tier in transcript.tiers]
    if absent := [name for name in job.tiers if name not in tiers]:
        raise InputError.at(transcript.path, f'it has no tier "{absent[0]}". Its tiers: {", ".join(tiers) or "none"}.')
    if job.channels and not transcript.speakers:
        raise InputError.at(transcript.path, '--channel needs speakers, as tiers or as names such as "INT:".')
