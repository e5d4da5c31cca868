import itertools
import math
from collections import defaultdict

import numpy as np
import pytest
import torch

from phonograph import fsa, graphs
from phonograph.emissions import Topology, Unit
from phonograph.errors import InputError
from phonograph.fsa import Fsa, SymbolTable, fsa_properties
from phonograph.graphs import Lexicon, MmiMbrTrainingGraphCompiler, MmiTrainingGraphCompiler

RNG = np.random.default_rng(0)
SCORES = RNG.normal(size=(5, 4))
TEXTS = ["", "A", "B BE", "AB A", "<UNK>"]


def three_states(names):
    """The first unit loops in every state; the others only in the middle one, which may be skipped."""
    loops = ((0, 0, -0.2), (0, 1, 0.0), (1, 1, 0.0), (1, 2, 0.0), (2, 2, -0.5))
    edges = ((0, 1, 0.0), (0, 2, -1.0), (1, 1, 0.0), (1, 2, 0.0))
    return Topology(
        tuple(Unit(name, (3 * i, 3 * i + 1, 3 * i + 2), edges if i else loops) for i, name in enumerate(names))
    )


def ctc_weights(scores):
    """Sum all labellings of the frames by what they collapse to."""
    weights = defaultdict(float)
    for tokens in itertools.product(range(scores.shape[1]), repeat=len(scores)):
        phones = tuple(token for token, _ in itertools.groupby(tokens) if token)
        weights[phones] += math.exp(scores[range(len(scores)), tokens].sum())
    return weights


def hmm_weights(topology, ids, scores):
    """Sum all walks through the units' states by the units that they pass."""
    walks = [((ids[unit.name],), unit, 0, scores[0, unit.tokens[0]]) for unit in topology.units]
    for frame in scores[1:]:
        before, walks = walks, []
        for said, unit, state, score in before:
            steps = [(said, unit, to, cost) for source, to, cost in unit.transitions if source == state]
            steps += [((*said, ids[new.name]), new, 0, 0) for new in topology.units if state == 2]
            walks += [(phones, own, to, score + cost + frame[own.tokens[to]]) for phones, own, to, cost in steps]
    weights = defaultdict(float)
    for said, _, state, score in walks:
        weights[said] += math.exp(score) * (state == 2)
    return weights


def weight_in(P, phones):
    """Sum P's paths for a sequence, where epsilon takes no phone."""

    def rest(state, remaining):
        return sum(
            math.exp(P.weights[arc]) * (rest(P.destinations[arc], remaining[bool(label) :]) if label >= 0 else 1)
            for arc, label in enumerate(P.labels)
            if P.sources[arc] == state and label in (0, remaining[0])
        )

    return rest(0, (*phones, -1))


def random_bigram(lexicon, backoff=False):
    P = graphs.estimate_bigram_phone_lm(lexicon, ["A B"], backoff=backoff)
    return P.replace(scores=RNG.normal(size=P.num_arcs))


def unigram(lexicon):
    labels = [lexicon.words[word] for word in ("A", "B", "BE")]
    return Fsa(2, [0] * 4, [0, 0, 0, 1], [*labels, -1], np.log([0.4, 0.3, 0.2, 0.1]))


def mbr_compiler(lexicon, G, **options):
    return MmiMbrTrainingGraphCompiler(
        lexicon.L_inv, lexicon.L_disambig, G, lexicon.phones, lexicon.words, "cpu", **options
    )


@pytest.mark.parametrize("backoff", [False, True])
@pytest.mark.parametrize("topology", [None, three_states(["SIL", "b", "a"])])
def test_both_graphs_sum_what_the_definition_sums(lexicon, sayings, total, topology, backoff):
    scores = RNG.normal(size=(7, 9)) if topology else SCORES
    heard = hmm_weights(topology, lexicon.phones, scores) if topology else ctc_weights(scores)
    P = random_bigram(lexicon, backoff)
    joint = {phones: weight * weight_in(P, phones) for phones, weight in heard.items()}
    nums, dens = MmiTrainingGraphCompiler(lexicon, P, "cpu", topology=topology).compile(TEXTS)
    assert total(dens[0], scores) == pytest.approx(sum(joint.values()), rel=1e-5)
    for text, num in zip(TEXTS, nums, strict=True):
        expected = sum(weight * joint.get(phones, 0) for phones, weight in sayings(text.split()).items())
        assert total(num, scores) == pytest.approx(expected, rel=1e-5)
        assert expected > 0


