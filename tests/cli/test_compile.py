import math
from pathlib import Path

import kaldifst
import pytest
import torch
from click.testing import CliRunner

from phonograph import fsa, graphs
from phonograph.cli import main
from phonograph.graphs.hlg import LANG_FILES
from phonograph.lm import estimate, read_arpa, write_arpa

LEXICON = "i AY\nread R IY D\nread(2) R EH D # past\nred R EH D\nit IH T\nnew york\tN UW Y AO K\n"
SENTENCES = ["I READ IT", "I READ", "RED IT", "I READ IT AGAIN", "IT"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lexicon.txt").write_text(LEXICON)
    write_arpa(estimate(SENTENCES, 3), "lm.arpa")
    return lambda *arguments: CliRunner().invoke(main, ["compile", *arguments])


def decode(HLG, lexicon, frames, shift=0):
    tokens = fsa.linear_fsa([lexicon.phones.get(name, 0) + shift for name in frames.split()])
    path = fsa.shortest_path(fsa.intersect(HLG, tokens, treat_epsilons_specially=bool(shift)))
    return " ".join(lexicon.words[word] for word in path.aux_labels if word > 0), path.scores.sum()


def test_the_folder_decodes_with_the_language_models_scores(run, tmp_path):
    result = run("lexicon.txt", "lm.arpa", "-o", "lang")
    assert (result.exit_code, "AGAIN" in result.stderr, '"new york"' in result.stderr) == (0, True, True)
    assert {path.name for path in (tmp_path / "lang").glob("[!.]*")} == set(LANG_FILES)
    lexicon, lm = graphs.Lexicon("lang"), read_arpa("lm.arpa")
    for_k2 = fsa.Fsa.from_dict(torch.load("lang/HLG.pt", weights_only=True))
    assert kaldifst.StdVectorFst.read("lang/HLG.fst").num_states >= for_k2.num_states - 1
    for frames, text in [("- AY R EH EH D - IH T", "i read it"), ("R EH D IH T -", "red it"), ("R IY D", "read")]:
        expected = text, pytest.approx(lm.score(text.upper()) * math.log(10), abs=1e-4)
        assert decode(for_k2, lexicon, frames) == expected
        assert decode(fsa.load("lang/HLG.fst"), lexicon, frames, shift=1) == expected


def test_a_models_columns_and_a_pause_are_kept_and_the_folder_is_a_lexicon_too(run, tmp_path):
    phones = ["-", "T", "SIL", "AY", "R", "IY", "D", "EH", "IH", "N", "UW", "Y", "AO", "K"]
    (tmp_path / "tokens.txt").write_text("".join(f"{phone} {column}\n" for column, phone in enumerate(phones)))
    assert run("lexicon.txt", "lm.arpa", "-o", "lang", "--phones", "tokens.txt", "--pause", "SIL").exit_code == 0
    assert run("lang", "lm.arpa", "-o", "again").exit_code == 0
    lexicon = graphs.Lexicon("again")
    assert (lexicon.phones["T"], decode(fsa.load("again/HLG.pt"), lexicon, "SIL IH T SIL")[0]) == (1, "it")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("lexicon.txt", "i AY\nit\n", "lexicon.txt, line 2"),
        ("lexicon.txt", "", "lexicon.txt: The lexicon has no words"),
        ("lexicon.txt", "ich IH X\n", "share no word"),
        ("lm.arpa", "\\data\\\nngram 1=3\n\n\\1-grams:\n-1 a\n", "lm.arpa, line"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    result = run("lexicon.txt", "lm.arpa", "-o", "lang")
    assert (result.exit_code, message in result.stderr, (tmp_path / "lang").exists()) == (1, True, False)


def test_an_output_never_replaces_an_input(run, tmp_path):
    (tmp_path / "lexicon.txt").rename("words.txt")
    result = run("words.txt", "lm.arpa", "-o", ".")
    assert (result.exit_code, (tmp_path / "words.txt").read_text()) == (1, LEXICON)


def test_words_that_the_language_model_lacks_are_reported(run, tmp_path):
    (tmp_path / "lexicon.txt").write_text(LEXICON + "kubernetes K UW B\n")
    assert 'lack of an n-gram, 1 word: "kubernetes"\n' in run("lexicon.txt", "lm.arpa", "-o", "lang").stderr


def test_a_blank_in_another_column_is_refused(run, tmp_path):
    (tmp_path / "lexicon.txt").write_text("i AY\n")
    (tmp_path / "tokens.txt").write_text("<unk> 0\nAY 1\n<blk> 2\n")
    result = run("lexicon.txt", "lm.arpa", "-o", "lang", "--phones", "tokens.txt")
    assert (result.exit_code, "give <blk> the id 2" in result.stderr, (tmp_path / "lang").exists()) == (1, True, False)


def test_a_folder_that_the_first_release_wrote_opens_whole():
    folder = Path(__file__).parents[1] / "fixtures" / "lang-1"
    lexicon = graphs.Lexicon(folder)
    assert (list(lexicon.words)[1:5], len(lexicon.phone_symbols())) == (["i", "it", "read", "red"], 8)
    marks = lexicon.phones["#0"], lexicon.words["#0"]
    H, G = graphs.build_ctc_topo(lexicon.phone_symbols()), fsa.load(folder / "G.fst")
    rebuilt = graphs.compile_HLG(lexicon.L_disambig, G, H, *marks)
    for HLG, shift in [(fsa.load(folder / "HLG.pt"), 0), (fsa.load(folder / "HLG.fst"), 1), (rebuilt, 0)]:
        expected = "i read it", pytest.approx(-5.54703 + 4 * math.log(0.5), abs=1e-4)
        assert decode(HLG, lexicon, "- AY R EH EH D - SIL IH T", shift) == expected
    said = fsa.shortest_path(fsa.compose(lexicon.L, fsa.linear_fsa([lexicon.words["red"]])))
    assert [lexicon.phones[phone] for phone in said.labels if phone > lexicon.phones["SIL"]] == ["R", "EH", "D"]


def test_every_letter_case_of_a_word_in_the_model_is_pronounced(run, tmp_path):
    (tmp_path / "lexicon.txt").write_text("I AY\nREAD R IY D\nIt IH T\n")
    write_arpa(estimate(["Read it", "Read it", "It i read"], 2, verbatim=True), "lm.arpa")
    assert "left out" not in run("lexicon.txt", "lm.arpa", "-o", "lang").stderr
    HLG, lexicon = fsa.load("lang/HLG.pt"), graphs.Lexicon("lang")
    assert [decode(HLG, lexicon, frames)[0] for frames in ("R IY D IH T", "IH T AY R IY D")] == ["Read it", "It I read"]
