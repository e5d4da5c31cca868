"""What differs between users' machines changes no result."""

import os
import subprocess
import sys

import pytest

from phonograph.errors import PhonographError
from phonograph.runtime.onnx import open_network


def run(*arguments, **environment):
    command = [sys.executable, "-m", "phonograph", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True).stdout


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "a.txt").write_text("привет мир", encoding="utf-8")
    (tmp_path / "b.txt").write_text("привет əʃ", encoding="utf-8")
    assert "мир -> əʃ" in run("score", tmp_path / "a.txt", tmp_path / "b.txt", PYTHONIOENCODING="cp1252").decode()


def test_the_number_of_blas_threads_changes_no_bit_of_a_result(examples):
    code = (
        "import sys, numpy as np, phonograph as p, phonograph.dataio as d; x = d.load_audio(sys.argv[1], 16000);"
        "scores = [e.scores for e in p.Aligner().model.stream([np.tile(x, 9)])];"
        "sys.stdout.buffer.write(np.concatenate(scores).tobytes())"
    )
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", code, examples / "hello.flac"], env=os.environ | {"OPENBLAS_NUM_THREADS": threads}
        )
        for threads in "12"
    )
    assert one and hash(one) == hash(two)


def test_a_runtime_that_cannot_load_is_not_called_a_damaged_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(PhonographError, match=r"Visual C\+\+"):
        open_network(b"")
