from pathlib import Path

import pytest

from phonograph import Aligner
from phonograph.annotation import WriteOptions, parse_alignment, render

TRANSCRIPTS = {
    "a.srt": "1\n00:00:00,000 --> 00:00:01,000\n<i>Hello\nworld.</i>\n\n"
    "2\n00:00:01,100 --> 00:00:03,500\nThe computer finds the time of every sound.\n",
    "table.txt": "Ann\t0.0\t1.2\tHello world.\nBob\t1.2\t4.0\tThe computer finds the time of every sound.\n",
    "turns.txt": "ANN: Hello world.\nBOB: The computer finds the time of every sound.\n",
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_json_reads_back_as_it_was(name, examples, tmp_path):
    (tmp_path / name).write_text(TRANSCRIPTS[name])
    channels = {"Ann": 0} if name == "table.txt" else None
    alignment = Aligner().align(examples / "hello.flac", tmp_path / name, channels=channels)
    restored = parse_alignment(render(alignment, "json", WriteOptions()), Path("a.json"))
    assert restored == alignment and restored.language == "en"
    for format in ("srt", "textgrid"):
        assert render(restored, format, WriteOptions()) == render(alignment, format, WriteOptions())
