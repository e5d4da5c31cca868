"""Show what `SubsequenceLoss` is worth on the Wikipedia homographs.

python recipes/g2p/subsequence.py HOMOGRAPHS_DIR

A sentence-level G2P first learns the training sentences with each word's first dictionary pronunciation. Copies of it
are then fine-tuned on the true readings, for the same steps and on the same batches, with and without the loss.
A homograph counts as right if the model's own, greedy output has exactly its phones.
"""

import argparse
import copy
import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import torch
from homograph_data import Sentence, read_readings, read_sentences
from sentence_model import LETTER_SLOTS, SEPARATOR, SentenceG2p
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from phonograph.g2p import Pronouncer, folder
from phonograph.g2p.dictionary import Dictionary
from phonograph.g2p.variants import Phones
from phonograph.losses import SubsequenceExtractor, SubsequenceLoss, nll_loss
from phonograph.runtime.tensors import has_fast_bfloat16
from phonograph.text import bare

NEIGHBOURS = 4
BATCH = 48
PRETRAINING_EPOCHS, TUNING_EPOCHS = 5, 2
SUBSEQUENCE_WEIGHT = 1.0


class Excerpt(NamedTuple):
    """A homograph, which is `words[centre]`, and its neighbours."""

    words: list[str]
    phones: list[Phones]
    centre: int


class Batch(NamedTuple):
    letters: Tensor
    words: Tensor
    phones: Tensor
    lengths: Tensor
    starts: Tensor
    ends: Tensor


def cut_excerpt(sentence: Sentence, reading: Phones, pronouncer: Pronouncer) -> Excerpt:
    """The neighbours' phones are the built-in model's."""
    end = sentence.start + len(sentence.homograph)
    left = [word for word in pronouncer.pronounce(sentence.text[: sentence.start]) if word.phones][-NEIGHBOURS:]
    right = [word for word in pronouncer.pronounce(sentence.text[end:]) if word.phones][:NEIGHBOURS]
    words = [*(word.text for word in left), sentence.text[sentence.start : end], *(word.text for word in right)]
    return Excerpt(words, [*(word.phones for word in left), reading, *(word.phones for word in right)], len(left))


def without_context(excerpt: Excerpt, dictionary: Dictionary) -> Excerpt:
    words, phones, centre = excerpt
    listed = dictionary.find(words[centre].lower())
    return excerpt._replace(phones=[*phones[:centre], listed[0].phones, *phones[centre + 1 :]]) if listed else excerpt


class Encoder:
    def __init__(self, excerpts: list[Excerpt]) -> None:
        counts = Counter(bare(word).lower() for excerpt in excerpts for word in excerpt.words)
        common = [word for word, count in counts.items() if count > 2]
        self.words = {word: number for number, word in enumerate(common, 1)}
        self.phones: dict[str, int] = defaultdict(lambda: len(self.phones) + 1)

    def make_batches(self, excerpts: list[Excerpt]) -> list[Batch]:
        """Put sentences of like length together."""
        rows = sorted(map(self._encode, excerpts), key=lambda row: len(row.phones))
        groups = (zip(*rows[first : first + BATCH], strict=True) for first in range(0, len(rows), BATCH))
        return [Batch(*(_stack(list(column)) for column in columns)) for columns in groups]

    def _encode(self, excerpt: Excerpt) -> Batch:
        letters = [[*word.encode("ascii", "replace").ljust(LETTER_SLOTS)[:LETTER_SLOTS]] for word in excerpt.words]
        words = [self.words.get(bare(word).lower(), 0) for word in excerpt.words]
        phones = [number for word in excerpt.phones for number in (*(self.phones[p] for p in word), SEPARATOR)]
        start = sum(len(word) + 1 for word in excerpt.phones[: excerpt.centre])
        end = start + len(excerpt.phones[excerpt.centre])
        return Batch(*map(torch.tensor, (letters, words, phones, len(phones), start, end)))


