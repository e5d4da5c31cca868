import io
import os
import struct
import subprocess
import sys
import threading
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
import soxr

from phonograph.audio import backends
from phonograph.dataio import (
    AudioSource,
    audio_duration,
    convert_audio,
    load_audio,
    read_audio_info,
    stream_audio,
)
from phonograph.errors import InputError


def sweep(rate, seconds=3.0):
    """A rising tone: any shift in time shows as a large error."""
    time = np.arange(round(rate * seconds)) / rate
    return (0.5 * np.sin(2 * np.pi * (200 * time + 100 * time**2))).astype(np.float32)


def error(found, expected):
    size = min(len(found), len(expected))
    return np.sqrt(np.mean((found[:size] - expected[:size]) ** 2))


def encode(path, container, codec, *, delay=0.0, hole=None, video=False, options=None):
    """Write the sweep with FFmpeg, late by `delay`, and without the seconds `hole`."""
    rate, samples = 48000, sweep(48000)
    with av.open(str(path), "w", container, options) as out:
        pictures = out.add_stream("mpeg4", 5, width=16, height=16) if video else None
        sound = out.add_stream(codec, rate, layout="mono") if codec else None
        for _ in range(15 if video else 0):
            out.mux(pictures.encode(av.VideoFrame(16, 16, "yuv420p")))
        for start in range(0, len(samples) if codec else 0, 4800):
            frame = av.AudioFrame.from_ndarray(samples[None, start : start + 4800], "fltp", "mono")
            frame.rate, frame.pts = rate, start + round(delay * rate)
            if not (hole and hole[0] <= start / rate < hole[1]):
                out.mux(sound.encode(frame))
        for stream in filter(None, (pictures, sound)):
            out.mux(stream.encode(None))
    return path


@pytest.mark.parametrize(
    "format, subtype, rate",
    [
        ("WAV", "PCM_16", 8000),
        ("WAV", "PCM_24", 44100),
        ("WAV", "FLOAT", 44100),
        ("WAV", "ULAW", 8000),
        ("FLAC", "PCM_24", 96000),
        ("NIST", "PCM_16", 16000),
        ("OGG", "VORBIS", 22050),
        ("OGG", "OPUS", 48000),
        ("MP3", None, 44100),
    ],
)
def test_any_format_rate_and_depth_gives_the_same_sound_whatever_its_name(tmp_path, format, subtype, rate):
    soundfile.write(path := tmp_path / "take 2.wav", sweep(rate), rate, subtype, format=format)
    samples = load_audio(path, 16000)
    assert samples.dtype == np.float32 and samples.shape == (48000,)
    assert error(samples, sweep(16000)) < 0.03
    assert error(load_audio(path, 16000, start=2.2, end=2.7), samples[35200:43200]) < 0.01
    assert audio_duration(path) == pytest.approx(3)


@pytest.mark.parametrize(
    "container, codec, video", [("ipod", "aac", False), ("mp4", "aac", True), ("webm", "libopus", False)]
)
def test_m4a_and_video_are_read_in_time(tmp_path, container, codec, video):
    path = encode(tmp_path / "a.wav", container, codec, video=video)
    assert len(samples := load_audio(path, 16000)) == pytest.approx(48000, abs=400)
    assert error(samples, sweep(16000)) < 0.05
    assert error(load_audio(path, 16000, start=2.2, end=2.7), samples[35200:43200]) < 0.01


def test_an_m4a_with_its_index_at_the_end_is_read_from_a_pipe(tmp_path):
    data = encode(tmp_path / "a.m4a", "ipod", "aac").read_bytes()
    assert data.index(b"moov") > data.index(b"mdat")
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[data]).start()
    assert error(load_audio(pipe, 16000), sweep(16000)) < 0.05


def test_times_follow_the_video_where_its_sound_starts_late_or_has_a_hole(tmp_path):
    path = encode(tmp_path / "a.mkv", "matroska", "pcm_s16le", delay=0.5, hole=(1, 2), video=True)
    expected = np.concatenate([np.zeros(24000), sweep(48000)])
    expected[72000:120000] = 0
    np.testing.assert_allclose(load_audio(path, 48000), expected, atol=1e-4)


def test_tags_in_another_encoding_are_no_obstacle(tmp_path):
    data = encode(tmp_path / "a.mka", "matroska", "pcm_s16le").read_bytes()
    assert b"Lavf" in data and len(load_audio(data.replace(b"Lavf", b"caf\xe9"), 16000)) == 48000


def test_a_video_without_sound_says_so(tmp_path):
    with pytest.raises(InputError, match=r"a\.mp4: this file has no audio track"):
        load_audio(encode(tmp_path / "a.mp4", "mp4", None, video=True), 16000)


