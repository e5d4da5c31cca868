"""The network that proposes each letter's phones: its definition, its training and its export."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from phonograph.g2p.guesser.ngrams import FIRST_PAIR
from phonograph.runtime.onnx_export import trace
from phonograph.runtime.tensors import has_fast_bfloat16
from phonograph.train.g2p.letter_alignment import Pair

_PROPOSALS = 6
_PEAK_RATE = 0.008
_FEWEST_STEPS = 100  # Taken even past the deadline, since a network with fewer proposes nonsense.
_TOY_LEXICON_LETTERS = 2000
_MOST_LETTERS_SEEN = 15_000_000

# A word's letter ids, and the label id of each letter.
Example = tuple[list[int], list[int]]


class EpochSchedule(NamedTuple):
    """Training ends after `epochs`, or sooner on a large lexicon, or when `time.monotonic()` reaches `deadline`."""

    epochs: int
    deadline: float
    seed: int
    progress: Callable[[float], object]


class LetterNetwork(nn.Module):
    """Bidirectional LSTMs from letter ids (letters x words) to logits (letters x words x labels)."""

    def __init__(self, letters: int, labels: int, *, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(letters, 48)
        self.lower = nn.LSTM(48, width, bidirectional=True)
        self.upper = nn.LSTM(2 * width, width, bidirectional=True)
        self.lower_norm, self.upper_norm = nn.LayerNorm(2 * width), nn.LayerNorm(2 * width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(2 * width, labels)

    def forward(self, letters: Tensor) -> Tensor:
        hidden = self.dropout(self.lower(self.embedding(letters))[0])
        hidden = hidden + self.dropout(self.upper(self.lower_norm(hidden))[0])
        return self.output(self.upper_norm(hidden))


def write_network(words: list[list[Pair]], pairs: list[Pair], path: Path, schedule: EpochSchedule) -> None:
    """Train on `words`, and write the ONNX file that `Guesser` runs. It proposes only `pairs`, by their places."""
    letters = {letter: index for index, letter in enumerate(sorted({letter for letter, _ in pairs}))}
    labels = {label: index for index, label in enumerate(sorted({label for _, label in pairs}))}
    examples = [([letters[letter] for letter, _ in word], [labels[label] for _, label in word]) for word in words]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(schedule.seed)
        network = _train(examples, len(letters), len(labels), schedule)
    proposer = _Proposer(network, [(letters[letter], labels[label]) for letter, label in pairs])
    path.write_bytes(to_onnx(proposer, {"letters": torch.zeros(1, 2, dtype=torch.int64)}, ["scores", "pairs"]))


def _train(examples: Sequence[Example], letters: int, labels: int, schedule: EpochSchedule) -> LetterNetwork:
    size = sum(len(word) for word, _ in examples)
    planned = min(schedule.epochs * size, _MOST_LETTERS_SEEN)
    batch_letters = int(np.clip(size / 128, 256, 2048))
    # A network that sees each word many times needs more dropout.
    dropout = 0.1 if planned < 30 * size else 0.3
    network = LetterNetwork(letters, labels, width=128 if size > _TOY_LEXICON_LETTERS else 24, dropout=dropout)
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    started, seen = time.monotonic(), 0
    for step, batch in enumerate(_batches(examples, batch_letters)):
        time_used = (time.monotonic() - started) / max(schedule.deadline - started, 1e-3)
        done = min(max(seen / planned, time_used), step / _FEWEST_STEPS)
        if done >= 1:
            break
        # A length that few words have gives small batches, whose noisy steps must be short.
        fullness = math.sqrt(batch[0].numel() / 2048)
        optimizer.param_groups[0]["lr"] = _PEAK_RATE * min(0.01 + 30 * done, 1 - done) * fullness
        _step(network, optimizer, *batch, batch_letters)
        seen += batch[0].numel()
        schedule.progress(done)
    return network.eval()


def _batches(examples: Sequence[Example], batch_letters: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield letters and labels without end. A batch's words have one length, so nothing is padded."""
    by_length = defaultdict(list)
    for example in examples:
        by_length[len(example[0])].append(example)
    groups = [torch.from_numpy(np.array(group)) for group in by_length.values()]
    while True:
        shuffled = [group[torch.randperm(len(group))] for group in groups]
        epoch = [batch for group in shuffled for batch in group.split(max(batch_letters // group.shape[2], 1))]
        for index in torch.randperm(len(epoch)).tolist():
            yield epoch[index][:, 0].T, epoch[index][:, 1].T


def _step(network: LetterNetwork, optimizer: torch.optim.Optimizer, letters: Tensor, labels: Tensor, size: int) -> None:
    with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16()):
        logits = network(letters)
    loss = nn.functional.cross_entropy(logits.float().flatten(0, 1), labels.flatten(), reduction="sum") / size
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimizer.step()


class _Proposer(nn.Module):
    """From letter ids (words x letters) to the log probabilities and ids of each letter's likeliest pairs."""

    pairs: Tensor
    labels: Tensor
    padding: Tensor

    def __init__(self, network: LetterNetwork, pairs: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.network = network
        by_letter: list[list[int]] = [[] for _ in range(network.embedding.num_embeddings)]
        for pair, (letter, _) in enumerate(pairs):
            by_letter[letter].append(pair)
        table = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in by_letter], True, padding_value=-1)
        self.register_buffer("pairs", table + FIRST_PAIR)
        self.register_buffer("labels", torch.tensor(pairs)[table, 1])
        self.register_buffer("padding", (table < 0) * -1e4)

    def forward(self, letters: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(letters.T).transpose(0, 1).gather(2, self.labels[letters]) + self.padding[letters]
        scores, places = logits.log_softmax(2).topk(min(_PROPOSALS, self.pairs.shape[1]))
        return scores, self.pairs[letters].gather(2, places)


def to_onnx(network: torch.nn.Module, example: Mapping[str, torch.Tensor], outputs: list[str]) -> bytes:
    """Return a network whose inputs, named as in `example`, and outputs are tables of any height and width."""
    free_axes = {name: {0: "rows", 1: f"{name}_columns"} for name in [*example, *outputs]}
    return _halve_weights(trace(network, example, outputs, free_axes)).SerializeToString()


def _halve_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store float16 and compute in float32. Dynamic int8 would make a word's phones depend on its batch."""
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name, half = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    return model