def _stack(column: list[Tensor]) -> Tensor:
    return pad_sequence(column, batch_first=True) if column[0].ndim else torch.stack(column)


def counts_words_right(scores: Tensor, phones: Tensor, starts: Tensor) -> Tensor:
    """Tell in which sentences the separators before the homograph are right.

    The loss finds its word by counting them. This small model often misplaces one in a rare word, and the loss
    would then teach the homograph's phones to a neighbour.
    """
    is_before = torch.arange(phones.shape[1]) < starts[:, None]
    return ~(is_before & ((scores.argmax(2) == SEPARATOR) != (phones == SEPARATOR))).any(1)


def train(model: SentenceG2p, batches: list[Batch], epochs: int, rate: float, weight: float, seed: int) -> SentenceG2p:
    torch.manual_seed(seed)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=epochs * len(batches), pct_start=0.1)
    on_homograph = SubsequenceLoss(nll_loss, word_separator=SEPARATOR)
    for index in torch.cat([torch.randperm(len(batches)) for _ in range(epochs)]).tolist():
        letters, words, phones, lengths, starts, ends = batches[index]
        with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16()):
            scores = model(letters, words, phones)
        loss = nll_loss(scores, phones, lengths / phones.shape[1])
        if weight and (kept := counts_words_right(scores, phones, starts)).any():
            loss = loss + weight * on_homograph(phones[kept], lengths[kept], scores[kept], starts[kept], ends[kept])
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return model


def accuracy(model: SentenceG2p, batches: list[Batch]) -> float:
    extractor, is_right = SubsequenceExtractor(SEPARATOR), []
    for letters, words, phones, _, starts, _ in batches:
        written = model.transcribe(letters, words, phones.shape[1] + 20)
        found, wanted = (extractor.extract_hyps(phones, rows.tolist(), starts) for rows in (written, phones))
        is_right += [word == right for word, right in zip(found, wanted, strict=True)]
    return statistics.mean(is_right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homographs", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--hold-out", action="store_true", help="Score a fifth of the training sentences, for tuning.")
    arguments = parser.parse_args()
    learnt, scored = (read_sentences(*sorted(arguments.homographs.glob(f"{name}/*.tsv"))) for name in ("train", "eval"))
    if arguments.hold_out:
        learnt, scored = ([sentence for sentence in learnt if sentence.is_held_out == held] for held in (False, True))
    readings, pronouncer = read_readings(arguments.homographs / "wordids.tsv"), Pronouncer()
    training, test = (
        [cut_excerpt(sentence, readings[sentence.homograph][sentence.wordid], pronouncer) for sentence in sentences]
        for sentences in (learnt, scored)
    )
    encoder, dictionary = Encoder(training), Dictionary.load(folder.BUILT_IN["english"] / folder.DICTIONARY)
    plain = encoder.make_batches([without_context(excerpt, dictionary) for excerpt in training])
    tuning, testing = encoder.make_batches(training), encoder.make_batches(test)
    torch.manual_seed(0)
    model = train(SentenceG2p(len(encoder.words) + 1, len(encoder.phones) + 1), plain, PRETRAINING_EPOCHS, 8e-3, 0, 0)
    print(f"Before fine-tuning: {accuracy(model, testing):.1%} of {len(test)} homographs", flush=True)
    for name, weight in {"without": 0.0, "with": SUBSEQUENCE_WEIGHT}.items():
        tuned = (
            train(copy.deepcopy(model), tuning, TUNING_EPOCHS, 3e-3, weight, seed) for seed in range(arguments.seeds)
        )
        scores = [accuracy(candidate, testing) for candidate in tuned]
        print(
            f"Fine-tuned {name} the loss: {statistics.mean(scores):.1%} ({', '.join(f'{s:.1%}' for s in scores)})",
            flush=True,
        )


if __name__ == "__main__":
    main()