@pytest.mark.parametrize(
    "playlist", ["ffconcat version 1.0\nfile other.mp3\n", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.mp3\n"]
)
def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch, playlist):
    soundfile.write(tmp_path / "other.mp3", sweep(8000), 8000)
    monkeypatch.chdir(tmp_path)
    for name in ("a.wav", "a.m3u8"):
        (tmp_path / name).write_text(playlist)
        with pytest.raises(InputError, match="not audio or video"):
            load_audio(name, 16000)


@pytest.mark.parametrize("claimed", [2**31 - 1, 2**32 - 1])
def test_a_wav_header_that_claims_too_much_is_not_believed(tmp_path, claimed):
    soundfile.write(path := tmp_path / "a.wav", sweep(16000), 16000)
    data = path.read_bytes()
    path.write_bytes(data[:40] + struct.pack("<I", claimed) + data[44:])
    with pytest.warns(UserWarning, match=r"a\.wav: it holds only"):
        assert len(load_audio(path, 16000, start=1, end=9999)) == 32000
    assert audio_duration(path) == 3


@pytest.mark.parametrize("claimed", [0, 20000])
def test_a_wav_that_was_never_closed_is_read_to_its_end(tmp_path, claimed):
    soundfile.write(path := tmp_path / "a.wav", sweep(16000), 16000)
    data = path.read_bytes()
    path.write_bytes(data[:4] + struct.pack("<I", 36 + claimed) + data[8:40] + struct.pack("<I", claimed) + data[44:])
    assert error(samples := load_audio(path, 16000), sweep(16000)) < 1e-4 and len(samples) == 48000


@pytest.mark.parametrize("tag", [b"LIST", b"id3 ", b"ID3\x04", b"\0iXML"])
def test_a_tag_after_a_wavs_samples_is_no_sound(tag):
    soundfile.write(buffer := io.BytesIO(), sweep(16000), 16000, format="WAV")
    assert len(load_audio(buffer.getvalue() + tag + struct.pack("<I", 9000) + bytes(9000), 16000)) == 48000


def test_a_wav_from_a_command_need_not_know_its_length(tmp_path, recwarn):
    soundfile.write(path := tmp_path / "a.wav", sweep(16000), 16000)
    data = path.read_bytes()
    path.write_bytes(data[:40] + struct.pack("<I", 0x7FFFF000) + data[44:])
    assert len(load_audio(AudioSource(command=f"cat {path}"), 16000)) == 48000 and not recwarn


