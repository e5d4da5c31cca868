import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from phonograph import Aligner
from phonograph.dataio import load_audio
from phonograph.emissions import Topology
from phonograph.errors import InputError
from phonograph.models import load_model, load_pronouncer
from phonograph.models.native.features import Filterbank, is_steady, network_input, normalise
from phonograph.train.export import build_network


@pytest.fixture(scope="module")
def model():
    return load_model("english")


@pytest.fixture(scope="module")
def speech(examples):
    return load_audio(examples / "hello.flac", 16_000)


def scores_of(model, blocks):
    return np.concatenate([emissions.scores for emissions in model.stream(blocks)])


@pytest.mark.parametrize("length", [1, 159, 160, 161, 1000])
def test_there_is_a_frame_for_each_step_begun(length):
    assert len(Filterbank()(np.ones(length, np.float32))) == -(-length // 160)


def test_frames_are_centred_on_their_step():
    samples = np.zeros(1600, np.float32)
    samples[800:960] = np.hanning(160) * np.cos(np.arange(160) - 79.5)
    energy = Filterbank()(samples).sum(axis=1)
    assert energy.argmax() == 5 and energy[4] == pytest.approx(energy[6], rel=1e-3)


def test_gain_offset_and_long_silence_do_not_shift_the_features(speech):
    plain = normalise(Filterbank()(speech))
    changed = normalise(Filterbank()(np.pad(speech, (0, 1_600_000)) * 0.01 + 0.001))
    np.testing.assert_allclose(changed[1 : len(plain)], plain[1:], atol=0.01)


def test_the_size_of_the_blocks_changes_nothing(model, speech):
    samples = np.tile(speech, 14)
    whole = scores_of(model, [samples])
    assert len(whole) == -(-len(samples) // 160)
    assert np.abs(scores_of(model, np.array_split(samples, 333)) - whole).mean() < 0.02


def test_the_onnx_graph_agrees_with_the_weights(model, speech):
    context, power = model.description.shape.context, Filterbank()(speech)
    with torch.no_grad():
        exact = build_network(model.description, model.folder).eval()(
            torch.from_numpy(network_input(power, context, 4))
        )
    exact = exact[context : context + len(power)].numpy()
    assert np.abs(scores_of(model, [speech]) - exact).mean() < 0.1 * exact.std()


def test_the_built_in_model_is_small(model):
    assert sum(path.stat().st_size for path in model.folder.iterdir()) < 6e6


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", lambda text: json.dumps(json.loads(text) | {"version": 99}).encode(), "version is 99"),
        ("model.json", lambda text: text[:100], "does not describe a model"),
        ("model.json", lambda text: text.replace(b"[3, 3, 0.0]", b"[3, 9, 0.0]"), "does not describe a model"),
        ("model.json", lambda text: text.replace(b'"pause": "<sil>"', b'"pause": "x"'), "does not describe a model"),
        ("network.onnx", lambda content: content[:1000], "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(model, tmp_path, name, change, message):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_model(folder)


def test_noise_alone_is_steady_and_speech_as_faint_as_the_noise_is_not(speech):
    noise = np.random.default_rng(0).normal(0, speech.std(), 30 * 16_000).astype(np.float32)
    rumble = np.convolve(noise, np.ones(30, np.float32), "same")
    assert is_steady(Filterbank()(noise)) and is_steady(Filterbank()(rumble))
    assert not is_steady(Filterbank()(noise + np.pad(speech, (0, len(noise) - len(speech)))))


def test_a_model_of_other_phones_than_english_ones_needs_a_lexicon():
    model = SimpleNamespace(name="ipa", spells=False, topology=Topology.ctc(["-", "ð", "ə"]))
    with pytest.raises(InputError, match="needs a lexicon"):
        load_pronouncer(model)
    assert load_pronouncer(model, {"the": "ð ə"}).pronounce("the")[0].phones == ("ð", "ə")


def test_a_stored_model_of_the_second_format_keeps_its_language_settings_and_sounds(examples):
    aligner = Aligner(Path(__file__).parents[1] / "fixtures/model-2")
    alignment = aligner.align(examples / "hello.flac", examples / "hello.txt")
    assert not alignment.missing and alignment.language == "en"
    assert aligner.settings.beam == 55 and "<hesitation>" in aligner.model.topology.ids
