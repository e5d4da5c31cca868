import pytest

from phonograph.decode.lists import as_hotwords, as_phrases
from phonograph.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        "Zoë\t2.5\nWindows 11\n10,000\n".encode(),
        "# names\r\n\r\nZoë :2.5\r\n  Windows   11 \r\n10,000\r\nunused\t0".encode("utf-16"),
        'Zoë;2,5\nWindows 11;\n;\n"10,000";\n'.encode("cp1252"),
        '"Zoë"\t"2.5E+00"\n"10,000"\nWindows 11'.encode(),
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
