import lzma
import math
from collections import Counter, defaultdict
from itertools import islice

import pytest
from click.testing import CliRunner

from phonograph import lm
from phonograph.cli import main
from phonograph.errors import InputError
from phonograph.fsa.beam.backoff import follow


@pytest.fixture(scope="module")
def novels(shared):
    with lzma.open(shared / "data/lm/novels.txt.xz", "rt") as file:
        return [line.strip() for line in islice(file, 1_700)]


def textbook_model(sentences, order):
    """Chen and Goodman's recursion, on dictionaries."""
    seen = Counter()
    for sentence in sentences:
        words = ("<s>", *sentence.split(), "</s>")
        seen.update(words[i : i + n] for n in range(1, order + 1) for i in range(len(words) - n + 1))
    preceded = Counter(ngram[1:] for ngram in seen)
    counts = {g: seen[g] if len(g) == order or g[0] == "<s>" else preceded[g] for g in seen if g != ("<s>",)}
    t, followers = Counter((len(ngram), count) for ngram, count in counts.items()), defaultdict(list)
    for ngram, count in counts.items():
        followers[ngram[:-1]].append(count)

    def discount(n, count):
        k = min(count, 3)
        return k and k - (k + 1) * t[n, 1] / (t[n, 1] + 2 * t[n, 2]) * t[n, k + 1] / t[n, k]

    def probability(ngram):
        if not ngram:
            return 1 / (len(followers[()]) + 1)
        if not (siblings := followers.get(ngram[:-1])):
            return probability(ngram[1:])
        count, spared = counts.get(ngram, 0), sum(discount(len(ngram), other) for other in siblings)
        return (count - discount(len(ngram), count) + spared * probability(ngram[1:])) / sum(siblings)

    return probability


@pytest.mark.parametrize("order", [1, 2, 4])
def test_scores_equal_the_textbook_recursion(novels, order):
    model, probability = lm.estimate(novels[:1_500], order), textbook_model(novels[:1_500], order)
    for sentence in novels[1_497:1_503]:
        words = ("<s>", *sentence.split()[:12], "</s>")
        ngrams = [words[max(end - order, 0) : end] for end in range(2, len(words) + 1)]
        assert model.score(words[1:-1]) == pytest.approx(sum(math.log10(probability(g)) for g in ngrams), abs=1e-3)


@pytest.mark.parametrize("settings", [{}, {"prune": [0, 1, 2]}, {"max_words": 50, "prune": [0, 3]}])
@pytest.mark.parametrize("lines", [2, 200])
def test_every_context_sums_to_one(novels, settings, lines):
    model = lm.estimate(novels[:lines], 3, **settings)
    states = len(model.automaton.fallbacks)
    for state in range(0, states, states // 15):
        total = sum(math.exp(follow(model.automaton, state, word)[1]) for word in range(len(model.words)))
        assert total == pytest.approx(1, abs=1e-4)


def test_pruning_drops_exactly_the_rare_ngrams(novels):
    pairs = Counter(
        pair for line in novels for pair in zip(["<s>", *line.split()], [*line.split(), "</s>"], strict=True)
    )
    model = lm.estimate(novels, 2, prune=[0, 2])
    kept = {tuple(model.words[word] for word in ngram) for ngram in model.ngrams(2).words}
    assert kept == {pair for pair, count in pairs.items() if count > 2}


@pytest.mark.parametrize("options", [["--order", "2"], ["--order", "5"], ["--prune", "0,1", "--max-words", "900"]])
@pytest.mark.parametrize("reader", ["phonograph", "kenlm"])
def test_the_written_file_gives_the_same_scores(novels, tmp_path, options, reader):
    load = pytest.importorskip("kenlm").Model if reader == "kenlm" else lm.read_arpa
    (tmp_path / "text").write_text("\n".join(novels[:1_500]))
    result = CliRunner().invoke(main, ["train-lm", str(tmp_path / "text"), "-o", str(tmp_path / "lm.arpa"), *options])
    assert result.exit_code == 0, result.output
    settings = {"order": int(options[1])} if options[0] == "--order" else {"prune": [0, 1], "max_words": 900}
    model, loaded = lm.estimate(novels[:1_500], **settings), load(str(tmp_path / "lm.arpa"))
    for sentence in novels[1_400:]:
        assert loaded.score(sentence) == pytest.approx(model.score(sentence), rel=1e-5)


def test_the_extension_packs_the_file(tmp_path):
    model = lm.estimate(["a b", "b ü"])
    lm.write_arpa(model, tmp_path / "lm.arpa.gz")
    assert (tmp_path / "lm.arpa.gz").read_bytes().startswith(b"\x1f\x8b")
    assert lm.read_arpa(tmp_path / "lm.arpa.gz").score("a ü") == pytest.approx(model.score("a ü"), abs=1e-4)


def test_prose_gives_the_model_of_its_bare_words():
    prose = lm.estimate(["The cat,the dog.", "", "...", "“Isn’t the cat in London?” [laughs]", "<s> the end </s>"])
    bare = lm.estimate(["the cat the dog", "Isn't the cat in London", "the end"], verbatim=True)
    assert prose.words == bare.words
    assert prose.score("the cat in the end") == bare.score("the cat in the end")


@pytest.mark.parametrize("settings", [{"order": 0}, {"prune": [1]}, {"prune": [0, 2, 1]}, {"sentences": ["", "..."]}])
def test_impossible_requests_are_refused(settings):
    with pytest.raises(InputError):
        lm.estimate(**{"sentences": ["a b"], **settings})


def test_the_command_never_replaces_its_text(tmp_path):
    (text := tmp_path / "text").write_text("a b\n")
    assert CliRunner().invoke(main, ["train-lm", str(text), "-o", str(text)]).exit_code == 1
    assert text.read_text() == "a b\n"


def test_signs_that_are_said_stay_in_their_words():
    assert lm.estimate(["C++, (C#) or $5: 50%!"]).words[3:] == ["$5", "50%", "C#", "C++", "or"]


def test_one_string_is_not_taken_for_sentences_of_one_letter():
    with pytest.raises(InputError, match="list of sentences"):
        lm.estimate("the cat sat")


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_a_packed_model_is_the_same_each_time_it_is_written(tmp_path, suffix):
    model, paths = lm.estimate(["the cat sat"]), [tmp_path / f"{name}.arpa{suffix}" for name in "ab"]
    for path in paths:
        lm.write_arpa(model, path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert lm.read_arpa(paths[0]).score("the cat") == pytest.approx(model.score("the cat"), abs=1e-4)
