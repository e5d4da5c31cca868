"""Pictures of small graphs: SVG, which needs nothing installed, and Graphviz's dot for a finer layout."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np

from phonograph.errors import InputError
from phonograph.files import StrPath, write_text
from phonograph.fsa.graph import Fsa
from phonograph.fsa.ops.arrange import topological_order
from phonograph.fsa.ragged import Ragged
from phonograph.fsa.symbols import SymbolTable

MAX_ARCS = 1000
MAX_ARCS_UNASKED = 200

_RADIUS, _ROW, _LINE, _LETTER = 16, 110, 14, 7.2
_ARROW = (
    '<marker id="arrow" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="8" markerHeight="8" orient="auto">'
    '<path d="M0 1L10 5L0 9z" fill="#666"/></marker>'
)

# The captions of the arcs between two states.
Bundles = dict[tuple[int, int], list[str]]


@dataclass(frozen=True, repr=False)
class Drawing:
    """A picture, which a notebook shows."""

    svg: str
    dot: str

    def _repr_svg_(self) -> str:
        return self.svg


def draw(fsa: Fsa, path: StrPath | None = None, title: str | None = None) -> Drawing:
    """Draw a graph from left to right, with arcs as `label:output/score`, by name where it has symbol tables.

    Args:
        path: A `.svg` or `.dot` file to write too.
    """
    if not isinstance(fsa, Fsa):
        raise InputError("Draw the graphs of a vector one at a time.")
    if max(fsa.num_arcs, fsa.num_states) > MAX_ARCS:
        raise InputError(f"{fsa!r} is too large to draw; the limit is {MAX_ARCS:,} arcs or states.")
    bundles, title = _bundle(fsa), _printable(title or "")
    drawing = Drawing(_Picture(fsa, bundles).to_svg(title), _to_dot(fsa, bundles, title))
    if path is not None:
        if (text := vars(drawing).get(Path(path).suffix.lower()[1:])) is None:
            raise InputError(
                f"{path}: a drawing is a .svg or a .dot file. Graphviz makes other formats from the latter."
            )
        write_text(path, text)
    return drawing


def notebook_svg(fsa: object) -> str | None:
    """Return the picture of a small graph; for a larger one, a notebook shows the counts."""
    return draw(fsa).svg if isinstance(fsa, Fsa) and max(fsa.num_arcs, fsa.num_states) <= MAX_ARCS_UNASKED else None


def _bundle(fsa: Fsa) -> Bundles:
    outputs = Ragged.of(fsa.aux_labels).tolist() if "aux_labels" in fsa.attributes else None
    bundles = defaultdict(list)
    for arc, (label, score) in enumerate(zip(fsa.labels.tolist(), fsa.weights.tolist(), strict=True)):
        caption = _name(label, fsa.extras.get("labels_sym"))
        if outputs is not None and (label != -1 or max(outputs[arc], default=0) > 0):
            caption += ":" + " ".join(_name(output, fsa.extras.get("aux_labels_sym")) for output in outputs[arc] or [0])
        bundles[int(fsa.sources[arc]), int(fsa.destinations[arc])].append(caption + (f"/{score:.3g}" if score else ""))
    return bundles


def _name(label: int, symbols: SymbolTable | None) -> str:
    name = symbols[label] if symbols and label in symbols else str(label)
    return "ε" if name == "<eps>" else _printable(name)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _to_dot(fsa: Fsa, bundles: Bundles, title: str) -> str:
    def quoted(*lines: str) -> str:
        return '"' + "\\n".join(re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines) + '"'

    lines = [f"rankdir=LR; label={quoted(title)}; node [shape=circle]"]
    lines += ["0 [style=bold]", f"{fsa.num_states - 1} [shape=doublecircle]"] if fsa.num_states else []
    lines += [f"{source} -> {destination} [label={quoted(*own)}]" for (source, destination), own in bundles.items()]
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


class _Picture:
    """States stand in columns by their distance from the start. Points are complex numbers, with y downward."""

    def __init__(self, fsa: Fsa, bundles: Bundles) -> None:
        self.bundles = bundles
        columns = _columns(fsa, bundles)
        longest = max((len(caption) for own in bundles.values() for caption in own), default=0)
        self.spacing = (70 + _LETTER * longest) * math.sqrt(max(Counter(columns).values(), default=1))
        rows = [columns[:state].count(column) - (columns.count(column) - 1) / 2 for state, column in enumerate(columns)]
        self.centres = [complex(self.spacing * column, _ROW * row) for column, row in zip(columns, rows, strict=True)]
        self.extent = [0j, *self.centres]
        self.boxes = [(centre, complex(_RADIUS, _RADIUS)) for centre in self.centres]

    def to_svg(self, title: str) -> str:
        arcs = [self._loop(*pair) if pair[0] == pair[1] else self._curve(*pair) for pair in self.bundles]
        captions = [self._text(own, *places) for own, (_, places) in zip(self.bundles.values(), arcs, strict=True)]
        shapes = [f'<path d="{path}" fill="none" stroke="#666" marker-end="url(#arrow)"/>' for path, _ in arcs]
        shapes += [*self._states(), *captions]
        if title:
            shapes.append(self._text([title], complex(np.real(self.extent).mean(), np.imag(self.extent).min() - 30)))
        left, top = np.real(self.extent).min() - 30, np.imag(self.extent).min() - 30
        width, height = np.real(self.extent).max() + 30 - left, np.imag(self.extent).max() + 30 - top
        size = f'width="{width:.0f}" height="{height:.0f}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}" '
            f'font-family="monospace" font-size="12" text-anchor="middle">{_ARROW}'
            f'<rect x="{left:.0f}" y="{top:.0f}" {size} fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
        )

    def _states(self) -> Iterator[str]:
        for state, centre in enumerate(self.centres):
            for radius in [_RADIUS, _RADIUS - 3] if state == len(self.centres) - 1 else [_RADIUS]:
                place = f'cx="{centre.real:.0f}" cy="{centre.imag:.0f}" r="{radius}"'
                yield f'<circle {place} fill="white" stroke="black" stroke-width="{1 if state else 2.5}"/>'
            yield self._text([str(state)], centre)

    def _curve(self, source: int, destination: int) -> tuple[str, list[complex]]:
        """Return an arc's path and places for its caption. It bends to its left, to clear states and other arcs."""
        start, end = self.centres[source], self.centres[destination]
        is_direct = math.isclose(end.real - start.real, self.spacing) and (destination, source) not in self.bundles
        control = (start + end) / 2 - 1j * (end - start) * (0 if is_direct else 0.2)
        start, end = (point + _RADIUS * (control - point) / abs(control - point) for point in (start, end))
        self.extent.append((start + 2 * control + end) / 4)
        shares = sorted(np.linspace(0.2, 0.8, 13), key=lambda share: abs(share - 0.5))
        places = [(1 - share) ** 2 * start + 2 * share * (1 - share) * control + share**2 * end for share in shares]
        return f"M{_xy(start)}Q{_xy(control)} {_xy(end)}", places

    def _loop(self, source: int, destination: int) -> tuple[str, list[complex]]:
        centre, lines = self.centres[source], len(self.bundles[source, destination])
        points = [_xy(centre + offset) for offset in (-8 - 14j, -22 - 48j, 22 - 48j, 8 - 14j)]
        return "M{}C{} {} {}".format(*points), [centre - 1j * (42 + _LINE * lines / 2)]

    def _text(self, lines: list[str], *places: complex) -> str:
        """Write at the first of the places that hides least of what is already there."""
        half = complex(_LETTER * max(map(len, lines)), _LINE * len(lines)) / 2
        centres, halves = np.array(self.boxes).reshape(-1, 2).T
        apart, reach = np.array(places)[:, None] - centres, half + halves
        hidden = np.maximum(reach.real - abs(apart.real), 0) * np.maximum(reach.imag - abs(apart.imag), 0)
        middle = places[hidden.sum(axis=1).argmin()]
        self.boxes.append((middle, half))
        self.extent += [middle - half, middle + half]
        top = middle.imag - half.imag + _LINE - 3
        return "".join(
            f'<text x="{middle.real:.0f}" y="{top + _LINE * row:.0f}" stroke="white" stroke-width="4" '
            f'paint-order="stroke">{escape(line)}</text>'
            for row, line in enumerate(lines)
        )


def _columns(fsa: Fsa, bundles: Bundles) -> list[int]:
    """Return the longest distance to each state, or in a graph with cycles the shortest; the final state is last."""
    acyclic = topological_order(fsa) is not None
    columns, frontier, depth = {0: 0}, {0}, 0
    while frontier:
        frontier = {
            end for start, end in bundles if start in frontier and start != end and (acyclic or end not in columns)
        }
        depth += 1
        columns |= dict.fromkeys(frontier, depth)
    inner = [columns.get(state, 0) for state in range(fsa.num_states - 1)]
    return [*inner, max(inner, default=-1) + 1][: fsa.num_states]


def _xy(point: complex) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"
