"""Whisper's weights from Hugging Face's format to CTranslate2's.

CTranslate2's own converter builds the network in torch first. Filling its specification from the stored arrays gives
the same file, and spares users of the default model a download of torch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray

from phonograph.errors import InputError, PhonographError, needs_extra
from phonograph.files import atomic_folder
from phonograph.transcribe.model_files import TOKENIZER, read_settings
from phonograph.transcribe.vocabulary import load_tokenizer

TIMESTAMP_SECONDS = 0.02

Weights = dict[str, NDArray[np.floating]]


def convert(source: Path, weight_files: Sequence[Path], target: Path) -> None:
    """Write the model of the folder `source` to `target` atomically, with its dense layers in 8-bit integers."""
    tokenizer = load_tokenizer(source)
    settings = read_settings(source / "config.json") | read_settings(source / "generation_config.json")
    try:
        spec = _specify(settings, {name: array for file in weight_files for name, array in _read(file).items()})
        _describe(spec, settings, tokenizer.get_vocab())
        spec.validate()
    except (PhonographError, MemoryError):
        raise
    except Exception as error:  # The readers of weights have no common error but this.
        raise InputError.at(source, f"this Whisper model is damaged or incomplete ({error!r}).") from error
    spec.optimize("int8")
    with atomic_folder(target) as scratch:
        spec.save(str(scratch))
        tokenizer.save(str(scratch / TOKENIZER))


def _read(file: Path) -> Weights:
    if file.suffix == ".safetensors":
        from safetensors import safe_open

        with safe_open(file, "numpy") as stored:
            names = stored.keys()
            if all(stored.get_slice(name).get_dtype() != "BF16" for name in names):
                return {name: stored.get_tensor(name) for name in names}
    with needs_extra("hub", f"Unlike most, the Whisper model in {file}"):
        import torch
        from safetensors.torch import load_file
    tensors = load_file(file) if file.suffix == ".safetensors" else torch.load(file, "cpu", weights_only=True)
    return {name: tensor.float().numpy() for name, tensor in tensors.items()}


def _specify(settings: dict[str, Any], weights: Weights) -> Any:
    spec = WhisperSpec(
        *(settings[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    )
    encoder, decoder = spec.encoder, spec.decoder
    _set_dense(encoder.conv1, weights, "model.encoder.conv1")
    _set_dense(encoder.conv2, weights, "model.encoder.conv2")
    for half, prefix in (encoder, "model.encoder"), (decoder, "model.decoder"):
        half.position_encodings.encodings = weights[f"{prefix}.embed_positions.weight"]
        _set_norm(half.layer_norm, weights, f"{prefix}.layer_norm")
        for number, layer in enumerate(half.layer):
            name = f"{prefix}.layers.{number}"
            _set_attention(layer.self_attention, weights, f"{name}.self_attn", ["q k v", "out"])
            if half is decoder:
                _set_attention(layer.attention, weights, f"{name}.encoder_attn", ["q", "k v", "out"])
            _set_dense(layer.ffn.linear_0, weights, f"{name}.fc1")
            _set_dense(layer.ffn.linear_1, weights, f"{name}.fc2")
            _set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
    decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    decoder.projection.weight = weights.get("proj_out.weight", decoder.embeddings.weight)
    return spec


def _set_attention(spec: Any, weights: Weights, name: str, groups: list[str]) -> None:
    """CTranslate2 runs each group of projections as one layer."""
    for dense, group in zip(spec.linear, groups, strict=True):
        _set_dense(dense, weights, *(f"{name}.{projection}_proj" for projection in group.split()))
    _set_norm(spec.layer_norm, weights, f"{name}_layer_norm")


def _set_dense(spec: Any, weights: Weights, *names: str) -> None:
    """Stack the layers of these names. That of the keys has no bias."""
    matrices = [weights.pop(f"{name}.weight") for name in names]
    no_bias = np.zeros(len(matrices[0]), matrices[0].dtype)
    spec.weight = np.concatenate(matrices)
    spec.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _describe(spec: Any, settings: dict[str, Any], ids: dict[str, int]) -> None:
    """Give the specification its tokens, and the settings that decoding reads."""
    tokens = sorted(ids, key=ids.__getitem__)[: settings["vocab_size"]]
    timestamps = [f"<|{step * TIMESTAMP_SECONDS:.2f}|>" for step in range(settings["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    layers, heads = settings["decoder_layers"], settings["decoder_attention_heads"]
    upper_heads = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = settings.get("alignment_heads") or upper_heads
    spec.config.suppress_ids = settings.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = settings.get("begin_suppress_tokens") or []
    spec.config.lang_ids = list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"]))
