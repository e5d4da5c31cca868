import av
import numpy as np
import pytest
import soundfile

from phonograph.audio import convert_audio, copy_to_flac, load_audio, praat_mismatch
from phonograph.audio.sound import Sound
from phonograph.errors import InputError

RATE = 16_000


@pytest.fixture(scope="module")
def speech(examples):
    return load_audio(examples / "hello.flac", RATE)


def chords(length, seed):
    clock, rng = np.arange(RATE // 2) / RATE, np.random.default_rng(seed)
    notes = [np.sin(2 * np.pi * np.outer(clock, rng.uniform(200, 1500, 3))).sum(1) * np.exp(-clock) for _ in range(12)]
    return 0.2 * np.resize(np.concatenate(notes), length)


def time_code(length):
    bits = np.random.default_rng(0).integers(0, 2, length // 8 + 1)
    flips = np.stack([np.ones_like(bits), bits], axis=1).ravel()
    return 0.8 * (-1.0) ** flips.cumsum().repeat(4)[:length]


def likeness(mixed, speech):
    return abs(np.corrcoef(mixed, speech)[0, 1])


def write_tracks(path, tracks, *, codec="pcm_s16le", format="matroska", delay=0.0, options=None):
    """With a delay, a picture starts the file's clock."""
    with av.open(str(path), "w", format, options) as out:
        pictures = out.add_stream("mpeg4", 5, width=16, height=16) if delay else None
        streams = [out.add_stream(codec, RATE, layout="mono") for _ in tracks]
        if pictures:
            out.mux([*pictures.encode(av.VideoFrame(16, 16, "yuv420p")), *pictures.encode(None)])
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32)[None], "fltp", "mono")
            frame.rate, frame.pts = RATE, round(delay * RATE)
            out.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def test_two_speakers_on_two_channels_are_averaged(speech):
    stereo = np.stack([np.r_[speech, 0 * speech], np.r_[0 * speech, 0.2 * speech[::-1]]], axis=1)
    np.testing.assert_array_equal(convert_audio(stereo, RATE, RATE), stereo.mean(axis=1))


@pytest.mark.parametrize("gain", [-1, -0.8, -1.3])
def test_channels_in_opposite_phase_do_not_cancel(speech, gain):
    mixed = convert_audio(np.stack([speech, gain * speech]), RATE, RATE)
    np.testing.assert_allclose(mixed, speech * (1 - gain) / 2, atol=1e-6)


@pytest.mark.parametrize("silence", [0, 45])
def test_a_time_code_does_not_bury_speech(speech, silence):
    quiet = np.r_[np.zeros(silence * RATE), 0.05 * speech]
    quiet += np.random.default_rng(0).normal(0, 1e-5, len(quiet))
    mixed = convert_audio(np.stack([time_code(len(quiet)), quiet]), RATE, RATE)
    assert likeness(mixed, quiet) > 0.99


def test_music_around_the_centre_channel_does_not_bury_it(speech):
    surround = np.stack([speech if channel == 2 else chords(len(speech), channel) for channel in range(6)])
    assert (
        likeness(surround.mean(axis=0), speech) < 0.5 and likeness(convert_audio(surround, RATE, RATE), speech) > 0.98
    )


def test_a_file_is_mixed_as_its_array_is(speech, tmp_path):
    long = np.tile(speech, 13)
    stereo = np.stack([chords(len(long), 0), long], axis=1).astype(np.float32)
    soundfile.write(tmp_path / "a.wav", stereo, RATE, "FLOAT")
    np.testing.assert_array_equal(load_audio(tmp_path / "a.wav", RATE), convert_audio(stereo, RATE, RATE))


def test_a_track_is_chosen_by_its_number(speech, tmp_path, examples):
    path = write_tracks(tmp_path / "a.mkv", [speech[::-1], speech])
    assert [track.number for track in Sound(path, None).tracks()] == [0, 1]
    np.testing.assert_allclose(load_audio(path, RATE, track=1), speech, atol=1e-4)
    for source, track in ((path, 2), (path, -1), (examples / "hello.flac", 1)):
        with pytest.raises(InputError, match=f"audio track.*no track {track}"):
            load_audio(source, RATE, track=track)


def test_sound_that_starts_very_late_keeps_its_time(speech, tmp_path):
    path = write_tracks(tmp_path / "a.mkv", [speech], delay=700)
    np.testing.assert_allclose(load_audio(path, RATE, start=700), speech, atol=1e-4)


@pytest.mark.parametrize("garbage", [bytes, np.random.default_rng(0).bytes])
@pytest.mark.parametrize(
    ("codec", "format", "options", "tolerance"),
    [("libmp3lame", "mp3", {"write_xing": "0"}, 0), ("libmp3lame", "mp3", {}, 0), ("aac", "adts", {}, 0.2)],
)
def test_a_damaged_stretch_is_named_and_later_sound_keeps_its_time(
    tmp_path, garbage, codec, format, options, tolerance
):
    sound = np.random.default_rng(0).normal(0, 0.1, 6 * RATE)
    whole = write_tracks(tmp_path / "a", [sound], codec=codec, format=format, options=options).read_bytes()
    third = len(whole) // 3
    with pytest.warns(UserWarning, match=r"damaged in one place, at (1\.[89]|2\.[012]) s"):
        found = load_audio(whole[:third] + garbage(third) + whole[2 * third :], RATE)
    assert abs(len(found) - len(load_audio(whole, RATE))) <= tolerance * RATE
    assert np.abs(found[round(2.5 * RATE) : round(3.5 * RATE)]).max() < 1e-3


@pytest.mark.parametrize(("codec", "format"), [("libmp3lame", "mp3"), ("aac", "ipod"), ("pcm_s24le", "wav")])
def test_the_copy_for_praat_has_the_samples_that_are_aligned(speech, tmp_path, codec, format):
    source = write_tracks(tmp_path / "a", [0.9 * speech], codec=codec, format=format)
    copy_to_flac(source, tmp_path / "copy.flac")
    tolerance = 0 if format == "wav" else 2**-16
    np.testing.assert_allclose(load_audio(tmp_path / "copy.flac", RATE), load_audio(source, RATE), 0, tolerance)
    assert (praat_mismatch(source) is None) == (format == "wav") and praat_mismatch(tmp_path / "copy.flac") is None


def test_a_copy_that_fails_leaves_no_file(examples, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        copy_to_flac((examples / "hello.flac").read_bytes()[:30000], tmp_path / "copy.flac")
    assert not list(tmp_path.iterdir())
