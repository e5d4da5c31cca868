"""What a model's folder holds, and the file that describes it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from phonograph.emissions import Topology, Unit
from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, write_text
from phonograph.g2p.folder import read_conventions
from phonograph.g2p.phoneset import find_phone_set
from phonograph.models.native.features import Filterbank
from phonograph.models.units import UnitSource
from phonograph.text import find_language

FORMAT = "phonograph-model"
VERSION = 2
DESCRIPTION, GRAPH, WEIGHTS, CARD = "model.json", "network.onnx", "weights.safetensors", "README.md"
G2P, LEXICON = "g2p", "added-words.txt"  # A pronunciation model of its own; the entries that adapting it added.
WORDS = "words.arpa.gz"  # How common each word of the transcripts is, for transcribing without a language model.
BUILT_IN = ("english", "multilingual")
STRIDE = 4

Source = Literal["english", "multilingual", "own", "letters"]


def find_folder(name: StrPath) -> Path:
    """Return the folder of a built-in model, or else `name` as a path."""
    return Path(__file__).parents[1] / name if name in BUILT_IN else Path(name)


class Shape(NamedTuple):
    """The size of a network: the widths of its two paths, and the dilation of each layer of the wide one."""

    narrow: int
    wide: int
    dilations: tuple[int, ...]

    @property
    def context(self) -> int:
        """How many frames on either side a frame's scores depend on, at most. A multiple of `STRIDE`."""
        return STRIDE * (sum(self.dilations) + 3)


@dataclass(frozen=True)
class Description:
    """All that is known of a model but its weights.

    Attributes:
        pronunciation: Where the units of a word come from: a built-in pronouncer, the one in the model's
            own folder, or the word's letters.
        language: The code of the language that it was trained on, if one was named.
        alignment: The aligner's settings that were fitted to this model. The others keep their defaults.
    """

    topology: Topology
    pronunciation: Source
    filterbank: Filterbank
    shape: Shape
    licence: str = ""
    language: str | None = None
    phone_set: str = "unnamed"
    alignment: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.topology.pause not in (None, *self.topology.ids) or self.pronunciation not in get_args(Source):
            raise InputError(f"No unit is the pause {self.topology.pause!r}, or {self.pronunciation!r} is no source.")
        if not all(type(size) is int and 0 < size <= 4096 for size in (*self.shape[:2], *self.shape.dilations)):
            raise InputError(f"{self.shape} is no network's.")

    def unit_source(self, folder: Path) -> UnitSource:
        """Return where the words of the model in `folder` get their units."""
        sources: dict[str, StrPath] = {"english": "english", "multilingual": "multilingual", "own": folder / G2P}
        g2p = sources.get(self.pronunciation)
        if self.language:
            language = find_language(self.language)
        elif self.pronunciation == "own":
            language = read_conventions(folder / G2P).language
        else:
            language = UnitSource.guess(self.topology, spells=g2p is None).language
        added_words, word_list = (path if path.is_file() else None for path in (folder / LEXICON, folder / WORDS))
        return UnitSource(language, find_phone_set(self.phone_set), g2p, added_words, word_list)

    def save(self, folder: Path) -> None:
        fields = {"format": FORMAT, "version": VERSION, **asdict(self), "shape": self.shape._asdict()}
        lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
        write_text(folder / DESCRIPTION, "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / DESCRIPTION
        text = read_text(path, limit=2**24)
        try:
            fields = json.loads(text)
            if fields["format"] != FORMAT:
                raise ValueError(fields["format"])
            if (version := fields["version"]) in range(1, VERSION + 1):
                return cls._from_fields(_from_version_1(fields) if version == 1 else fields)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError.at(path, "this does not describe a model that `phonograph train` made.") from error
        raise InputError.at(path, f"its format version is {version}, and this phonograph reads {VERSION}. Upgrade it.")

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Self:
        topology, shape = fields["topology"], fields["shape"]
        units = tuple(Unit(name, tuple(tokens), tuple(map(tuple, arcs))) for name, tokens, arcs in topology["units"])
        return cls(
            Topology(units, topology["blank"], topology["pause"]),
            fields["pronunciation"],
            Filterbank(**fields["filterbank"]),
            Shape(shape["narrow"], shape["wide"], tuple(shape["dilations"])),
            fields["licence"],
            fields["language"] and find_language(fields["language"]).code,
            find_phone_set(fields["phone_set"]).name,
            {name: float(value) for name, value in dict(fields["alignment"]).items()},
        )


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 names no language or phone set, and was aligned with the default settings."""
    language, phone_set = ("en", "arpabet") if fields["pronunciation"] == "english" else (None, "unnamed")
    return fields | {"language": language, "phone_set": phone_set, "alignment": {}}
