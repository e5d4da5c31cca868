import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# Without a GPU the Triton kernels run in Triton's interpreter, which must be chosen before anything imports Triton.
if not shutil.which("nvidia-smi"):
    os.environ.setdefault("TRITON_INTERPRET", "1")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout. Tests that ask for it skip without it, except in CI."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the real data in ../shared")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(params=["numba", "triton"])
def backend(request):
    """Each back end of the searches. New tensors are made on the GPU, if Triton has one."""
    if request.param == "numba":
        yield request.param
        return
    import torch

    if not os.environ.get("CI"):
        pytest.importorskip("triton")
    with torch.device("cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"):
        yield request.param
