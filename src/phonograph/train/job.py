"""What a training is asked to do, and whom it tells."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from phonograph.corpus import Problem, Recording, read_corpus
from phonograph.errors import InputError
from phonograph.files import check_not_input
from phonograph.files.digests import digest, fingerprint
from phonograph.g2p.folder import BUILT_IN as BUILT_IN_PRONOUNCERS
from phonograph.g2p.folder import MULTILINGUAL
from phonograph.models.native.folder import (
    BUILT_IN,
    CARD,
    DESCRIPTION,
    G2P,
    GRAPH,
    LEXICON,
    WEIGHTS,
    WORDS,
    Description,
    find_folder,
)
from phonograph.train.config import Config
from phonograph.train.data.sounds import list_sounds

WORK, LOGS, REMARKS = ".training", "logs", "remarks.csv"
WRITTEN = (DESCRIPTION, GRAPH, WEIGHTS, CARD, G2P, LEXICON, WORDS, REMARKS)


@dataclass(frozen=True)
class Job:
    """The inputs and output of `train`.

    Attributes:
        corpora: Folders or manifests, in any layout that `read_corpus` takes.
        output: The model's folder. Until the training ends it holds the features and the checkpoint.
        lexicon: A file, or "english" or "multilingual" for a built-in pronouncer. With none, the units are the phones
            of `language` if it has a built-in dictionary, and else letters.
        base: A model to adapt, whose units are kept.
        teacher: A model with the same units, whose boundaries are to be learnt.
        encoding, audio_root, run_commands: As for `read_corpus`.
        tiers, channels: As for `align_corpus`.
        language: The code of the transcripts' language, which the model will name.
        languages: For some of the corpora, the code of their own language, as a model of many languages needs.
        rooms, noises: Folders of impulse responses, and of noises or music, to train under.
    """

    corpora: tuple[Path, ...]
    output: Path
    lexicon: Path | str | None = None
    base: Path | str | None = None
    config: Config = Config()  # noqa: RUF009 (it is frozen)
    encoding: str | None = None
    audio_root: Path | None = None
    run_commands: bool = False
    teacher: Path | str | None = None
    tiers: Collection[str] = ()
    channels: Mapping[str, int] = field(default_factory=dict)
    language: str | None = None
    rooms: Path | None = None
    noises: Path | None = None
    languages: Mapping[Path, str] = field(default_factory=dict)

    @property
    def work(self) -> Path:
        """The folder of the features and the checkpoint."""
        return self.output / WORK

    @property
    def checkpoint(self) -> Path:
        """The file from which the training resumes."""
        return self.work / "checkpoint.pt"

    @property
    def base_folder(self) -> Path | None:
        """Where the model to adapt lies."""
        return None if self.base is None else find_folder(self.base)

    @property
    def teacher_folder(self) -> Path | None:
        """Where the teacher lies."""
        return None if self.teacher is None else find_folder(self.teacher)

    @property
    def lexicon_path(self) -> Path | None:
        """The lexicon, if it is a file."""
        return None if self.lexicon in (None, MULTILINGUAL, *BUILT_IN_PRONOUNCERS) else Path(str(self.lexicon))

    def recordings(self, corpora: Collection[Path] | None = None) -> Iterator[Recording | Problem]:
        """Yield what these corpora hold, or all of them."""
        for corpus in self.corpora if corpora is None else corpora:
            yield from read_corpus(
                corpus,
                encoding=self.encoding,
                audio_root=self.audio_root,
                run_commands=self.run_commands,
                exclude=self.output,
            )

    def language_of(self, corpus: Path) -> str | None:
        """Return the code of a corpus's language, if one is given."""
        return self.languages.get(corpus, self.language)

    def check(self) -> None:
        """Refuse an output whose files might be the user's, and a base or teacher that is none of our models."""
        for folder in (self.base_folder, self.teacher_folder):
            if folder and not (folder / DESCRIPTION).is_file():
                raise InputError.at(
                    folder, "this is neither a built-in model nor a folder that `phonograph train` wrote."
                )
        check_not_input(self.output, [self.base_folder, self.teacher_folder, *self.corpora])
        if self.output.is_file():
            raise InputError.at(self.output, "this is a file, and a model needs a folder. Give another name.")
        if str(self.output) in BUILT_IN:
            raise InputError(
                f'{self.output}: "--model {self.output}" would mean the built-in model. Give another name.'
            )
        check_not_input(self.output / LEXICON, [self.lexicon_path])
        if not self._holds_our_files() and (taken := [name for name in WRITTEN if (self.output / name).exists()]):
            raise InputError.at(self.output, f"this is no model, and its {taken[0]} would be replaced. Give another.")

    def _holds_our_files(self) -> bool:
        with suppress(InputError, OSError):
            return bool(Description.load(self.output))
        return any(self.output.glob(f"{WORK}*"))

    def signature(self) -> str:
        """Return a digest that changes with any input or setting, so that only the same training is resumed."""
        languages = [self.language, *map(self.language_of, self.corpora)]
        reading = self.encoding, languages, sorted(self.tiers), sorted(self.channels.items())
        signature = fingerprint(
            self.config, reading, self.lexicon_path or self.lexicon, self.base_folder, self.teacher_folder
        )
        sounds = [
            [(path.name, path.stat().st_size) for path in list_sounds(each)] for each in (self.rooms, self.noises)
        ]
        signature = digest(signature, sounds)
        for item in self.recordings():
            paths = [path for path in getattr(item, "inputs", ()) if path.exists()]
            states = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, paths)]
            signature = digest(signature, getattr(item, "id", ""), states)
        return signature


class Observer:
    """Hears how a training goes. This one ignores it all."""

    def say(self, message: str) -> None:
        """Take a line for the user."""

    def read_recording(self) -> None:
        """One more recording has been read."""

    def stepped(self, step: int, progress: float, held_out: float | None) -> None:
        """A step is done. Now and then `held_out` is the held-out transcripts' log probability for each frame."""
