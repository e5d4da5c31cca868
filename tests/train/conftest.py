import shutil

import pytest

from phonograph.train import Config


@pytest.fixture
def corpus(examples, tmp_path):
    """Six copies of the example."""
    folder = tmp_path / "corpus"
    folder.mkdir()
    for number in range(6):
        for suffix in ("flac", "txt"):
            shutil.copy(examples / f"hello.{suffix}", folder / f"{number}.{suffix}")
    return folder


@pytest.fixture
def no_gpu(monkeypatch):
    """A GPU adds in no fixed order, and two processes cannot share one."""
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture(scope="session")
def tiny():
    return Config(steps=6, batch_seconds=15, narrow=16, wide=16, dilations=(1,), precision="float32")
