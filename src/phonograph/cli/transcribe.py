"""`phonograph transcribe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phonograph.cli._options import PATH, language_option, line_length_option, reading_options, worker_options
from phonograph.cli._progress import printable, say
from phonograph.cli._startup import load_quickly, use_one_thread
from phonograph.errors import InputError

if TYPE_CHECKING:
    from phonograph.annotation import WriteOptions
    from phonograph.batch import Outcome
    from phonograph.batch.jobs import TranscribeJob

FORMATS = ["text", "json", "ctm", "csv", "srt", "vtt", "textgrid"]

_FILES = ("lm", "lexicon", "hotwords", "phrases")
_SETTINGS = ("model", "language", "encoding", "lm_weight", "word_bonus", "hotword_weight", "beam", "unknown_words")
_NONE_HEARD = "none of the phrases was heard."


@click.command("transcribe", no_args_is_help=True)
@click.argument("source", metavar="AUDIO|CORPUS", type=PATH)
@click.option("-o", "--output", metavar="FILE|DIR", help="Where to write. Without it, the text is printed.")
@click.option(
    "--format", type=click.Choice(FORMATS, case_sensitive=False), help="[default: by FILE's extension, or else text]"
)
@click.option("--model", metavar="M", help="A Hugging Face id, folder or name.  [default: facebook/wav2vec2-base-960h]")
@click.option("--lm", metavar="ARPA", type=PATH, help="An n-gram language model, plain or compressed.")
@click.option("--lexicon", metavar="FILE", type=PATH, help="Words in the model's units. Without --lm, the only words.")
@click.option("--hotwords", metavar="FILE", type=PATH, help="Words and phrases to favour, one on each line.")
@click.option("--phrases", metavar="FILE", type=PATH, help="The only commands to hear, one on each line.")
@click.option("--nbest", metavar="N", type=click.IntRange(1, 1000), help="Print the N likeliest texts of one file.")
@click.option("--lm-weight", metavar="X", type=float, help="How much the language model counts.")
@click.option("--word-bonus", metavar="X", type=float, help="More gives more and shorter words.")
@click.option("--hotword-weight", metavar="X", type=float, help="The bonus of a hotword that has none of its own.")
@click.option("--beam", metavar="X", type=float, help="More is slower, and misses fewer paths.")
@click.option("--unknown-words/--no-unknown-words", default=None, help="Whether to write words that --lm lacks.")
@line_length_option
@language_option
@reading_options
@worker_options
def command(source: Path, output: str | None, format: str | None, nbest: int | None, **options: Any) -> None:
    """Write down what is said.

    \b
    phonograph transcribe talk.mp3 --lm lm.arpa --hotwords names.txt -o talk.srt
    phonograph transcribe corpus/ -o texts/

    A CORPUS is a folder of audio, a LibriSpeech, LJSpeech or Kaldi folder, or a manifest. Without -o, each of its
    recordings is printed as its id and its text. With -o, a second run skips the files that are finished.
    """
    use_one_thread(models_too=options["jobs"] == 1)
    from phonograph.annotation import WriteOptions
    from phonograph.batch.jobs import TranscribeJob
    from phonograph.corpus import is_corpus

    given = {name: value for name in (*_FILES, *_SETTINGS) if (value := options.pop(name)) is not None}
    if "phrases" in given and given.keys() & {"lm", "hotwords"}:
        raise click.UsageError("--phrases is a whole grammar, so it goes with neither --lm nor --hotwords.")
    if nbest and (output or format or is_corpus(source)):
        raise click.UsageError(
            "--nbest prints the texts of one file, so it goes with neither -o, --format nor a corpus."
        )
    job, writing = TranscribeJob(given), WriteOptions(line_length=options.pop("line_length"))
    for path in (source, *job.inputs):
        path.stat()
    if is_corpus(source):
        if not _transcribe_corpus(job, source, output, format or "text", writing, **options):
            raise SystemExit(1)
    elif options["scheduler"]:
        raise click.UsageError("--scheduler spreads the files of a corpus; it has no use for a single one.")
    elif nbest:
        for result in load_quickly(lambda: job.recognizer).nbest(source, nbest):
            click.echo(printable(result.text))
    else:
        _transcribe_file(job, source, output, format, writing)


def _transcribe_file(
    job: "TranscribeJob", audio: Path, output: str | None, format: str | None, writing: "WriteOptions"
) -> None:
    from phonograph.cli._destination import settle_destination

    destination = settle_destination(output, format, FORMATS, audio, job.inputs)
    result = load_quickly(lambda: job.recognizer).transcribe(audio)
    destination._replace(format=destination.format or "text").write(result, writing)
    if "phrases" in job.arguments and not result.words:
        say(f"{audio}: {_NONE_HEARD}")


def _transcribe_corpus(
    job: "TranscribeJob", corpus: Path, output: str | None, format: str, writing: "WriteOptions", **options: Any
) -> bool:
    from phonograph.cli._corpus import write_corpus

    if output in (None, "-") and format != "text":
        raise click.UsageError(f"A corpus gives a {format} file for each recording, so it needs -o DIR.")
    if pipes := [path for path in job.inputs if not path.is_file()]:
        raise InputError.at(pipes[0], "each worker reads this for itself, so it must be a plain file.")
    load_quickly(lambda: job.recognizer)
    if output is None or output == "-":
        return _print_corpus(job, corpus, **options)
    observe = _tell_if_unheard if "phrases" in job.arguments else lambda outcome: None
    verbs = "Transcribing", "Transcribed"
    return write_corpus(job, corpus, Path(output), format, writing, verbs=verbs, observe=observe, **options)


def _tell_if_unheard(outcome: "Outcome[Any]") -> None:
    if outcome.value and not outcome.value.findings.words:
        say(f"{outcome.path}: {_NONE_HEARD}")


def _print_corpus(job: "TranscribeJob", corpus: Path, force: bool, **options: Any) -> bool:
    from phonograph.annotation.formats.ctm import escape_id
    from phonograph.batch.jobs import run_job
    from phonograph.corpus import Problem

    failures = []
    for outcome in run_job(job, corpus, **options):
        failures.append(outcome.value is None)
        if outcome.value is None or isinstance(outcome.item, Problem):
            say(f"Error: {outcome.error}")
            continue
        click.echo(printable(f"{escape_id(outcome.item.id)} {outcome.value.text}".rstrip()))
        if "phrases" in job.arguments and not outcome.value.words:
            say(f"{outcome.path}: {_NONE_HEARD}")
    if not failures:
        raise InputError.at(corpus, "there is no recording in it.")
    return not any(failures)
