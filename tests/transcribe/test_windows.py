import numpy as np
import pytest

from phonograph.transcribe.windows import FRAME_SAMPLES, FRAME_SECONDS, find_speech, in_frames, pack


def detect_sound(samples):
    return (samples.reshape(-1, FRAME_SAMPLES).std(axis=1) > 0.02).astype(np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_every_frame_of_speech_is_in_one_window_and_cuts_fall_in_pauses(seed):
    random = np.random.default_rng(seed)
    lengths = np.stack([random.integers(20, 200, 60), random.choice([8, 15, 40, 900], 60)], axis=1).ravel()
    is_speech = np.resize([True, False], len(lengths)).repeat(lengths)
    frames = (random.normal(0, 0.1, (len(is_speech), FRAME_SAMPLES)) * is_speech[:, None]).astype(np.float32)
    blocks = np.split(frames.ravel(), np.sort(random.integers(0, frames.size, 40)))
    windows = list(pack(find_speech(in_frames(blocks), detect_sound)))
    places = np.concatenate([window.places for window in windows])
    assert (np.diff(places) > 0).all() and np.isin(np.flatnonzero(is_speech), places).all()
    assert np.array_equal(np.concatenate([window.frames for window in windows]), frames[places])
    assert len(places) < 1.3 * is_speech.sum()
    assert all(20 <= window.duration <= 30 and not is_speech[window.places[-1]] for window in windows[:-1])


def test_speech_without_any_pause_is_cut_too():
    samples = np.random.default_rng(0).normal(0, 0.1, 3000 * FRAME_SAMPLES).astype(np.float32)
    durations = [window.duration for window in pack(find_speech(in_frames([samples]), detect_sound))]
    assert max(durations) <= 30 and sum(durations) == pytest.approx(3000 * FRAME_SECONDS)
