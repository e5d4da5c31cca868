import math
from collections import Counter

import numpy as np
import pytest

from phonograph import fsa, graphs
from phonograph.errors import InputError
from phonograph.fsa import SymbolTable
from phonograph.graphs import Lexicon


def weight(lexicon, phones, words):
    said, meant = fsa.linear_fsa([lexicon.phones[p] for p in phones]), fsa.linear_fsa([lexicon.words[w] for w in words])
    return math.exp(fsa.compose(fsa.compose(said, lexicon.L), meant).get_tot_scores()[0])


def test_a_variant_that_repeats_once_stress_is_dropped_counts_once():
    lexicon = Lexicon.from_pronunciations({"a": ["AH0 B", "AH1 B", "EY1 B"]}, ["AH", "B", "EY"])
    assert (weight(lexicon, ["AH", "B"], "a"), weight(lexicon, ["EY", "B"], "a")) == (1, 1)


def test_word_pieces_keep_the_ids_of_their_table():
    pieces = SymbolTable.from_str("<blk> 0\n▁play 5\n##ing 2\n# 3")
    lexicon = Lexicon.from_pronunciations({"playing": ["▁play", "##ing"], "#": "#"}, pieces)
    assert (lexicon.phone_symbols(), lexicon.phones["#0"], "#0" in pieces) == ([2, 3, 5], 6, False)
    assert weight(lexicon, ["▁play", "##ing", "#"], ["playing", "#"]) == 1


def test_the_marks_make_the_lexicon_determinizable_without_losing_a_word(lexicon):
    L = fsa.determinize(lexicon.L_disambig)
    assert set(L.aux_labels.values) == set(lexicon.L_disambig.aux_labels) - {0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({},), "no words"),
        (({"a": "X"}, ["A"]), '"a" uses the phone "X"'),
        (({"a": "A #1"},), '"a" uses the phone "#1"'),
        (({"a": "A"}, ["A"], "SIL"), 'pause "SIL"'),
        (({"#0": "A"},), "back-off"),
    ],
)
def test_an_impossible_lexicon_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Lexicon.from_pronunciations(*arguments)


def test_an_edited_lang_folder_is_read_afresh_and_never_written(lexicon, tmp_path):
    lexicon.save(tmp_path)
    lexicon.L_inv.save(tmp_path / "Linv.pt")
    (tmp_path / "L.fst.txt").write_text("0 0 2 2\n0\n")
    before = sorted(tmp_path.iterdir())
    assert (Lexicon(str(tmp_path)).L_inv.num_arcs, sorted(tmp_path.iterdir())) == (2, before)
    (tmp_path / "L.fst.txt").unlink()
    assert Lexicon(tmp_path).L_inv.to_str() == lexicon.L_inv.to_str()


def test_an_icefall_folder_has_tokens_and_torch_files(lexicon, tmp_path):
    (tmp_path / "tokens.txt").write_text(lexicon.phones.to_str().replace("<eps>", "<blk>"))
    lexicon.words.to_file(tmp_path / "words.txt")
    with pytest.raises(InputError, match=r"needs L\.fst\.txt or"):
        Lexicon(tmp_path)
    lexicon.L.save(tmp_path / "L.pt")
    lexicon.L_disambig.save(tmp_path / "L_disambig.pt")
    read = Lexicon(tmp_path)
    assert (read.phone_symbols(), read.L_disambig.to_str()) == ([1, 2, 3], lexicon.L_disambig.to_str())
    (tmp_path / "words.txt").write_text("A 2\n")
    with pytest.raises(InputError, match=r"L\.pt: it uses the word id 1"):
        Lexicon(tmp_path)


def test_a_kaldi_folder_gives_its_pronunciations_and_a_decoding_graph(shared):
    folder = shared / "data/formats/kaldi_lang"
    lexicon = Lexicon(folder)
    assert weight(lexicon, ["t_B", "uw_E", "sil"], ["two"]) == pytest.approx(0.25)
    marks = map(graphs.find_first_disambig_symbol, (lexicon.phones, lexicon.words))
    H = graphs.build_ctc_topo(lexicon.phone_symbols())
    HLG = graphs.compile_HLG(lexicon.L_disambig, fsa.load(folder / "G.fst"), H, *marks)
    path = fsa.shortest_path(
        fsa.intersect(HLG, fsa.linear_fsa([lexicon.phones["t_B"], 0, lexicon.phones["uw_E"]]), False)
    )
    assert [lexicon.words[word] for word in path.aux_labels if word > 0] == ["two"]


def test_the_bigram_smooths_the_expected_counts_of_all_ways_to_say_the_texts(lexicon, sayings):
    texts, counts = ["AB A", "BE", *["A"] * 300], Counter()
    for ways in map(sayings, map(str.split, texts)):
        for phones, share in ways.items():
            for pair in zip((0, *phones), (*phones, 4), strict=True):
                counts[pair] += share / sum(ways.values())
    table = np.array([[counts[before, after] for after in range(1, 5)] for before in range(4)])
    unigram, types = (table.sum(0) + 1) / (table.sum() + 4), np.minimum(table, 1).sum(1, keepdims=True).clip(1)
    expected = (table + types * unigram) / (table.sum(1, keepdims=True) + types)

    P = graphs.estimate_bigram_phone_lm(lexicon, texts)
    assert np.exp(P.scores[3:]) == pytest.approx(expected[1:].ravel(), rel=1e-5)
    backing_off = graphs.estimate_bigram_phone_lm(lexicon, texts, backoff=True)
    score = fsa.intersect(backing_off, fsa.linear_fsa([1, 1, 3])).get_tot_scores()
    assert np.exp(score) == pytest.approx(expected[[0, 1, 1, 3], [0, 0, 2, 3]].prod(), rel=1e-5)
    for graph in (P, backing_off):
        assert np.bincount(graph.sources, np.exp(graph.scores)) == pytest.approx(1)
