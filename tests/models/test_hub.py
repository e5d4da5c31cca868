import json
import os
import pickle
import shutil
import string

import numpy as np
import onnx
import pytest
import tokenizers
import torch
import transformers

from phonograph.errors import InputError
from phonograph.models.hub import HubModel, load_hub_model
from phonograph.models.hub.download import Card, identify, locate
from phonograph.models.hub.onnx import OnnxNetwork
from phonograph.models.units import Units

RATE = 16_000
LETTERS = ["[UNK]", "|", *string.ascii_lowercase, "[PAD]"]
SMALL = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 128}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONOGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    (folder / "vocab.json").write_text(json.dumps({token: column for column, token in enumerate(LETTERS)}))
    transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"), unk_token="[UNK]", pad_token="[PAD]").save_pretrained(
        folder
    )
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.Wav2Vec2Config(vocab_size=len(LETTERS), pad_token_id=28, conv_dim=[16] * 7, **SMALL)
    transformers.Wav2Vec2ForCTC(config).save_pretrained(folder)
    return folder


def bursts(seconds, seed=0):
    """Noise that is on for 1.5 s and off for 0.5 s."""
    times = np.arange(round(seconds * RATE)) / RATE
    return (np.random.default_rng(seed).normal(0, 0.1, len(times)) * (times % 2 < 1.5)).astype(np.float32)


def scores_of(model, audio, blocks=1):
    return np.concatenate([emissions.scores for emissions in model.stream(np.array_split(audio, blocks))])


def test_the_export_scores_as_transformers_does_and_is_made_once(folder, cache):
    audio = bursts(3.3)
    features = transformers.AutoFeatureExtractor.from_pretrained(folder)(audio, sampling_rate=RATE, return_tensors="pt")
    expected = transformers.AutoModelForCTC.from_pretrained(folder)(**features).logits[0].log_softmax(-1).detach()
    model = load_hub_model(folder)
    assert isinstance(model._network, OnnxNetwork)
    assert (model.step, model.topology.blank, model.topology.pause) == (0.02, 28, "|")
    assert scores_of(model, audio)[:-1] == pytest.approx(expected.numpy(), abs=0.02)
    assert scores_of(load_hub_model(folder, exact=True), audio)[:-1] == pytest.approx(expected.numpy(), abs=1e-4)
    (stored,) = cache.glob("models/*/model.onnx")
    made = stored.stat().st_mtime_ns
    assert np.array_equal(scores_of(load_hub_model(folder), audio), scores_of(model, audio))
    assert stored.stat().st_mtime_ns == made
    stored.write_bytes(b"damaged")
    assert np.array_equal(scores_of(load_hub_model(folder), audio), scores_of(model, audio))


def test_a_model_of_filterbanks_and_word_pieces_runs_and_spells_as_its_tokenizer_does(tmp_path):
    pieces = ["<pad>", "<unk>", "▁", "a", "b", "ab", "▁a", "▁ab", "bb", "▁abb"]
    backend = tokenizers.Tokenizer(
        tokenizers.models.BPE({p: i for i, p in enumerate(pieces)}, [("b", "b"), ("▁", "a")])
    )
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>").save_pretrained(tmp_path)
    transformers.SeamlessM4TFeatureExtractor().save_pretrained(tmp_path)
    config = transformers.Wav2Vec2BertConfig(vocab_size=len(pieces), add_adapter=True, **SMALL)
    transformers.Wav2Vec2BertForCTC(config).save_pretrained(tmp_path)
    model = load_hub_model(tmp_path)
    assert model.step == 0.04
    assert scores_of(model, bursts(2)).shape == (50, len(pieces))
    assert model.spell("Ább,") == ("▁a", "bb")


def test_phones_under_the_ordinary_tokenizer_are_not_taken_for_letters(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "phones")
    phones = ["[UNK]", "|", *"hlbdfkmnpstvwzjiuəɪʊɛæɹʃŋ", "oʊ", "[PAD]"]
    (tmp_path / "phones/vocab.json").write_text(json.dumps({phone: column for column, phone in enumerate(phones)}))
    (word,) = Units.of(load_hub_model(tmp_path / "phones", exact=True), language="en").read("Hello")
    assert word.variants[0].units == ("h", "ə", "l", "oʊ")


def test_a_revision_can_be_pinned(folder, monkeypatch):
    asked = []
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda *name, revision, **_: asked.append((*name, revision)) or folder
    )
    assert locate("owner/name@v1.0") == folder and asked == [("owner/name", "v1.0")]


def test_large_weights_are_known_without_reading_them_all(tmp_path, monkeypatch):
    with (weights := tmp_path / "model.safetensors").open("wb") as file:
        file.truncate(1 << 25)
    monkeypatch.delattr("hashlib.file_digest")
    before = identify([weights])
    os.utime(weights, ns=(0, 0))
    assert identify([weights]) != before


