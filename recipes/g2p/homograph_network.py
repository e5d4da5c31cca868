"""The homograph classifier.

It guesses from the neighbours alone which part of speech stands in the homograph's place, which all words share and
a tagged corpus can teach. Each reading then adds its own view of the grammar, the nearest words and the topic.
"""

import torch
from torch import Tensor, nn

from phonograph.g2p.english.homographs import CASES, REACH

TAGS = ["NN", "NNS", "NNP", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG", "JJ", "RB"]
MEANING, GRAMMAR, HIDDEN = 64, 32, 96
LEFT, RIGHT = 5, 3


class Classifier(nn.Module):
    """Scores readings, given the codes of a sentence.

    Args:
        embed: Gives each word id its vector of meaning, and its vector of grammar.
        tags: For each reading, which of `TAGS` it can have.
        rows: For each reading, the row of its own weights. Row 0 is for readings without examples, and stays zero.
    """

    def __init__(self, embed: nn.Module, tags: Tensor, rows: Tensor) -> None:
        super().__init__()
        self.embed = embed
        self.register_buffer("forbidden", ~tags * -1e4)
        self.register_buffer("rows", rows)
        self.register_buffer("neighbours", torch.tensor([REACH + k for k in range(-LEFT, RIGHT + 1) if k]))
        distances = torch.arange(-REACH, REACH + 1)
        nearness = [distances != 0, distances == -1, distances == 1, (distances != 0) & (distances.abs() <= 3)]
        self.register_buffer("pooling", torch.stack(nearness) * torch.tensor([[0.35], [0.7], [0.7], [0.35]]))
        self.case = nn.Embedding(CASES, 4)
        self.body = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear((LEFT + RIGHT) * GRAMMAR + (LEFT + RIGHT + 1) * 4, 256),
            nn.ReLU(),
            nn.Dropout(0.15),
            nn.Linear(256, HIDDEN),
            nn.Tanh(),
        )
        self.tagger = nn.Linear(HIDDEN, len(TAGS))
        self.dropout = nn.Dropout(0.2)
        self.own = nn.Embedding(int(rows.max()) + 1, HIDDEN + len(nearness) * MEANING + CASES + 1, padding_idx=0)
        nn.init.zeros_(self.own.weight)

    def parse(self, codes: Tensor) -> Tensor:
        """Return the grammar of the gap in the middle of each sentence, from which `tagger` gives its tag."""
        words = self.embed.grammar(codes[:, self.neighbours] // CASES)
        cases = self.case(codes[:, REACH - LEFT : REACH + RIGHT + 1] % CASES)
        return self.body(torch.cat([words.flatten(1), cases.flatten(1)], 1))

    def forward(self, codes: Tensor, readings: Tensor) -> Tensor:
        """From codes (sentences x places) and reading ids (sentences x readings) to the readings' logits."""
        grammar = self.parse(codes)
        shared = (self.tagger(grammar)[:, None] + self.forbidden[readings]).logsumexp(2)
        meaning = (self.pooling @ self.embed.meaning(codes // CASES)).flatten(1)
        # A capital says nothing at the start of a sentence.
        case = ((codes[:, REACH, None] % CASES == torch.arange(CASES)) & (codes[:, REACH - 1, None] > 0)).float()
        evidence = torch.cat(
            [self.dropout(torch.cat([0.2 * grammar, meaning], 1)), case, torch.ones_like(case[:, :1])], 1
        )
        return shared + (self.own(self.rows[readings]) @ evidence[:, :, None])[:, :, 0]


class LearntEmbedding(nn.Module):
    """Fixed meanings; grammar projected from pretrained vectors, so that it carries over to words never seen."""

    def __init__(self, meanings: Tensor, pretrained: Tensor) -> None:
        super().__init__()
        self.meaning = nn.Embedding.from_pretrained(meanings)
        self.pretrained = nn.Embedding.from_pretrained(pretrained)
        self.projection = nn.Sequential(nn.Linear(pretrained.shape[1], 96), nn.ReLU(), nn.Linear(96, GRAMMAR))

    def grammar(self, words: Tensor) -> Tensor:
        distinct, places = words.unique(return_inverse=True)
        return nn.functional.embedding(places, self.projection(self.pretrained(distinct)))


class StoredEmbedding(nn.Module):
    """The same vectors as tables of small integers."""

    def __init__(self, learnt: LearntEmbedding) -> None:
        super().__init__()
        self.meaning = _Table(learnt.meaning.weight, levels=15)
        self.grammar = _Table(learnt.grammar(torch.arange(learnt.meaning.num_embeddings)).detach(), levels=63)


class _Table(nn.Module):
    def __init__(self, vectors: Tensor, levels: int) -> None:
        super().__init__()
        self.step = float(vectors.abs().flatten().quantile(0.9995)) / levels
        self.register_buffer("values", (vectors / self.step).round().clamp(-127, 127).to(torch.int8))

    def forward(self, words: Tensor) -> Tensor:
        return self.values[words].float() * self.step
