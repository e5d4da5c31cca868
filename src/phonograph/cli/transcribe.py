"""`phonograph transcribe`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phonograph.cli import _options
from phonograph.cli._options import PATH
from phonograph.cli._progress import printable, progress_in_audio, say
from phonograph.cli._startup import load_quickly, use_one_thread
from phonograph.errors import InputError

if TYPE_CHECKING:
    from phonograph.annotation import Alignment, WriteOptions
    from phonograph.batch import CorpusJob, Outcome, TranscribeJob, WhisperJob

FORMATS = ["text", "json", "ctm", "csv", "srt", "vtt", "textgrid", "mfa", "eaf", "lrc", "ass", "durations"]

_SHARED_OPTIONS = ("model", "language", "encoding", "hotwords")
_CTC_OPTIONS = ("lm", "lexicon", "phrases", "lm_weight", "word_bonus", "hotword_weight", "beam", "unknown_words")
_WHISPER_OPTIONS = ("channels", "channel", "track")
_WRITE_OPTIONS = ("line_length", "cues", "word_times", "hop", "framing")
_NO_SPEECH = "no speech was heard."
_NONE_HEARD = "none of the phrases was heard."


@click.command("transcribe", no_args_is_help=True)
@click.argument("source", metavar="AUDIO|CORPUS", type=PATH)
@click.option("-o", "--output", metavar="FILE|DIR", help="Where to write. Without it, the text is printed.")
@click.option(
    "--format", type=click.Choice(FORMATS, case_sensitive=False), help="[default: by FILE's extension, or else text]"
)
@click.option("--model", metavar="M", help="A Hugging Face id, folder or name.  [default: openai/whisper-small]")
@_options.language_option
@click.option("--hotwords", metavar="FILE", type=PATH, help="Words and phrases to favour, one on each line.")
@_options.rttm_option
@_options.channel_options
@click.option("--device", type=click.Choice(["cpu", "cuda"]), help="For Whisper.  [default: a GPU, if there is one]")
@click.option("--lm", metavar="ARPA", type=PATH, help="An n-gram language model, plain or compressed.")
@click.option("--lexicon", metavar="FILE", type=PATH, help="Words in the model's units. Without --lm, the only words.")
@click.option("--phrases", metavar="FILE", type=PATH, help="The only commands to hear, one on each line.")
@click.option("--nbest", metavar="N", type=click.IntRange(1, 1000), help="Print the N likeliest texts of one file.")
@click.option("--lm-weight", metavar="X", type=float, help="How much the language model counts.")
@click.option("--word-bonus", metavar="X", type=float, help="More gives more and shorter words.")
@click.option("--hotword-weight", metavar="X", type=float, help="The bonus of a hotword that has none of its own.")
@click.option("--beam", metavar="X", type=float, help="More is slower, and misses fewer paths.")
@click.option("--unknown-words/--no-unknown-words", default=None, help="Whether to write words that --lm lacks.")
@_options.subtitle_options
@_options.duration_options
@_options.reading_options
@_options.worker_options
def command(source: Path, output: str | None, format: str | None, nbest: int | None, **options: Any) -> None:
    """Write down what is said, with the time of each word.

    \b
    phonograph transcribe talk.mp3 --hotwords names.txt -o talk.srt
    phonograph transcribe call.wav --speakers call.rttm -o call.TextGrid
    phonograph transcribe corpus/ -o texts/

    Whisper writes the words, in any of its languages, and the aligner checks and places them. The options from --lm to
    --unknown-words need a CTC model, and without --model they take facebook/wav2vec2-base-960h.

    A CORPUS is a folder of audio, a LibriSpeech, LJSpeech or Kaldi folder, or a manifest. Without -o, each of its
    recordings is printed as its id and its text. With -o, a second run skips the files that are finished.
    """
    use_one_thread(models_too=options["jobs"] == 1)
    from phonograph.annotation import WriteOptions
    from phonograph.corpus import is_corpus

    if nbest and (output or format or options["speakers"] or is_corpus(source)):
        raise click.UsageError(
            "--nbest prints the texts of one file, so it goes with neither -o, --format, --speakers nor a corpus."
        )
    source.stat()
    job, writing = _choose_job(options, nbest), WriteOptions(**_take(options, _WRITE_OPTIONS))
    for path in job.inputs:
        path.stat()
    if is_corpus(source):
        if not _transcribe_corpus(job, source, output, format or "text", writing, **options):
            raise SystemExit(1)
    elif options["scheduler"]:
        raise click.UsageError("--scheduler spreads the files of a corpus; it has no use for a single one.")
    elif nbest:
        _print_alternatives(job, source, nbest)
    else:
        _transcribe_file(job, source, output, format, writing, options["speakers"], options["jobs"])


def _take(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Remove some options, and return those of them that were given."""
    return {name: value for name in names if (value := options.pop(name, None)) not in (None, {})}