def test_the_rounded_weights_cannot_overflow_on_processors_without_vnni(folder, cache):
    load_hub_model(folder)
    tensors = map(onnx.numpy_helper.to_array, onnx.load(next(cache.glob("models/*/model.onnx"))).graph.initializer)
    matrices = [tensor.astype(int) for tensor in tensors if tensor.dtype == np.int8]
    assert 255 * max(np.abs(matrix[0::2] + matrix[1::2]).max() for matrix in matrices) <= np.iinfo(np.int16).max


@pytest.mark.filterwarnings("error:.*could not be exported")
def test_a_network_that_uses_a_matrix_twice_is_exported(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    transformers.SEWDForCTC(transformers.SEWDConfig(vocab_size=29, conv_dim=[16] * 13, **SMALL)).save_pretrained(copy)
    export, original = (scores_of(load_hub_model(copy, exact=exact), bursts(1))[:-1] for exact in (False, True))
    assert export == pytest.approx(original, abs=0.02)


def test_the_blank_is_found_where_the_configuration_and_the_tokenizer_disagree(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    network = transformers.AutoModelForCTC.from_pretrained(folder, pad_token_id=1)
    network.lm_head.bias.data[28] = 9
    network.save_pretrained(copy)
    assert load_hub_model(copy, exact=True).topology.blank == 28


@pytest.mark.parametrize("name", ["englsh", "./no/model", "/no/model"])
def test_a_mistyped_name_or_folder_is_not_looked_for_online(name):
    with pytest.raises(InputError, match='is not "english", a folder'):
        load_hub_model(name)


def test_a_models_own_code_is_never_run(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCTC": "own.Model"}}
    (copy / "config.json").write_text(json.dumps(config))
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="without running its code"):
        load_hub_model(copy)
    assert not (tmp_path / "ran").exists()


def test_pickled_weights_cannot_run_code(folder, tmp_path):
    class Toucher:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors"))
    (copy / "pytorch_model.bin").write_bytes(pickle.dumps(Toucher(), protocol=2))
    with pytest.raises(InputError):
        load_hub_model(copy)
    assert not (tmp_path / "ran").exists()


def test_a_model_that_was_never_trained_for_ctc_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    transformers.Wav2Vec2Model.from_pretrained(folder).save_pretrained(copy)
    with pytest.raises(InputError, match="no weights for lm_head"):
        load_hub_model(copy)
    with pytest.raises(InputError, match=r"config\.json"):
        load_hub_model(tmp_path)


class TestWindows:
    @pytest.fixture
    def lengths(self):
        return []

    @pytest.fixture
    def model(self, lengths):
        def first_sample_of_each_frame(samples):
            lengths.append(len(samples) / RATE)
            return np.pad(samples[: len(samples) - 399 : 320, None], [(0, 0), (1, 0)])

        return HubModel("test", first_sample_of_each_frame, Card(["<pad>", "a"], 0, RATE, 320, False, True, None))

    def test_they_join_without_gap_or_overlap_however_the_audio_comes(self, model, lengths):
        audio = bursts(100.01)
        scores = scores_of(model, audio)
        assert (scores[:, 1] - scores[:, 0])[:-1] == pytest.approx(audio[::320][:4_999], abs=1e-5)
        assert len(scores) == 5_000 and max(lengths) <= 30
        assert np.array_equal(scores_of(model, audio, blocks=777), scores)

    def test_those_of_a_long_recording_are_short_enough_to_hold_one_voice(self, model, lengths):
        scores_of(model, bursts(29))
        scores_of(model, bursts(41))
        assert lengths[0] == 29 and max(lengths[1:]) <= 15

    def test_a_moment_of_sound_is_padded_to_fill_the_convolutions(self, model, lengths):
        assert len(scores_of(model, bursts(0.06))) == 3 and lengths == [0.25]

    def test_they_meet_in_pauses(self, model):
        cuts = np.cumsum([len(emissions.scores) * model.step for emissions in model.stream([bursts(100)])])[:-1]
        assert len(cuts) > 3 and (cuts % 2 > 1.6).all()

    @pytest.mark.parametrize(
        "audio",
        [np.zeros(0), bursts(0.02), np.zeros(150 * RATE), np.random.default_rng(0).normal(0, 0.01, 40 * RATE)],
        ids=["empty", "short", "zeros", "hiss"],
    )
    def test_what_holds_no_speech_is_blank_without_running_the_network(self, model, lengths, audio):
        scores = scores_of(model, audio.astype(np.float32))
        assert len(scores) == len(audio) // 320 and not lengths
        assert np.isfinite(scores).all() and (scores.argmax(axis=1) == 0).all()

    def test_faint_sound_under_a_loud_hum_is_heard(self, model, lengths):
        scores_of(model, bursts(5) / 5 + np.sin(np.arange(5 * RATE, dtype=np.float32) * 2 * np.pi * 50 / RATE) / 2)
        assert lengths == [5]
