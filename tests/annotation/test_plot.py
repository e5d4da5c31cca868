import matplotlib
import numpy as np
import pytest

from phonograph.errors import InputError

matplotlib.use("agg")


def tone(*, start, end):
    return np.sin(2 * np.pi * 2000 * np.arange(round(start * 16000), round(end * 16000)) / 16000).astype(np.float32)


def test_the_plot_shows_the_sound_above_the_words_as_written(speak):
    figure = speak(r"$5^^\x$ each way", sound=tone).plot(0.5, 1.5)
    figure.canvas.draw()
    spectrogram, words, phones = figure.axes
    levels = spectrogram.images[0].get_array()
    assert levels.mean(axis=1).argmax() / (len(levels) - 1) * 8000 == pytest.approx(2000, abs=50)
    assert [text.get_text() for text in words.texts] == [r"$5^^\x$", "each"]
    assert (len(phones.texts), phones.get_xlim()) == (4, (0.5, 1.5))


def test_a_stretch_outside_the_recording_is_refused(speak):
    with pytest.raises(InputError, match="Cannot plot from 60"):
        speak("a").plot(60)