def test_back_off_may_be_labelled_by_its_symbol(lexicon, total):
    P = random_bigram(lexicon, backoff=True)
    marked = P.replace(labels=np.where(P.labels, P.labels, lexicon.phones["#0"]), aux_labels=P.labels)
    plain, named = (total(MmiTrainingGraphCompiler(lexicon, graph).ctc_topo_P, SCORES) for graph in (P, marked))
    assert named == pytest.approx(plain)


def test_the_denominators_have_no_more_states_than_they_need():
    names = [f"p{number}x" for number in range(70)]
    lexicon = Lexicon.from_pronunciations({"<UNK>": names}, names)
    P = graphs.create_bigram_phone_lm(lexicon.phone_symbols())
    ctc = MmiTrainingGraphCompiler(lexicon, P).ctc_topo_P
    hmm = MmiTrainingGraphCompiler(lexicon, P, topology=three_states(names)).ctc_topo_P
    assert (P.num_arcs, ctc.num_states, ctc.num_arcs, hmm.num_states) == (70 + 70 * 71, 142, 10_151, 3 * 70 + 2)


def test_the_denominator_is_shared_rather_than_copied(lexicon):
    compiler = MmiTrainingGraphCompiler(lexicon, random_bigram(lexicon), torch.device("cpu"))
    assert list(compiler.compile(TEXTS)[1]) == [compiler.ctc_topo_P] * len(TEXTS)
    assert compiler.compile(TEXTS, replicate_den=False)[1].shape == (1, None, None)


def test_texts_are_split_at_any_white_space_and_may_come_from_a_generator(lexicon):
    compiler = MmiTrainingGraphCompiler(lexicon, random_bigram(lexicon))
    nums, _ = compiler.compile(text for text in ["A B", " A  B ", "A\tB\r\n", ["A", "B"]])
    assert (len(nums), len({num.to_str() for num in nums}), compiler.unknown_words) == (4, 1, {})
    with pytest.raises(InputError, match="Put it in a list"):
        compiler.compile("A B")


def test_words_without_a_pronunciation_stand_as_unknown_and_are_reported(lexicon, caplog):
    compiler = MmiTrainingGraphCompiler(lexicon, random_bigram(lexicon))
    assert len({graph.to_str() for graph in compiler.build_num_graphs(["<UNK>", "zzz", "<s>", "#0", "<eps>"])}) == 1
    assert (len(compiler.unknown_words), '"zzz", "<s>", "#0", "<eps>"' in caplog.text) == (4, True)
    with pytest.raises(InputError, match='no pronunciation for "zzz"'):
        MmiTrainingGraphCompiler(lexicon, random_bigram(lexicon), oov=None).compile(["zzz"])


def test_parts_that_do_not_fit_together_are_named(lexicon):
    P = random_bigram(lexicon)
    with pytest.raises(InputError, match='no "<unk>"'):
        MmiTrainingGraphCompiler(lexicon, P, "cpu", "<unk>")
    with pytest.raises(InputError, match="label 40"):
        MmiTrainingGraphCompiler(lexicon, graphs.create_bigram_phone_lm([1, 40]))
    with pytest.raises(InputError, match=r"no unit for these phones.*: b"):
        MmiTrainingGraphCompiler(lexicon, P, topology=three_states(["SIL", "a"]))
    with pytest.raises(InputError, match="no disambiguation symbol"):
        graphs.find_first_disambig_symbol(SymbolTable(["#", "#a", "##1"]))


def test_a_fixed_bigram_is_read_once(lexicon):
    P = random_bigram(lexicon)
    compiler = MmiTrainingGraphCompiler(lexicon, P)
    before = compiler.compile(["A"])[0].scores
    P.scores += 1
    assert np.array_equal(compiler.compile(["A"])[0].scores, before)


