"""A vocabulary with vectors, distilled from a sentence encoder one word at a time."""

from collections import Counter, defaultdict
from typing import NamedTuple

import torch
from homograph_network import MEANING
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from phonograph.g2p.english.homographs import PADDING, UNKNOWN

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_CLITICS = ["n't", "'s", "'d", "'m", "'ll", "'re", "'ve"]
_MARKS = [*"0.,;:!?\"'()[]-–—/&%$"]
_PRETRAINED, _COMMONEST = 160, 150


class WordVectors(NamedTuple):
    """`meanings` is the encoder's output for each word; `pretrained` is its input, which tells more of grammar."""

    vocabulary: list[str]
    meanings: Tensor
    pretrained: Tensor


@torch.no_grad()
def distil(counts: Counter[str]) -> WordVectors:
    """Take the encoder's whole words. `counts`, from any corpus, tells which are too common to say much of a topic."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER).eval()
    words = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha()) + _MARKS
    ids = torch.tensor(tokenizer(words)["input_ids"])
    outputs = torch.cat([encoder(batch).last_hidden_state.mean(1) for batch in ids.split(512)])
    rarity = torch.tensor([1 / (1 + 300 * counts[word] / counts.total()) for word in words])
    meanings = torch.nn.functional.normalize(_reduce(outputs, MEANING)) * (3 * rarity.clamp(min=0.3))[:, None]
    inputs = _reduce(encoder.get_input_embeddings()(ids[:, 1]), _PRETRAINED)

    endings = _group_by_ending(words)
    vocabulary = [PADDING, UNKNOWN, *_CLITICS, *endings, *words]
    specials = 2 + len(_CLITICS)
    means = torch.stack([inputs[members].mean(0) for members in endings.values()])
    pretrained = torch.cat([torch.zeros(specials, _PRETRAINED), means, inputs])
    meanings = torch.cat([torch.zeros(specials + len(endings), MEANING), meanings])
    return WordVectors(vocabulary, meanings, torch.cat([pretrained, _mark_commonest(vocabulary, counts)], 1))


def _reduce(vectors: Tensor, size: int) -> Tensor:
    """Return the first principal components, each with unit variance."""
    components = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False).U[:, :size]
    return components / components.std(0)


def _group_by_ending(words: list[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index, word in enumerate(words):
        for size in (2, 3) if len(word) > 5 else ():
            groups[f"-{word[-size:]}"].append(index)
    return {ending: members for ending, members in groups.items() if len(members) >= 15}


def _mark_commonest(vocabulary: list[str], counts: Counter[str]) -> Tensor:
    """Give the function words a dimension each, since each has a grammar of its own."""
    chosen = [
        *range(2 + len(_CLITICS)),
        *sorted(range(len(vocabulary)), key=lambda i: -counts[vocabulary[i]])[:_COMMONEST],
    ]
    marks = torch.zeros(len(vocabulary), len(chosen))
    marks[chosen, range(len(chosen))] = 8.0
    return marks