def test_the_subtype_has_one_name_whichever_library_reads_it(tmp_path):
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), 16000)
    for path in (tmp_path / "empty.wav", encode(tmp_path / "a.mov", "mov", "pcm_s16be")):
        assert read_audio_info(path).subtype == "PCM_16"


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_a_hole_in_an_ogg_file_does_not_shift_the_later_times_unnoticed(subtype):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 80000)
    soundfile.write(buffer := io.BytesIO(), noise, 16000, subtype, format="OGG")
    data = bytearray(buffer.getvalue())
    data[len(data) // 2 : len(data) // 2 + 99] = bytes(99)
    with pytest.raises(InputError, match="missing from its middle"):
        load_audio(bytes(data), 16000)


def test_flac_files_joined_end_to_end_lose_nothing_unnoticed(examples):
    with pytest.raises(InputError, match="goes on past"):
        load_audio((examples / "hello.flac").read_bytes() * 3, 16000)


@pytest.mark.parametrize("claimed", [0, 2**31 - 1])
def test_a_flac_header_with_no_length_or_a_false_one_is_not_believed(tmp_path, claimed, recwarn):
    soundfile.write(path := tmp_path / "a.flac", sweep(16000), 16000)
    data = path.read_bytes()
    path.write_bytes(data[:22] + struct.pack(">I", claimed) + data[26:])
    assert len(load_audio(path, 16000)) == 48000 and len(recwarn) == bool(claimed)
    assert len(load_audio(path, 16000, start=2)) == 16000
    assert len(load_audio(path, 16000, start=4)) == 0
    assert audio_duration(path) == 3


def test_an_mp3_is_as_long_as_it_decodes(tmp_path, recwarn):
    soundfile.write(path := tmp_path / "a.mp3", sweep(44100), 44100)
    data = path.read_bytes()
    assert len(load_audio(data + data, 16000)) == pytest.approx(96000, abs=2000)
    path.write_bytes(data[:-300])
    assert 2.8 < audio_duration(path) < 3 and not recwarn
    path.write_bytes(data[: len(data) // 3])
    with pytest.warns(UserWarning, match="cut short"):
        assert 8000 < len(load_audio(path, 16000)) < 24000


def test_joined_ogg_files_are_read_to_the_end(tmp_path):
    parts = [encode(tmp_path / f"{n}.opus", "ogg", "libopus").read_bytes() for n in range(2)]
    assert len(load_audio(b"".join(parts), 16000)) == pytest.approx(96000, abs=800)


def test_a_replaced_file_is_read_anew(tmp_path):
    for rate, seconds in [(8000, 1), (16000, 2)]:
        soundfile.write(tmp_path / "a.wav", sweep(rate, seconds), rate)
        assert len(load_audio(tmp_path / "a.wav", 16000)) == 16000 * seconds


def test_channels_are_mixed_or_chosen(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.tile([0.5, -0.25, 0.5], (100, 1)), 16000)
    assert load_audio(path, 16000)[0] == 0.25 and load_audio(path, 16000, channel=1)[0] == -0.25
    with pytest.raises(InputError, match=r"3 channel.*no channel 3"):
        load_audio(path, 16000, channel=3)


def test_streaming_takes_little_memory_and_has_no_seams(tmp_path):
    samples = np.random.default_rng(0).uniform(-0.5, 0.5, 6_000_000).astype(np.float32)
    soundfile.write(path := tmp_path / "a.wav", samples, 22050, "FLOAT")
    tracemalloc.start()
    sum(map(len, stream_audio(path, 16000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < samples.nbytes / 2
    np.testing.assert_allclose(load_audio(path, 16000), soxr.resample(samples, 22050, 16000), atol=1e-5)


def test_a_stream_ends_by_telling_its_length_at_the_files_own_rate(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(1001), 44100)
    stream = stream_audio(tmp_path / "a.wav", 16000)
    with pytest.raises(StopIteration) as end:
        while True:
            next(stream)
    assert end.value.value == 1001 / 44100


def test_bad_audio_is_refused_with_its_name_and_the_cause(tmp_path, examples):
    def wav(samples, rate):
        soundfile.write(buffer := io.BytesIO(), samples, rate, "FLOAT", format="WAV")
        return buffer.getvalue()

    cases = {
        "empty": b"",
        "not audio": b"Just some words, saved under the wrong name.",
        "damaged": (examples / "hello.flac").read_bytes()[:30000],
        "NaN": wav([0.0, np.nan], 16000),
        "sample rate is 1 Hz": wav([0.0], 1),
    }
    for cause, data in cases.items():
        (tmp_path / "a.wav").write_bytes(data)
        with pytest.raises(InputError, match=rf"a\.wav: .*{cause}"):
            load_audio(tmp_path / "a.wav", 16000)


def test_audio_past_the_limit_is_refused_before_any_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(backends, "MAX_HOURS", 1)
    soundfile.write(path := tmp_path / "a.flac", np.zeros(3_700_000, np.int16), 1000)
    with pytest.raises(InputError, match="over 1 hours"):
        next(stream_audio(path, 1000))


def test_damaged_files_give_samples_or_a_message_and_leave_no_file_open(tmp_path, recwarn):
    rng, psutil = np.random.default_rng(0), pytest.importorskip("psutil")
    before = psutil.Process().num_fds()
    for format in ["WAV", "FLAC", "OGG", "MP3", "NIST"]:
        soundfile.write(buffer := io.BytesIO(), sweep(8000, 0.5), 8000, format=format)
        for _ in range(20):
            data = np.frombuffer(buffer.getvalue(), np.uint8)[: rng.integers(50, 9000)].copy()
            data[rng.integers(0, 50, 2)] = rng.integers(0, 256, 2)
            data.tofile(tmp_path / "a")
            try:
                assert np.isfinite(load_audio(tmp_path / "a", 16000)).all()
            except InputError as refusal:
                assert str(tmp_path / "a") in str(refusal)
    assert psutil.Process().num_fds() <= before


def test_arrays_of_any_type_and_layout_convert_alike():
    torch, samples = pytest.importorskip("torch"), sweep(44100)
    stereo = np.stack([samples, samples])
    integers = (samples * 32768).astype(np.int16)
    arrays = [stereo, stereo.T.astype(float), integers, integers.tolist(), integers.astype(np.int32) << 16]
    for array in [
        *arrays,
        (samples * 128 + 128.5).astype(np.uint8),
        torch.tensor(stereo, requires_grad=True).bfloat16(),
    ]:
        converted = convert_audio(array, 44100, 16000)
        assert converted.dtype == np.float32 and converted.shape == (48000,)
        assert error(converted, sweep(16000)) < 0.005


def test_plain_audio_loads_nothing_heavy(examples):
    script = f"""
import sys
from phonograph.dataio import *
from phonograph.encoder import *
load_audio({str(examples / "hello.flac")!r}, 16000)
print(sorted({{"torch", "numba", "av"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