@pytest.mark.parametrize("backoff", [False, True])
def test_a_learnable_bigram_is_read_at_every_call_and_gets_its_gradient(lexicon, backoff):
    P = random_bigram(lexicon, backoff).requires_grad_()
    compiler = MmiTrainingGraphCompiler(lexicon, P)

    def scores_of_both(parameter):
        P.set_scores_stochastic_(parameter)
        return torch.cat([graph.scores for graph in compiler.compile(["AB A"])])

    parameter = P.scores.detach().double().requires_grad_()
    assert torch.autograd.gradcheck(scores_of_both, parameter)
    assert torch.autograd.grad(scores_of_both(parameter).sum(), parameter)[0].any()


def test_mbr_graphs_are_those_of_mmi_with_phones_and_a_detached_denominator(lexicon, total):
    compiler = mbr_compiler(lexicon, unigram(lexicon))
    for P in (random_bigram(lexicon), random_bigram(lexicon), random_bigram(lexicon, backoff=True)):
        num, den, decoding_graph = compiler.compile(["A B", "AB"], P.requires_grad_())
        assert (num.requires_grad, den.requires_grad, len(den), decoding_graph) == (
            True,
            False,
            2,
            compiler.decoding_graph,
        )
        for own, expected in zip((num, den), MmiTrainingGraphCompiler(lexicon, P).compile(["A B"]), strict=True):
            assert total(own[0], SCORES) == pytest.approx(total(expected[0], SCORES))
    frames = fsa.linear_fsa([2, 2, 0, 3, 3])
    assert fsa.shortest_path(fsa.intersect(num[1], frames, False)).phones.tolist() == [2, 0, 0, 3, 0, -1]


