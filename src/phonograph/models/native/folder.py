"""What a model's folder holds, and the file that describes it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from phonograph.emissions import Topology, Unit
from phonograph.errors import InputError
from phonograph.files import StrPath, read_text, write_text
from phonograph.models.native.features import Filterbank

FORMAT, VERSION = "phonograph-model", 1
DESCRIPTION, GRAPH, WEIGHTS, CARD = "model.json", "network.onnx", "weights.safetensors", "README.md"
G2P, LEXICON = "g2p", "added-words.txt"  # A pronunciation model of its own; the entries that adapting it added.
WORDS = "words.arpa.gz"  # How common each word of the transcripts is, for transcribing without a language model.
BUILT_IN = ("english",)
STRIDE = 4

Source = Literal["english", "own", "letters"]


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
        pronunciation: Where the units of a word come from: the built-in English pronouncer, the one in the model's
            own folder, or the word's letters.
    """

    topology: Topology
    pronunciation: Source
    filterbank: Filterbank
    shape: Shape
    licence: str = ""

    def __post_init__(self) -> None:
        if self.topology.pause not in (None, *self.topology.ids) or self.pronunciation not in get_args(Source):
            raise InputError(f"No unit is the pause {self.topology.pause!r}, or {self.pronunciation!r} is no source.")
        if not all(type(size) is int and 0 < size <= 4096 for size in (*self.shape[:2], *self.shape.dilations)):
            raise InputError(f"{self.shape} is no network's.")

    def pronunciation_model(self, folder: Path) -> str | Path | None:
        """Return what `Pronouncer` takes as its model."""
        sources: dict[str, str | Path] = {"english": "english", "own": folder / G2P}
        return sources.get(self.pronunciation)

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
            if (version := fields["version"]) == VERSION:
                return cls._from_fields(fields)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{path}: this does not describe a model that `phonograph train` made.") from error
        raise InputError(f"{path}: its format version is {version}, and this phonograph reads {VERSION}. Upgrade it.")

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
        )