def _choose_job(options: dict[str, Any], nbest: int | None) -> "TranscribeJob | WhisperJob":
    """Return the job for the model that the options name or need, and remove them."""
    from phonograph.batch import TranscribeJob, WhisperJob
    from phonograph.transcribe.model_files import is_whisper

    shared, search, listening = (_take(options, names) for names in (_SHARED_OPTIONS, _CTC_OPTIONS, _WHISPER_OPTIONS))
    device = _take(options, ("device",))
    needs_ctc = [f"--{name.replace('_', '-')}" for name in (*search, *["nbest"] * bool(nbest))]
    if is_whisper(shared["model"]) if "model" in shared else not needs_ctc:
        if needs_ctc:
            raise click.UsageError(f"{needs_ctc[0]} needs a CTC model, which Whisper is not. Leave out --model.")
        if "channels" in listening and (options["speakers"] or "channel" in listening):
            raise click.UsageError(
                "--channel NAME=N gives the speakers, so it goes with neither --speakers nor --channel N."
            )
        return WhisperJob(shared | device, listening)
    if listening or device.get("device") == "cuda":
        raise click.UsageError("--channel, --track and --device are for Whisper, and not for a CTC model.")
    if "phrases" in search and ("lm" in search or "hotwords" in shared):
        raise click.UsageError("--phrases is a whole grammar, so it goes with neither --lm nor --hotwords.")
    return TranscribeJob(shared | search)


def _print_alternatives(job: Any, audio: Path, count: int) -> None:
    for result in load_quickly(lambda: job.recognizer).nbest(audio, count):
        click.echo(printable(result.text))


def _transcribe_file(
    job: "TranscribeJob | WhisperJob",
    audio: Path,
    output: str | None,
    format: str | None,
    writing: "WriteOptions",
    rttm: Path | None,
    threads: int | None,
) -> None:
    from phonograph.annotation.formats.rttm import Diarization
    from phonograph.annotation.speakers import assign_speakers
    from phonograph.cli._destination import settle_destination

    destination = settle_destination(output, format, FORMATS, audio, [*job.inputs, rttm])
    turns = Diarization(rttm, job.encoding).turns_of(audio, alone=True) if rttm else None
    result = _listen(job, audio, threads)
    if turns is not None:
        result = assign_speakers(result, turns)
    destination._replace(format=destination.format or "text").write(result, writing)
    _tell(job, audio, len(result.words), result.remarks)


def _listen(job: "TranscribeJob | WhisperJob", audio: Path, threads: int | None) -> "Alignment":
    from phonograph.audio.backends import audio_info
    from phonograph.batch import WhisperJob

    if not isinstance(job, WhisperJob):
        return load_quickly(lambda: job.recognizer).transcribe(audio)
    seconds = audio_info(audio).duration if audio.is_file() else None
    transcriber = load_quickly(partial(job.load_transcriber, threads=threads))
    with progress_in_audio("Transcribing", seconds) as show:
        return transcriber.transcribe(audio, progress=show, **job.listening)


def _transcribe_corpus(
    hearing: "TranscribeJob | WhisperJob",
    corpus: Path,
    output: str | None,
    format: str,
    writing: "WriteOptions",
    *,
    speakers: Path | None,
    **options: Any,
) -> bool:
    from phonograph.annotation.formats.rttm import Diarization
    from phonograph.batch import SpeakerJob, WhisperJob
    from phonograph.cli._corpus import write_corpus

    def observe(outcome: "Outcome[Any]") -> None:
        if outcome.value and not outcome.value.skipped:
            _tell(hearing, outcome.path, outcome.value.findings.words, outcome.value.findings.remarks)

    if output in (None, "-") and (format != "text" or speakers):
        raise click.UsageError(f"A corpus gives a {format} file for each recording, so it needs -o DIR.")
    if pipes := [path for path in hearing.inputs if not path.is_file()]:
        raise InputError.at(pipes[0], "each worker reads this for itself, so it must be a plain file.")
    if speakers:
        Diarization(speakers, hearing.encoding)  # A bad file is told once, before any worker starts.
    if isinstance(hearing, WhisperJob):
        workers = load_quickly(hearing.prepare)
        options["jobs"] = options["jobs"] or (None if options["scheduler"] else workers)
    else:
        load_quickly(lambda: hearing.recognizer)
    if output is None or output == "-":
        return _print_corpus(hearing, corpus, **options)
    job: CorpusJob = SpeakerJob(hearing, speakers) if speakers else hearing
    verbs = "Transcribing", "Transcribed"
    return write_corpus(job, corpus, Path(output), format, writing, verbs=verbs, observe=observe, **options)


def _tell(job: "TranscribeJob | WhisperJob", place: object, num_words: int, remarks: tuple[str, ...]) -> None:
    for remark in remarks:
        say(f"{place}: {remark}")
    if not num_words:
        say(f"{place}: {_NONE_HEARD if 'phrases' in job.arguments else _NO_SPEECH}")


def _print_corpus(job: "TranscribeJob | WhisperJob", corpus: Path, force: bool, **options: Any) -> bool:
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
        _tell(job, outcome.path, len(outcome.value.words), outcome.value.remarks)
    if not failures:
        raise InputError.at(corpus, "there is no recording in it.")
    return not any(failures)
