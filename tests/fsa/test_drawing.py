from xml.etree import ElementTree

import pytest

from phonograph import fsa
from phonograph.errors import InputError
from phonograph.fsa import Fsa, SymbolTable

SVG = "{http://www.w3.org/2000/svg}"


def test_a_notebook_shows_every_arc_by_name_and_symbols_stay_text(tmp_path):
    graph = Fsa.from_str("0 1 1 2 -0.5\n1 0 0 1 0\n1 1 1 0 0\n1 2 -1 -1 0\n2")
    graph.labels_sym = SymbolTable(['<script>"\\\0'])
    picture = ElementTree.fromstring(graph._repr_svg_())
    captions = {text.text for text in picture.iter(f"{SVG}text")}
    assert captions == {"0", "1", "2", '<script>"\\\\x00:2/-0.5', "ε:1", '<script>"\\\\x00:0', "-1"}
    assert len(picture.findall(f"{SVG}path")) == 4
    graph.draw(tmp_path / "graph.dot")
    assert r'0 -> 1 [label="<script>\"\\\\x00:2/-0.5"]' in (tmp_path / "graph.dot").read_text(encoding="utf-8")


def test_any_small_graph_can_be_drawn(brute, tmp_path):
    for graph in [Fsa.empty(), *(fsa.remove_epsilon(brute.random(seed, cyclic=True)) for seed in range(20))]:
        graph.draw(tmp_path / "graph.svg", title="A & B")
        circles = ElementTree.parse(tmp_path / "graph.svg").findall(f"{SVG}circle")
        assert len({(circle.get("cx"), circle.get("cy")) for circle in circles}) == graph.num_states


def test_a_large_graph_is_described_rather_than_drawn():
    graph = fsa.linear_fsa([1] * 2000)
    assert (graph._repr_svg_(), repr(graph)) == (None, "<Fsa: 2002 states, 2001 arcs>")
    with pytest.raises(InputError, match="too large"):
        graph.draw()