def test_each_mbr_compiler_builds_from_its_own_grammar_and_writes_nothing(lexicon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for word in ("A", "B"):
        graph = mbr_compiler(lexicon, fsa.linear_fsa([lexicon.words[word]])).decoding_graph
        assert set(graph.aux_labels) == {-1, 0, lexicon.words[word]}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("marked", [True, False])
def test_the_decoding_graph_sums_homophones_with_or_without_marks(lexicon, sayings, total, marked):
    L, H = lexicon.L_disambig if marked else lexicon.L, graphs.build_ctc_topo(lexicon.phone_symbols())
    HLG = graphs.compile_HLG(L, unigram(lexicon), H, lexicon.phones["#0"], lexicon.words["#0"])
    heard, expected = ctc_weights(SCORES[:4]), 0
    for words in (words for count in range(5) for words in itertools.product(["A", "B", "BE"], repeat=count)):
        prior = 0.1 * math.prod({"A": 0.4, "B": 0.3, "BE": 0.2}[word] for word in words)
        expected += prior * sum(weight * heard[phones] for phones, weight in sayings(words).items())
    assert total(HLG, SCORES[:4]) == pytest.approx(expected, rel=1e-5)
    wanted = fsa_properties.ARC_SORTED | fsa_properties.ACCESSIBLE | fsa_properties.COACCESSIBLE
    assert HLG.properties & wanted == wanted

    path = fsa.shortest_path(fsa.intersect(HLG, fsa.linear_fsa([2, 0, 3, 3]), False))
    assert [lexicon.words[word] for word in path.aux_labels if word > 0] == ["A", "B"]
    assert (path.phones.tolist(), path.lm_scores.sum()) == ([2, 0, 3, 0, -1], pytest.approx(math.log(0.012)))


def test_real_symbols_numbered_above_the_marks_stay_real():
    # Phones: a 1, #0 2, z 3. Words: A 1, #0 2, Z 3.
    L = Fsa.from_openfst("0 0 1 1\n0 0 2 2\n0 0 3 3\n0", acceptor=False)
    HLG = graphs.compile_HLG(L, fsa.linear_fsa([3, 2, 1]), graphs.build_ctc_topo([0, 1, 3]), 2, 2)
    path = fsa.shortest_path(fsa.intersect(HLG, fsa.linear_fsa([3, 1]), False))
    assert path.aux_labels.tolist() == [3, 1, -1]


def test_the_ctc_topology_has_a_state_for_each_token_and_the_blank_first():
    expected = "0 0 0 0 0.0\n0 1 3 3 0.0\n0 2 -1 -1 0.0\n1 0 0 0 0.0\n1 1 3 0 0.0\n1 2 -1 -1 0.0\n2\n"
    assert graphs.build_ctc_topo([0, 3]).to_str() == graphs.build_ctc_topo([3, 0]).to_str() == expected
    assert graphs.build_ctc_topo(range(10)).num_arcs == 10 * 11


def test_the_blank_may_be_any_column():
    H = graphs.build_topo(Topology.ctc(["a", "b", "<pad>"], blank=2))
    path = fsa.connect(fsa.intersect(H, fsa.linear_fsa([0, 0, 2, 0, 1]), False))
    assert path.aux_labels.tolist() == [1, 0, 0, 1, 2, -1]


def test_a_recipe_written_for_k2_builds_the_same_denominator(lexicon):
    P = random_bigram(lexicon).to("cpu")
    topo = graphs.build_ctc_topo([0, *graphs.get_phone_symbols(lexicon.phones)]).to("cpu")
    assert topo.requires_grad is False
    product = fsa.intersect(fsa.arc_sort(topo.invert_()), fsa.add_epsilon_self_loops(P), treat_epsilons_specially=False)
    theirs, ours = fsa.arc_sort(product.invert()), MmiTrainingGraphCompiler(lexicon, P).ctc_topo_P
    assert sorted(zip(theirs.labels, theirs.scores, strict=True)) == sorted(zip(ours.labels, ours.scores, strict=True))


def test_a_numerator_is_sorted_writes_its_words_and_does_not_depend_on_its_batch(lexicon):
    compiler = MmiTrainingGraphCompiler(lexicon, random_bigram(lexicon))
    texts = [*TEXTS, "AB B A BE " * 200] * 2
    nums, _ = compiler.compile(texts)
    assert nums.properties & fsa_properties.ARC_SORTED and len(compiler.compile([])[0]) == 0
    for text, num in zip(texts, nums, strict=True):
        assert num.to_str() == compiler.compile([text])[0][0].to_str()
        path = fsa.shortest_path(num.replace(scores=-np.ones(num.num_arcs)))
        assert [lexicon.words[word] for word in path.aux_labels.values[:-1]] == text.split()


def test_a_word_that_is_said_with_no_phone_takes_no_frame(tmp_path, total):
    (tmp_path / "phones.txt").write_text("a 1\nb 2\n")
    (tmp_path / "words.txt").write_text("A 1\nB 2\n<hush> 3\n")
    (tmp_path / "L.fst.txt").write_text("0 0 1 1\n0 0 2 2\n0 0 0 3 1\n0\n")
    compiler = MmiTrainingGraphCompiler(Lexicon(tmp_path), graphs.create_bigram_phone_lm([1, 2]), oov=None)
    plain, hushed = compiler.compile(["A B", "<hush> A <hush> B <hush>"])[0]
    assert total(hushed, SCORES) == pytest.approx(total(plain, SCORES) * math.exp(-3))


def test_the_compilers_have_snowfalls_attributes(lexicon, tmp_path):
    lexicon.save(tmp_path)
    compiler = mbr_compiler(lexicon, unigram(lexicon))
    assert (Lexicon(str(tmp_path)).lang_dir, compiler.oov_id) == (tmp_path, lexicon.words["<UNK>"])
    assert (
        compiler.ctc_topo.to_str() == fsa.ctc_topo(3).to_str() == fsa.arc_sort(compiler.ctc_topo_inv.invert()).to_str()
    )
    assert compiler.L.to_str() == fsa.arc_sort(lexicon.L).to_str()


def test_icefalls_steps_build_a_decoding_graph_with_the_same_best_paths(lexicon):
    LG = fsa.connect(fsa.determinize(fsa.connect(fsa.compose(fsa.arc_sort(lexicon.L_disambig), unigram(lexicon)))))
    LG.labels[LG.labels >= lexicon.phones["#0"]] = 0
    assert isinstance(LG.aux_labels, fsa.RaggedTensor)
    theirs = fsa.compose(fsa.ctc_topo(3), fsa.remove_epsilon_and_add_self_loops(LG), treat_epsilons_specially=False)
    both = theirs, mbr_compiler(lexicon, unigram(lexicon)).decoding_graph
    for frames in RNG.integers(4, size=(10, 6)):
        best = [fsa.intersect(graph, fsa.linear_fsa(frames), False).get_tot_scores(True, False)[0] for graph in both]
        assert best[0] == pytest.approx(best[1], abs=1e-5)
