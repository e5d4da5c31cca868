import pytest

from phonograph.decode.hotword_files import as_hotwords, as_phrases
from phonograph.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        "Zoë\t2.5\nWindows 11\n10,000\n".encode(),
        "# names\r\n\r\nZoë :2.5\r\n  Windows   11 \r\n10,000\r\nunused\t0".encode("utf-16"),
        'Zoë;2,5\nWindows 11;\n;\n"10,000";\n'.encode("cp1252"),
        '"Zoë"\t"2.5E+00"\n"10,000"\nWindows 11'.encode(),
        "- Zoë:2.5\n* Windows 11\n\t10,000".encode(),
        'Names, 2024\n\nBoost,Term,Note\n2.5,Zoë,"a; b"\n,Windows 11\n,"10,000",3'.encode(),
        "Windows 11, Windows 11\n10,000\nZoë, 2.5".encode(),
        'word,weight\n"Zoë",2.5\nWindows 11,\n"10,000",\n'.encode("utf-8-sig"),
    ],
)
def test_hotword_files_are_read_as_people_save_them(tmp_path, content):
    (tmp_path / "hot.txt").write_bytes(content)
    assert as_hotwords(tmp_path / "hot.txt", 6) == {"Zoë": 2.5, "Windows 11": 6, "10,000": 6}


@pytest.mark.parametrize("weight", ["-3", "n/a", "1e999"])
def test_an_impossible_weight_is_refused_with_its_line(tmp_path, weight):
    (tmp_path / "hot.txt").write_text(f"one\ntwo\t{weight}\n")
    with pytest.raises(InputError, match=r"hot.txt, line 2"):
        as_hotwords(tmp_path / "hot.txt", 6)


def test_a_phrase_keeps_its_numbers(tmp_path):
    (tmp_path / "phrases.txt").write_text("channel, 5\n\n#1 fan\n")
    assert as_phrases(tmp_path / "phrases.txt") == ["channel, 5", "#1 fan"]


@pytest.mark.parametrize(
    ("hotwords", "message"),
    [
        ("Kubernetes", r"give a list: \['Kubernetes'\]"),
        ([("Zoë", 2)], "not text"),
        ({"Zoë": "2"}, "use a number"),
        (["a" * 2_001], "the limit is 2,000"),
    ],
)
def test_hotwords_in_another_form_are_refused_with_advice(hotwords, message):
    with pytest.raises(InputError, match=message):
        as_hotwords(hotwords, 6)


def test_further_columns_need_a_header(tmp_path):
    (tmp_path / "hot.csv").write_text("Zoe,2.5,a name\n")
    with pytest.raises(InputError, match=r"line 1.*header"):
        as_hotwords(tmp_path / "hot.csv", 6)


def test_json_is_not_taken_for_words(tmp_path):
    (tmp_path / "hot.json").write_text('["Zoe", "Bo"]')
    with pytest.raises(InputError, match="JSON"):
        as_hotwords(tmp_path / "hot.json", 6)


def test_numbers_after_every_hotword_may_be_weights_so_they_are_pointed_out(tmp_path):
    (tmp_path / "hot.txt").write_text("Kubernetes 10\nZoe 5\n")
    with pytest.warns(UserWarning, match="line 1: every hotword ends in a number"):
        as_hotwords(tmp_path / "hot.txt", 6)
