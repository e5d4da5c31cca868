import bz2
import gzip
import lzma
import random
import warnings

import numpy as np
import pytest

from phonograph import lm
from phonograph.errors import InputError
from phonograph.files import read_text
from phonograph.lm import cached

TIDY = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-2\t<unk>
-0.5\tnaïve\t-0.25
-0.75\tcat\t-0.125

\\2-grams:
-0.25\t<s> naïve\t-0.5
-0.5\tnaïve cat\t0.25
-0.125\tcat </s>

\\3-grams:
-0.0625\t<s> naïve cat

\\end\\
"""
SCORES = {
    "naïve cat": -0.25 - 0.0625 + (0.25 - 0.125),
    "cat naïve": (-0.5 - 0.75) + (-0.125 - 0.5) + (-0.25 - 1),
    "naïve dog": -0.25 + (-0.5 - 0.25 - 2) - 1,
    "": -0.5 - 1,
}
DIALECTS = {
    "tidy": TIDY.encode(),
    "padded counts": TIDY.replace("ngram 1=5", "ngram  1 =   5 ").replace("\n\n\\end", "\n\\end").encode(),
    "crlf": TIDY.replace("\n", "\r\n").encode(),
    "cr": TIDY.replace("\n", "\r").encode(),
    "spaces": TIDY.replace("\t", "  ").replace("\n", " \n").encode(),
    "title and no last newline": f"Made by hand\n\n{TIDY.strip()}".encode(),
    "exponents": TIDY.replace("-0.0625", "-6.25E-02").replace("-99", "-inf").encode(),
    "capital markers": TIDY.replace("<s>", "<S>").replace("</s>", "</S>").replace("<unk>", "<UNK>").encode(),
    "bom": TIDY.encode("utf-8-sig"),
    "utf-16": TIDY.encode("utf-16"),
    "windows": TIDY.encode("cp1252"),
    "gzip": gzip.compress(TIDY.encode()),
    "bzip2": bz2.compress(TIDY.encode()),
    "xz": lzma.compress(TIDY.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "lm.arpa").write_bytes(content.encode() if isinstance(content, str) else content)
        return lm.read_arpa(tmp_path / "lm.arpa")

    return read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_score_as_the_tidy_file_does(read, dialect):
    model = read(DIALECTS[dialect])
    assert {sentence: model.score(sentence) for sentence in SCORES} == pytest.approx(SCORES, abs=1e-5)


def test_unigrams_alone_are_a_model(read):
    model = read("\\data\\\nngram 1=3\n\\1-grams:\n-99 <s>\n-1 </s>\n-0.5 a\n\\end\\\n")
    assert model.score("a a") == pytest.approx(-2)


def test_a_backoff_on_the_top_order_is_ignored_with_a_warning(read):
    with pytest.warns(UserWarning, match="top order"):
        model = read(TIDY.replace("<s> naïve cat", "<s> naïve cat\t-3"))
    assert model.score("naïve cat") == pytest.approx(SCORES["naïve cat"], abs=1e-5)


def test_a_missing_marker_is_supplied_with_a_warning(read):
    with pytest.warns(UserWarning, match="<s> is missing"):
        model = read(TIDY.replace("-99\t<s>\t-0.5\n", "").replace("1=5", "1=4"))
    assert model.score("naïve cat") == pytest.approx(SCORES["naïve cat"], abs=1e-5)


def test_an_ngram_counts_even_if_its_context_is_not_listed(read):
    model = read(TIDY.replace("-0.25\t<s> naïve\t-0.5\n", "").replace("2=3", "2=2"))
    assert model.score("naïve cat") == pytest.approx((-0.5 - 0.5) - 0.0625 + (0.25 - 0.125), abs=1e-5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TIDY[: TIDY.index("-0.125\tcat </s>")], "line 15: the file is cut short after 2 of its 3 2-grams"),
        (TIDY[: TIDY.index(" </s>\n\n\\3")], "line 16: expected a log10 probability, 2 word"),
        (TIDY.replace("\\end\\\n", ""), "line 20: the file is cut short before"),
        (TIDY.replace("2=3", "2=2"), "line 16: there are more 2-grams"),
        (TIDY.replace("2=3", "2=4"), "line 18: the header announces 4 2-grams, but there are 3"),
        (TIDY.replace("cat </s>", "dog </s>"), "line 16: one of these words is not among"),
        (TIDY.replace("cat </s>", "naïve cat"), '"naïve cat" is listed twice'),
        (TIDY.replace("-0.75", "nan"), "line 11: expected a log10"),
        (TIDY.replace("2=3", "2=99999999999"), "line 3: the limits are"),
        ("mmap lm http://kheafield.com/code format version 5\n\0", "a KenLM binary"),
        (f"\niARPA\n\n{TIDY}", "IRSTLM's own formats"),
        (gzip.compress(TIDY.encode() + b"\n", 0).replace(b"-0.75", b"-0.15"), "damaged"),
        ("", "no .data. line"),
    ],
    ids=range(13),
)
def test_a_broken_file_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=f"lm.arpa.*{message}"):
        read(content)


def test_a_packed_flood_of_blank_lines_is_refused(read):
    with pytest.raises(InputError, match="mostly blank"):
        read(gzip.compress(TIDY[: TIDY.index("-1\t")].encode() + b"\n" * (1 << 23)))


def test_damaged_files_load_or_are_refused_but_never_crash(read):
    rng, loaded = random.Random(0), 0
    for _ in range(300):
        content = bytearray(TIDY.encode())
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(content))
            content[place : place + rng.randint(0, 4)] = rng.choice([b"", b"\n", b" ", b"9", b"e99", b"\\", b"\0\xff"])
        try:
            with warnings.catch_warnings(action="ignore"):
                assert np.isfinite(read(bytes(content)).automaton.scores).all()
            loaded += 1
        except InputError:
            pass
    assert 0 < loaded < 300


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["test.arpa", "0.1k_3gram_unpruned.arpa", "turtle.lm", "100.lm.gz"])
def test_real_files_score_as_the_definition_of_backing_off_says(shared, name):
    path = shared / "data/formats/arpa" / name
    table, order = {}, 0
    for line in read_text(path).rpartition("\\data\\")[2].splitlines():
        if line.startswith("\\"):
            order = int(line[1]) if line.strip().endswith("-grams:") else 0
        elif order and (fields := line.replace("<UNK>", "<unk>").split()):
            table[tuple(fields[1 : order + 1])] = float(fields[0]), float((fields[order + 1 :] or [0])[0])

    def by_definition(ngram):
        return table[ngram][0] if ngram in table else table.get(ngram[:-1], (0, 0))[1] + by_definition(ngram[1:])

    model, rng = lm.read_arpa(path), random.Random(0)
    for _ in range(200):
        words = [word for ngram in rng.sample(list(table), 3) for word in ngram if word not in ("<s>", "</s>")]
        marked = ("<s>", *words, "</s>")
        expected = sum(by_definition(marked[max(end - model.order, 0) : end]) for end in range(2, len(marked) + 1))
        assert model.score(words) == pytest.approx(expected, abs=1e-3)


def test_the_cache_is_mapped_follows_the_content_and_survives_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONOGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cached, "MIN_BYTES", 0)
    path = tmp_path / "lm.arpa"
    path.write_text(TIDY, encoding="utf-8")
    first, second = lm.load_lm(path), lm.load_lm(path)
    assert isinstance(second.automaton.scores.base, np.memmap)
    assert second.score("cat naïve") == first.score("cat naïve")
    path.write_text(TIDY.replace("-0.75", "-1.75"), encoding="utf-8")
    assert lm.load_lm(path).score("cat naïve") == pytest.approx(SCORES["cat naïve"] - 1)
    for stored in tmp_path.glob("cache/lm/*/labels.npy"):
        stored.unlink()
        stored.write_bytes(b"\x93NUMPY")
    assert lm.load_lm(path).score("cat naïve") == pytest.approx(SCORES["cat naïve"] - 1)
