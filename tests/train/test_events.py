from dataclasses import replace

import numpy as np
import pytest
import soundfile

from phonograph import Aligner
from phonograph.dataio import load_audio
from phonograph.emissions import EVENT_UNITS
from phonograph.models import load_model
from phonograph.models.native.features import Filterbank, long_runs
from phonograph.models.native.model import TrainedModel
from phonograph.models.units import Units
from phonograph.train import Config
from phonograph.train.data.augment import Augmenter
from phonograph.train.data.clips import Clip
from phonograph.train.data.events import Splicer, event_words
from phonograph.train.data.sounds import Sounds, write_sounds
from phonograph.train.data.word_graphs import WordGraphs
from phonograph.train.data.word_table import WordTable
from phonograph.train.new_units import copy_with_units


@pytest.fixture(scope="module")
def power(examples):
    return Filterbank()(load_audio(examples / "hello.flac", 16_000))


@pytest.fixture(scope="module")
def model(power, tmp_path_factory):
    """The English model, with its units in another order and with those of sounds."""
    base, folder = load_model("english"), tmp_path_factory.mktemp("model")
    origins = {"<sil>": "<sil>"} | dict.fromkeys(EVENT_UNITS.values(), "<sil>")
    origins |= {unit: unit for unit in reversed(base.topology.ids)}
    copy_with_units(base.folder, base.description, origins, [power], folder)
    return TrainedModel(folder, "copy")


def test_a_copy_with_its_units_in_another_order_aligns_as_the_original(model, examples):
    copied, own = (Aligner(each).align(examples / "hello.flac", examples / "hello.txt") for each in (model, "english"))
    np.testing.assert_allclose([word.end for word in copied.words], [word.end for word in own.words], atol=0.021)


def test_notes_and_written_hesitations_train_their_units(model):
    table = WordTable(event_words(model.topology))
    numbers = table.number("[laughs] um [crosstalk] <spoken_noise> no [NOISE]", Units.of(model), 100)
    laughter, um, no, noise = ([units for units, _ in [*table.numbers][number]] for number in numbers)
    assert (laughter, no, noise) == ([("<laughter>",)], [("N", "OW")], [("<noise>",)])
    assert {("AH", "M"), ("<hesitation>", "M")} <= set(um)


def test_spliced_sounds_lie_between_the_words_where_the_text_says(model, power, examples):
    table, events = WordTable({}), event_words(model.topology)
    words = table.number((examples / "hello.txt").read_text(), Units.of(model), 100)
    numbers = {kind: number for number, kind in enumerate(events, len(table.numbers))}
    graphs = WordGraphs(model.topology, [*table.numbers, *events.values()], [words])
    starts = graphs.align(words, model.score_all(power)).word_starts
    splice, seen = Splicer(model, graphs, numbers, lambda frames, rng: power[:1].repeat(frames, 0) + 1), set()
    for seed in range(20):
        example, *more = splice(Clip("hello", words, power), np.random.default_rng(seed))
        if more:  # It was cut up.
            assert all(set(each.words) < set(words) and len(each.pins) == len(each.power) for each in more)
            continue
        assert [word for word in example.words if word in words] == words and np.isfinite(example.power).all()
        places = iter(np.flatnonzero((example.power == power[start]).all(axis=1))[0] for start in starts)
        is_event = np.isin(example.pins, [model.topology.ids[unit] for unit in EVENT_UNITS.values()])
        pinned = (start for start, _ in long_runs(is_event, 1))
        order = [next(places if word in words else pinned) for word in example.words]
        assert order == sorted(order)
        seen |= set(example.pins.tolist())
    assert {model.topology.ids[unit] for unit in ("<hesitation>", "<laughter>", "<noise>", "M")} <= seen


def test_a_recorded_room_echoes_as_convolving_the_samples_does(tmp_path):
    rng = np.random.default_rng(0)
    response = np.concatenate([np.zeros(500), [1], rng.normal(0, 0.03, 8000) * np.exp(-np.arange(8000) / 1500)])
    (tmp_path / "given").mkdir()
    soundfile.write(tmp_path / "given/room.wav", response, 16_000, "FLOAT")
    write_sounds(tmp_path, tmp_path / "given", None, Filterbank())
    room = Sounds.open(tmp_path, 40).rooms[0].power
    burst = np.pad(rng.normal(0, 1, 16_000), (0, 8000))
    real = Filterbank()(np.convolve(burst, response[500:])[: len(burst)].astype(np.float32)).sum(axis=1)
    simulated = sum(
        np.convolve(*bands)[: len(real)] for bands in zip(Filterbank()(burst.astype(np.float32)).T, room.T, strict=True)
    )
    decays = [10 * np.log10(each[105:125].mean() / each[60:95].mean()) for each in (real, simulated)]
    assert decays[1] == pytest.approx(decays[0], abs=2)


def test_recorded_noises_are_heard(power, tmp_path):
    (tmp_path / "given").mkdir()
    soundfile.write(tmp_path / "given/whistle.wav", 0.5 * np.sin(np.arange(16_000)), 16_000)
    write_sounds(tmp_path, None, tmp_path / "given", Filterbank())
    augment = Augmenter(Filterbank(), replace(Config(), augment=1), lambda rng: power, Sounds.open(tmp_path, 40))
    spectra = [augment.noise(50, np.random.default_rng(seed)).sum(axis=0) for seed in range(20)]
    assert sum(spectrum.max() > 0.4 * spectrum.sum() for spectrum in spectra) >= 10
