import gzip
import random
import zipfile
from pathlib import Path

import kaldifst
import pytest
import torch

from phonograph import fsa
from phonograph.errors import InputError
from phonograph.fsa import Fsa, SymbolTable

FIXTURES = Path(__file__).parents[2] / "fixtures"
# Written by k2 1.23.4: two graphs, with ragged outputs and a symbol table.
K2_VECTOR = FIXTURES / "k2_vector.pt"
NAMES = ["g.pt", "g.fst", "g.fst.txt", "g.txt"]


@pytest.mark.parametrize("name", NAMES)
def test_every_format_keeps_every_path(brute, tmp_path, name):
    graphs = [brute.random(seed, cyclic=True) for seed in range(15)]
    for graph in [Fsa.empty(), *graphs, *map(fsa.remove_epsilon, graphs)]:
        graph.save(tmp_path / name)
        brute.assert_same(brute.paths(fsa.load(tmp_path / name)), brute.paths(graph))


def test_a_file_is_known_by_its_content_even_when_packed(brute, tmp_path):
    brute.random(1).save(tmp_path / "g.fst")
    (tmp_path / "other.txt").write_bytes(gzip.compress((tmp_path / "g.fst").read_bytes()))
    assert fsa.load(tmp_path / "other.txt").to_str() == fsa.load(tmp_path / "g.fst").to_str()


def test_openfst_reads_our_files_and_we_read_its_own(brute, tmp_path):
    for seed in range(10):
        graph = fsa.connect(brute.random(seed, cyclic=True))
        graph.save(tmp_path / "ours.fst")
        theirs = kaldifst.StdVectorFst.read(str(tmp_path / "ours.fst"))
        table = kaldifst.SymbolTable()
        table.add_symbol("é", 1)
        theirs.input_symbols = table
        compiled = kaldifst.compile(graph.to_str(openfst=True))
        for fst in (compiled, kaldifst.StdConstFst(theirs), theirs):
            fst.write(str(tmp_path / "theirs.fst"))
            brute.assert_same(brute.paths(fsa.load(tmp_path / "theirs.fst")), brute.paths(graph))
        assert fsa.load(tmp_path / "theirs.fst").labels_sym["é"] == 1


def test_a_vector_that_k2_wrote_loads_and_is_written_again(tmp_path):
    fsa.load(K2_VECTOR).save(tmp_path / "again.pt")
    for vector in map(fsa.load, [K2_VECTOR, tmp_path / "again.pt"]):
        assert vector[0].to_str() == "0 1 1 [ 3 4 ] -0.5\n0 1 2 [ ] -1.25\n1 2 -1 [ -1 ] 0.0\n2\n"
        assert (vector[1].to_str(), vector.labels_sym["b"]) == ("0 1 -1 [ -1 ] 2.0\n1\n", 2)


def test_a_dictionary_has_the_bits_of_scores_and_torch_loads_it_safely(tmp_path):
    graph = Fsa.from_str("0 1 1 [ 5 6 ] -0.6931\n1 2 -1 [ -1 ] 0\n2").replace(labels_sym=SymbolTable("a"))
    assert graph.as_dict()["arcs"].tolist() == [[0, 1, 1, -1087279360], [1, 2, -1, 0]]
    torch.save(graph.as_dict(), tmp_path / "g.pt")
    for read in (Fsa.from_dict(torch.load(tmp_path / "g.pt", weights_only=True)), fsa.load(tmp_path / "g.pt")):
        assert (read.to_str(), read.labels_sym) == (graph.to_str(), graph.labels_sym)


def test_torch_loads_what_we_save(brute, tmp_path):
    graph = brute.random(0)
    graph.save(tmp_path / "g.pt")
    torch.testing.assert_close(torch.load(tmp_path / "g.pt", weights_only=True), graph.as_dict(), rtol=0, atol=0)


def test_a_file_that_would_run_code_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"arcs": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(InputError, match=r"trap\.pt: it would run"):
        fsa.load(tmp_path / "trap.pt")
    assert not (tmp_path / "ran").exists()


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        data[rng.randrange(len(data))] = rng.choice([0, 255, 127, rng.randrange(256), *b"-9[ \n."])
    return bytes(data[: rng.choice([len(data), len(data), rng.randrange(len(data))])])


@pytest.mark.parametrize("name", NAMES)
def test_a_damaged_file_is_a_valid_graph_or_a_message_that_names_it(brute, tmp_path, name):
    path, rng, refused = tmp_path / name, random.Random(0), 0
    fsa.remove_epsilon(brute.random(3)).save(path)
    whole = path.read_bytes()
    for _ in range(300):
        if name.endswith(".pt"):  # Damage inside the zip, where its checksums do not see it.
            with zipfile.ZipFile(K2_VECTOR) as source, zipfile.ZipFile(path, "w") as target:
                victim = rng.choice(source.namelist())
                for member in source.namelist():
                    target.writestr(
                        member, damaged(source.read(member), rng) if member == victim else source.read(member)
                    )
        else:
            path.write_bytes(damaged(whole, rng))
        try:
            fsa.connect(fsa.load(path))
        except InputError as error:
            refused += 1
            assert name in str(error)
    assert refused > 100


def test_a_graph_that_the_first_release_wrote_opens_whole():
    graph = fsa.load(FIXTURES / "graph-1.pt")
    assert graph.to_str() == "0 1 1 [ 1 2 ] -0.5\n0 1 2 [ ] -1.25\n1 2 -1 [ -1 ] 0.75\n2\n"
    assert (graph.phones.tolist(), graph.lm_scores.tolist()) == ([7, 8, -1], [-0.25, 0, 0.5])
    assert (graph.labels_sym, graph.name) == (SymbolTable(["a", "é"]), "fork")


def rewritten(path, member, content):
    with zipfile.ZipFile(FIXTURES / "graph-1.pt") as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        assert f"archive/{member}" in source.namelist()
        for name in source.namelist():
            target.writestr(name, content if name == f"archive/{member}" else source.read(name))
    return path


def test_a_graph_of_a_later_release_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match="version 2 of the format"):
        fsa.load(rewritten(tmp_path / "g.pt", "phonograph_version", "2\n"))


def test_a_deeply_nested_pickle_is_refused(tmp_path):
    with pytest.raises(InputError, match="far more than a graph"):
        fsa.load(rewritten(tmp_path / "g.pt", "data.pkl", b"\x80\x02})" + b"\x85" * 1_000_000 + b"Ns."))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(tmp_path):
    (tmp_path / "G.fst.txt.gz").write_bytes(gzip.compress(b"0 0 1 1\n" * 2**17) * 300)
    with pytest.raises(InputError, match=r"^[^:]*G\.fst\.txt\.gz: it holds more than 256 MiB"):
        fsa.load(tmp_path / "G.fst.txt.gz")


@pytest.mark.parametrize("name", NAMES)
def test_a_graph_that_an_edit_broke_does_not_replace_a_file(tmp_path, name):
    (graph := fsa.linear_fsa([1])).save(tmp_path / name)
    graph.destinations[0] = 7
    with pytest.raises(InputError, match="not among"):
        graph.save(tmp_path / name)
    assert fsa.load(tmp_path / name).labels.tolist() == [1, -1]
