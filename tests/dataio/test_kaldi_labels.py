import gzip
import os
import shutil
import subprocess

import numpy as np
import pytest

from phonograph.dataio import read_kaldi_lab
from phonograph.errors import InputError

# Two phones of one state each. Transitions 1 and 3 loop, and 2 and 4 leave.
TOPOLOGY = """<Topology> <TopologyEntry> <ForPhones> 1 2 </ForPhones>
<State> 0 <PdfClass> 0 <Transition> 0 0.5 <Transition> 1 0.5 </State> <State> 1 </State>
</TopologyEntry> </Topology>
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "my ali [1];mkdir ran;").mkdir()
    (folder / "final.mdl").touch()
    for job, line in enumerate([b"u1 1 1 2 4\n", b"u2 3 4\n"]):
        (folder / f"ali.{job}.gz").write_bytes(gzip.compress(line))
    return folder


def test_the_labels_are_those_of_kaldis_own_tools_and_no_shell_runs(folder):
    if not shutil.which("ali-to-pdf"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Kaldi's tools on the PATH")
    (folder / "topo").write_text(TOPOLOGY)
    subprocess.run(["gmm-init-mono", "topo", "1", "final.mdl", "tree"], cwd=folder, check=True, capture_output=True)
    pdfs, phones = read_kaldi_lab(folder, "ali-to-pdf"), read_kaldi_lab(str(folder), "ali-to-phones --per-frame")
    assert {name: labels.tolist() for name, labels in pdfs.items()} == {"u1": [0, 0, 0, 1], "u2": [1, 1]}
    assert phones["u1"].tolist() == [1, 1, 1, 2] and phones["u1"].dtype == np.int32
    assert not (folder.parent / "ran").exists()
    with pytest.raises(InputError, match="did not write a vector of integers"):
        read_kaldi_lab(folder, "ali-to-phones --write-lengths")


def test_a_program_that_answers_in_text_is_understood(folder):
    assert read_kaldi_lab(folder, "sh -c cat")["u1"].tolist() == [1, 1, 2, 4]


@pytest.mark.parametrize(
    "name, program, message",
    [("absent", "cat", "no Kaldi alignment folder"), ("", "no-such-tool", "no program"), ("", "false", "status 1")],
)
def test_a_failure_is_an_error_and_not_an_empty_result(folder, name, program, message):
    with pytest.raises(InputError, match=message):
        read_kaldi_lab(folder / name, program)
