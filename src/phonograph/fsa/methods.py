"""k2's methods of graphs and vectors. Each hands on to a function of the package, which loads when first used."""

from collections.abc import Iterable
from typing import Any, Self

from phonograph import fsa
from phonograph.files import StrPath

# These functions are written in terms of the classes that have these methods, so mypy cannot follow them here.
_package: Any = fsa


class Methods:
    def invert(self) -> Self:
        """Return the transducer with its inputs and outputs swapped."""
        return _package.invert(self)

    def invert_(self) -> Self:
        """Swap the inputs and outputs in place."""
        inverse = vars(self.invert())
        vars(self).clear()
        vars(self).update(inverse)
        return self

    @property
    def properties(self) -> int:
        """The bits of `fsa_properties` that hold, as the arcs are now; for a vector, of all its graphs."""
        return _package.fsa_properties.get_properties(self)

    @property
    def properties_str(self) -> str:
        """The names of those bits."""
        return _package.fsa_properties.to_str(self.properties)

    def get_tot_scores(self, use_double_scores: bool = True, log_semiring: bool = True) -> Any:
        """Return the log of the summed weight of each graph's paths, or without `log_semiring` the best path's."""
        return _package.get_tot_scores(self, use_double_scores, log_semiring)

    def as_dict(self) -> dict[str, Any]:
        """Return k2's dictionary of tensors, which `torch.save` stores and `torch.load` reads safely."""
        return _package.as_dict(self)

    def to_str(self, openfst: bool = False) -> str:
        """Return k2's text form, or OpenFst's."""
        return _package.to_str(self, openfst)

    def save(self, path: StrPath) -> None:
        """Write in the format that the name ends in: `.pt`, `.fst`, `.fst.txt`, or `.txt` for k2's text."""
        _package.save(self, path)

    def draw(self, path: StrPath | None = None, title: str | None = None) -> Any:
        """Return a picture that a notebook shows, and write it to `path`, a `.svg` or `.dot` file."""
        return _package.draw(self, path, title)

    def _repr_svg_(self) -> str | None:
        from phonograph.fsa.formats.drawing import notebook_svg

        return notebook_svg(self)

    @staticmethod
    def from_fsas(fsas: Iterable["fsa.Fsa"]) -> "fsa.FsaVec":
        """Return what `create_fsa_vec` does."""
        return _package.create_fsa_vec(fsas)

    @staticmethod
    def from_dict(values: dict[str, Any]) -> Any:
        """Return the graph or vector of `as_dict`, be it ours or k2's."""
        return _package.from_dict(values)

    @staticmethod
    def from_str(text: str, *args: Any, **options: Any) -> "fsa.Fsa":
        """Read k2's text form; see `phonograph.fsa.from_str`."""
        return _package.from_str(text, *args, **options)

    @staticmethod
    def from_openfst(text: str, *args: Any, **options: Any) -> "fsa.Fsa":
        """Read OpenFst's text form; see `phonograph.fsa.from_openfst`."""
        return _package.from_openfst(text, *args, **options)

    @staticmethod
    def load(path: StrPath, **options: Any) -> Any:
        """Read a file of any of the formats; see `phonograph.fsa.load`."""
        return _package.load(path, **options)
