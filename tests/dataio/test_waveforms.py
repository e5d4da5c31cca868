import io

import numpy as np
import pytest
import soundfile
import torch

from phonograph.dataio import read_audio, read_audio_info, read_audio_multichannel, write_audio
from phonograph.errors import InputError

RAMP = torch.arange(100) / 128


@pytest.fixture
def path(tmp_path):
    soundfile.write(tmp_path / "a.wav", RAMP.numpy(), 16000)
    return tmp_path / "a.wav"


@pytest.mark.parametrize(
    "limits, expected",
    [
        ({"start": 10, "stop": 10}, slice(10, None)),
        ({"stop": 0}, slice(None)),
        ({"start": 90, "stop": 200}, slice(90, None)),
        ({"start": 200}, slice(0)),
        ({"start": "10", "stop": "20"}, slice(10, 20)),
        ({"start": None, "stop": 20.0}, slice(20)),
        ({"start": 10, "end": 20}, slice(10, 20)),
        ({"start": 10, "stop": 5}, None),
        ({"start": 10, "stop": -1}, None),
        ({"start": -5}, None),
        ({"start": 0.5}, None),
    ],
)
def test_both_readers_take_a_range_by_one_rule(path, limits, expected):
    for read, key, whole in [(read_audio, "file", RAMP), (read_audio_multichannel, "files", RAMP[:, None])]:
        if expected is None:
            with pytest.raises(InputError):
                read({key: path} | limits)
        else:
            assert read({key: path} | limits).equal(whole[expected])


def test_paths_bytes_and_open_files_are_read(path):
    with path.open("rb") as file:
        file.read(7)
        for source in (path, str(path), path.read_bytes(), io.BytesIO(path.read_bytes()), file):
            assert read_audio(source, "sox").equal(RAMP)
    with pytest.raises(FileNotFoundError):
        read_audio(path.with_name("absent.wav"))
    with pytest.raises(ValueError, match="backend"):
        read_audio(path, "vlc")


def test_files_join_as_channels_only_if_they_agree(path):
    write_audio(other := path.with_name("b.wav"), torch.stack([-RAMP, RAMP], 1), 16000)
    assert read_audio_multichannel({"files": (path, other)}).equal(torch.stack([RAMP, -RAMP, RAMP], 1))
    for samples, rate, finding in [(RAMP, 8000, "100 at 8000 Hz"), (RAMP[:50], 16000, "50 at 16000 Hz")]:
        write_audio(other, samples, rate)
        with pytest.raises(InputError, match=rf"b\.wav has {finding}"):
            read_audio_multichannel({"files": [path, other]})


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "opus", "mp3", "sph"])
def test_each_format_is_written_and_inspected(tmp_path, suffix):
    stereo = np.sin(np.arange(32000)[:, None] * [0.1, 0.2]) / 2
    write_audio(path := tmp_path / f"a.{suffix}", stereo, 16000)
    info = read_audio_info(path)
    assert (info.sample_rate, info.num_frames, info.num_channels, info.duration) == (16000, 32000, 2, 2.0)
    assert info.bits_per_sample == (16 if suffix in ("wav", "flac", "sph") else 0)
    assert np.std(read_audio(path).numpy() - stereo) < 0.03


def test_a_file_of_no_frames_has_none(path):
    write_audio(path, torch.zeros(0), 16000)
    assert read_audio_info(path).num_frames == 0 and read_audio(path).shape == (0,)


def test_a_truncated_file_warns(path):
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.warns(UserWarning, match=r"only 0.003 s of the 0.006 s"):
        assert read_audio(path).equal(RAMP[:50])


@pytest.mark.parametrize("dtype", [torch.int16, torch.int32, torch.int64])
def test_integers_are_16_bit_samples_in_any_type(path, dtype):
    write_audio(path, torch.tensor([16384, -5], dtype=dtype), 16000)
    assert soundfile.read(path, dtype="int16")[0].tolist() == [16384, -5]


def test_clipping_and_a_shape_that_looks_transposed_warn(path):
    with pytest.warns(UserWarning, match="clipped"):
        write_audio(path, torch.tensor([1.5, -2.0]), 16000)
    assert read_audio(path).tolist() == pytest.approx([1, -1], abs=1e-4)
    with pytest.warns(UserWarning, match="500 channels"):
        write_audio(path, torch.zeros(1, 500), 16000)


@pytest.mark.parametrize(
    "name, samples, rate",
    [
        ("a.wav", torch.zeros(1, 16000), 16000),
        ("a.wav", torch.tensor([0, torch.nan]), 16000),
        ("a.wav", torch.tensor([16384, 40000]), 16000),
        ("a.opus", RAMP, 44100),
        ("a.doc", RAMP, 16000),
    ],
)
def test_a_failed_write_keeps_the_old_file(tmp_path, name, samples, rate):
    (path := tmp_path / name).write_text("old")
    with pytest.raises(InputError):
        write_audio(path, samples, rate)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "opus", "mp3"])
def test_a_disk_that_fills_at_the_very_end_keeps_the_old_file(tmp_path, suffix):
    resource, samples = pytest.importorskip("resource"), np.random.default_rng(0).uniform(-0.5, 0.5, 8000)
    write_audio(path := tmp_path / f"a.{suffix}", samples, 16000)
    old, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=f"a.{suffix}"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) - 20, limits[1]))
        try:
            write_audio(path, samples, 16000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == old and list(tmp_path.iterdir()) == [path]
