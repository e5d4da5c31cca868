import bz2
import errno
import gzip
import lzma
import os
import random
import stat
import tracemalloc

import pytest

from phonograph import files
from phonograph.errors import InputError

WESTERN = ["É", "café", "£13.60", "€5", "“Café,” she said—twice.", "ÀÉÎÕÜ ÆØÅ", "<?xml encoding='cp1252'?>é", ""]
OTHER = ["ə", "k a t eː ʃ ŋ", "你好", "日本語のテキスト", "Привет", "مرحبا", "😀"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_texts_read_alike_in_every_usual_encoding(encoding):
    for text in WESTERN if encoding == "cp1252" else WESTERN + OTHER:
        assert files.decode_text(text.encode(encoding), "f") == text


def test_valid_utf8_is_never_taken_for_another_encoding():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices("".join(WESTERN + OTHER), k=rng.randint(1, 12)))
        assert files.decode_text(text.encode(), "f") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_huge_file_decides_its_encoding(encoding):
    text = "plain words\n" * 1_000_000 + "café"
    assert files.decode_text(text.encode(encoding), "f") == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "naïve N AY0 IY1 V\ncafé K AE0 F EY1"),
        ("cp1252", "ANN: “Hi”, it’s ½ past. À Zoë!"),
        ("cp1251", "Привет, мир"),
        ("koi8-r", "Привет, как дела?"),
        ("cp1253", "Καλημέρα σας"),
        ("gbk", "今天天气很好"),
        ("big5", "今天天氣很好，我們去公園散步。"),
        ("shift_jis", "今日はいい天気ですね。"),
        ("euc-kr", "오늘 날씨가 좋네요."),
        ("cp1255", "שלום, מה שלומך היום?"),
        ("cp1256", "مرحبا، كيف حالك اليوم؟"),
        ("cp874", "สวัสดีครับ วันนี้อากาศดี"),
        ("cp1250", "Proszę się nie śpieszyć, będę czekał, aż skończysz swoją książkę, której nikt już nie pamięta."),
        ("cp1254", "Bugün hava çok güzel değil mi arkadaşım, dışarı çıkalım mı?"),
    ],
)
@pytest.mark.parametrize("markup", ["", "1\n00:00:01,000 --> 00:00:02,000\n" * 50], ids=["bare", "among times"])
def test_common_code_pages_are_recognised(encoding, text, markup):
    assert files.decode_text((markup + text).encode(encoding), "f") == markup + text


def test_another_encoding_can_be_named():
    assert files.decode_text("Привет".encode("cp1251"), "f", encoding="cp1251") == "Привет"
    with pytest.raises(InputError, match="not text in ascii"):
        files.decode_text(b"\xc9", "f", encoding="ascii")
    with pytest.raises(InputError, match="not the name of a text encoding"):
        files.decode_text(b"a", "f", encoding="klingon")


def test_what_is_not_text_is_refused_by_name(examples):
    with pytest.raises(InputError, match=r"hello\.flac: this is not text"):
        files.read_text(examples / "hello.flac")


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_packed_files_are_read_by_content_and_within_the_limit(tmp_path, packer):
    path, packed = tmp_path / "a.txt", packer.compress("é\n".encode() * 1000)
    path.write_bytes(packed)
    assert files.read_text(path) == "é\n" * 1000
    with pytest.raises(InputError, match="limit"):
        files.read_text(path, limit=2000)
    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="damaged or cut short"):
        files.read_text(path)


def test_lines_end_only_at_line_ends():
    assert files.split_lines("a\u2028b\r\nc\rd\n\ne\n") == ["a\u2028b", "c", "d", "", "e"]


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(UnicodeError):
        files.write_text(path, "new \ud800")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_write_keeps_the_permissions_and_goes_through_a_link(tmp_path):
    path, link = tmp_path / "a.txt", tmp_path / "link.txt"
    path.touch(0o600)
    link.symlink_to(path)
    files.write_text(link, "new")
    assert link.is_symlink() and path.read_text() == "new" and stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    files.write_text(pipe, "hello")
    assert os.read(reader, 10) == b"hello" and pipe.is_fifo()
    os.close(reader)


def test_only_the_first_creation_counts(tmp_path):
    for text in ("first", "second"):
        files.create_text(tmp_path / "a.txt", text)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_a_folder_appears_whole_or_not_at_all_and_keeps_other_files(tmp_path):
    target = tmp_path / "model"
    with pytest.raises(ZeroDivisionError), files.atomic_folder(target) as scratch:
        (scratch / "weights").write_text(str(1 / 0))
    assert list(tmp_path.iterdir()) == []
    for name, text in [("notes", "mine"), ("weights", "old"), ("weights", "new")]:
        with files.atomic_folder(target) as scratch:
            (scratch / name).write_text(text)
    assert {path.name: path.read_text() for path in target.iterdir()} == {"notes": "mine", "weights": "new"}


def test_an_output_may_not_be_an_input_under_another_name(tmp_path):
    (source := tmp_path / "a.txt").touch()
    (link := tmp_path / "b.txt").hardlink_to(source)
    files.check_not_input(tmp_path / "c.txt", [source])
    with pytest.raises(InputError, match="would replace the input"):
        files.check_not_input(link, [None, tmp_path / "absent", source])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("size", [16, 17, 64])
def test_lines_come_whole_wherever_the_blocks_end(tmp_path, monkeypatch, encoding, size):
    monkeypatch.setattr(files.reading, "_BLOCK_BYTES", size)
    rng = random.Random(size)
    for ends in (["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]):
        lines = ["".join(rng.choices("aé€\f", k=rng.randint(1, 30))) + "." + rng.choice(ends) for _ in range(40)]
        (tmp_path / "a").write_bytes("".join([*lines, "end"]).encode(encoding))
        assert list(files.read_lines(tmp_path / "a")) == [*lines, "end"]


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files.reading, "MAX_LINE_BYTES", 1 << 20)
    (tmp_path / "a").write_bytes(gzip.compress(b"a" * (3 << 20)))
    with pytest.raises(InputError, match="a line is longer than 1 MiB"):
        list(files.read_lines(tmp_path / "a"))


@pytest.mark.parametrize("read", [files.read_text, lambda path, limit: next(files.read_lines(path, limit=limit))])
def test_a_packed_file_past_the_limit_is_refused_without_being_held(tmp_path, read):
    (tmp_path / "a").write_bytes(gzip.compress(b"a\n" * (1 << 19)) * 200)
    tracemalloc.start()
    with pytest.raises(InputError, match="more than 150 MiB"):
        read(tmp_path / "a", limit=150 << 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80 << 20


def test_the_new_content_of_a_private_file_is_never_open_to_others(tmp_path):
    (path := tmp_path / "a.txt").touch(0o600)
    with files.atomic_path(path) as scratch:
        scratch.write_text("secret")
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600


def test_a_write_protected_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text("old")
    path.chmod(0o444)
    if os.geteuid() == 0:  # Nothing is protected from root.
        monkeypatch.setattr(os, "access", lambda path, mode: os.stat(path).st_mode & stat.S_IWUSR)  # noqa: PTH116
    with pytest.raises(PermissionError):
        files.write_text(path, "new")
    assert path.read_text() == "old"


@pytest.mark.parametrize("atomic", [files.atomic_path, files.atomic_folder])
def test_a_full_disk_is_reported_with_the_name_of_the_output(tmp_path, atomic):
    with pytest.raises(OSError) as caught, atomic(tmp_path / "out"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(tmp_path / "out") and list(tmp_path.iterdir()) == []
