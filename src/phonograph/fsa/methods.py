"""k2's methods of graphs and vectors. Each imports its operation when called, so a graph loads without Numba."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self, cast

from phonograph.files import StrPath
from phonograph.fsa.ragged import Ragged

if TYPE_CHECKING:
    from phonograph.fsa.graph import Fsa
    from phonograph.fsa.k2.arc_table import ArcTable
    from phonograph.fsa.vector import FsaVec


class Methods:
    @property
    def _graphs(self) -> "Fsa | FsaVec":
        return cast("Fsa | FsaVec", self)

    @property
    def arcs(self) -> "ArcTable":
        """The arcs as k2 lists them."""
        from phonograph.fsa.k2.arc_table import ArcTable

        graphs = self._graphs
        return ArcTable(graphs, is_vector=True) if isinstance(graphs, Sequence) else ArcTable([graphs], is_vector=False)

    def convert_attr_to_ragged_(self, name: str, remove_eps: bool = True) -> Self:
        """Make an attribute's label a list for each arc, which with `remove_eps` is empty for 0."""
        if not isinstance(labels := getattr(self, name), Ragged):
            setattr(self, name, Ragged.of_nonzero(labels) if remove_eps else Ragged.of(labels))
        return self

    def rename_tensor_attribute_(self, src_name: str, dest_name: str) -> Self:
        """Move an attribute, with its symbol table, to another name. `labels` and `scores` are copied."""
        values, is_kept = getattr(self, src_name), src_name in ("labels", "scores")
        setattr(self, dest_name, values.clone() if is_kept else values)
        if not is_kept and src_name != dest_name:
            delattr(self, src_name)
        if hasattr(self, f"{dest_name}_sym") and src_name != dest_name:
            delattr(self, f"{dest_name}_sym")
        if hasattr(self, f"{src_name}_sym"):
            setattr(self, f"{dest_name}_sym", getattr(self, f"{src_name}_sym"))
        return self

    def invert(self) -> Self:
        """Return the transducer with its inputs and outputs swapped."""
        from phonograph.fsa.ops.transducers import invert

        return cast(Self, invert(self._graphs))

    def invert_(self) -> Self:
        """Swap the inputs and outputs in place."""
        inverse = vars(self.invert())
        vars(self).clear()
        vars(self).update(inverse)
        return self

    @property
    def properties(self) -> int:
        """The bits of `fsa_properties` that hold, as the arcs are now; for a vector, of all its graphs."""
        from phonograph.fsa.fsa_properties import get_properties

        return get_properties(self._graphs)

    @property
    def properties_str(self) -> str:
        """The names of those bits."""
        from phonograph.fsa.fsa_properties import to_str

        return to_str(self.properties)

    def get_tot_scores(self, use_double_scores: bool = True, log_semiring: bool = True) -> Any:
        """Return the log of the summed weight of each graph's paths, or without `log_semiring` the best path's."""
        from phonograph.fsa.ops.paths import get_tot_scores

        return get_tot_scores(self._graphs, use_double_scores, log_semiring)

    def as_dict(self) -> dict[str, Any]:
        """Return k2's dictionary of tensors, which `torch.save` stores and `torch.load` reads safely."""
        from phonograph.fsa.formats.k2_dict import as_dict

        return as_dict(self._graphs)

    def to_str(self, openfst: bool = False) -> str:
        """Return k2's text form, or OpenFst's."""
        from phonograph.fsa.formats.text import to_str

        return to_str(self._graphs, openfst)

    def save(self, path: StrPath) -> None:
        """Write in the format that the name ends in: `.pt`, `.fst`, `.fst.txt`, or `.txt` for k2's text."""
        from phonograph.fsa.formats.storage import save

        save(self._graphs, path)

    def draw(self, path: StrPath | None = None, title: str | None = None) -> Any:
        """Return a picture that a notebook shows, and write it to `path`, a `.svg` or `.dot` file."""
        from phonograph.fsa.formats.drawing import draw

        return draw(cast("Fsa", self), path, title)

    def _repr_svg_(self) -> str | None:
        from phonograph.fsa.formats.drawing import notebook_svg

        return notebook_svg(self._graphs)

    @staticmethod
    def from_fsas(fsas: Iterable["Fsa"]) -> "FsaVec":
        """Return what `create_fsa_vec` does."""
        from phonograph.fsa.vector import create_fsa_vec

        return create_fsa_vec(fsas)

    @staticmethod
    def from_dict(values: dict[str, Any]) -> Any:
        """Return the graph or vector of `as_dict`, be it ours or k2's."""
        from phonograph.fsa.formats.k2_dict import from_dict

        return from_dict(values)

    @staticmethod
    def from_str(text: str, *args: Any, **options: Any) -> "Fsa":
        """Read k2's text form; see `phonograph.fsa.from_str`."""
        from phonograph.fsa.formats.text import from_str

        return from_str(text, *args, **options)

    @staticmethod
    def from_openfst(text: str, *args: Any, **options: Any) -> "Fsa":
        """Read OpenFst's text form; see `phonograph.fsa.from_openfst`."""
        from phonograph.fsa.formats.text import from_openfst

        return from_openfst(text, *args, **options)

    @staticmethod
    def load(path: StrPath, **options: Any) -> Any:
        """Read a file of any of the formats; see `phonograph.fsa.load`."""
        from phonograph.fsa.formats.storage import load

        return load(path, **options)
