"""What a training minimises: LF-MMI held by the anchor, with or without expected errors; or CTC."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from phonograph.emissions import Topology
from phonograph.fsa.search import total_score
from phonograph.fsa.search.arrays import beside
from phonograph.graphs import Lexicon, MmiMbrTrainingGraphCompiler, MmiTrainingGraphCompiler, estimate_bigram_phone_lm
from phonograph.losses import LFMMILoss, MBRLoss, ctc_loss
from phonograph.train.data.batches import Batch
from phonograph.train.data.word_table import Variants
from phonograph.train.distributed import Team
from phonograph.train.gaussian_guide import Anchor

PAUSE_PROBABILITY = 0.3
PRIOR_WEIGHT = 0.3
ANCHOR_WEIGHT = 0.3
CROSS_ENTROPY_WEIGHT = 0.3
MBR_WEIGHT, MBR_FROM = 1.0, 0.7  # MBR refines a model that is already good, so it joins late.


class Objective(nn.Module):
    """Scores are utterances x frames x tokens, from the network."""

    settling_steps = 0

    def forward(self, scores: Tensor, batch: Batch, progress: float, trust: float) -> Tensor:
        """Return the batch's summed loss.

        Args:
            progress: The share of the training that is done.
            trust: From 0 to 1, how far the network is to be believed on where phones lie.
        """
        raise NotImplementedError

    def fit(self, scores: Tensor, batch: Batch) -> Tensor:
        """Return the log probability of each transcript, or -inf."""
        raise NotImplementedError

    def settle(self, scores: Tensor | None, batch: Batch) -> None:
        """Learn what is to be learnt before the network's first step, from the scores of an earlier one if any."""

    def describe(self, utterances: int, frames: int) -> str:
        """Say what memory a batch of this size takes, where that may be much."""
        return ""


class Ctc(Objective):
    """CTC on the likeliest pronunciation of each word.

    At a hundred frames a second, plain CTC soon gives nearly all frames to one token and learns no more. So the loss
    sees each token's probability divided by a power of how much the network has lately used it.
    """

    usage: Tensor

    def __init__(self, topology: Topology, vocabulary: Sequence[Variants], team: Team) -> None:
        super().__init__()
        token_of = {unit.name: unit.tokens[0] for unit in topology.units}
        self._tokens, self._team = [[token_of[unit] for unit in variants[0][0]] for variants in vocabulary], team
        self.register_buffer("usage", torch.ones(topology.num_tokens))

    def forward(self, scores: Tensor, batch: Batch, progress: float, trust: float) -> Tensor:
        log_probs = scores.log_softmax(-1)
        frames = torch.cat([row[:length] for row, length in zip(log_probs.detach(), batch.lengths, strict=True)])
        self.usage.mul_(0.9).add_(self._team.add_up(frames.exp().sum(0)))
        log_prior = ((self.usage + 1) / (self.usage + 1).sum()).log()
        return self._losses(log_probs - PRIOR_WEIGHT * log_prior, batch).nan_to_num(posinf=0.0).sum()

    def fit(self, scores: Tensor, batch: Batch) -> Tensor:
        return -self._losses(scores.log_softmax(-1), batch)

    def _losses(self, log_probs: Tensor, batch: Batch) -> Tensor:
        targets = [[token for word in words for token in self._tokens[word]] for words in batch.words]
        joined = torch.tensor([token for target in targets for token in target], dtype=torch.long)
        lengths = [len(target) for target in targets]
        return ctc_loss(log_probs.transpose(0, 1), joined, batch.lengths, lengths, reduction="none")


class Mmi(Objective):
    """LF-MMI whose numerator the anchor guides, and cross-entropy towards that numerator's posteriors.

    Args:
        texts: A sample of the transcripts, for the denominator's bigram.
    """

    settling_steps = 150

    def __init__(
        self, topology: Topology, vocabulary: Sequence[Variants], texts: Iterable[list[int]], team: Team
    ) -> None:
        super().__init__()
        self._topology, self._team, self.anchor = topology, team, Anchor(topology)
        self._lexicon = Lexicon.from_pronunciations(
            {f"w{number}": variants for number, variants in enumerate(vocabulary)},
            topology.ids,
            topology.pause,
            pause_probability=PAUSE_PROBABILITY,
        )
        self._bigram = estimate_bigram_phone_lm(self._lexicon, _spell(texts), oov=None)
        self._compiler = MmiTrainingGraphCompiler(self._lexicon, self._bigram, oov=None, topology=topology)
        self._loss = LFMMILoss(self._compiler)

    def forward(self, scores: Tensor, batch: Batch, progress: float, trust: float) -> Tensor:
        guide = self._judge(scores.detach(), batch, trust) - scores.detach()
        mmi = self._loss.score_segments(scores, _spell(batch.words), _rows(batch), posteriors=True, guide=guide)
        assert mmi.posteriors is not None
        # With the prior added here, the scores learn to be likelihoods, and silence cannot grow by being common.
        cross_entropy = -(mmi.posteriors * (scores + self.anchor.log_prior).log_softmax(-1)).sum()
        self._teach_anchor(batch, mmi.posteriors, memory=0.99)
        return CROSS_ENTROPY_WEIGHT * cross_entropy - mmi.scores.sum()

    def fit(self, scores: Tensor, batch: Batch) -> Tensor:
        mmi = self._loss.score_segments(scores, _spell(batch.words), _rows(batch))
        return mmi.numerators - mmi.denominators

    def settle(self, scores: Tensor | None, batch: Batch) -> None:
        guide = self._judge(0.0 if scores is None else scores, batch, trust=1.0)
        numerators, _ = self._compiler.compile(_spell(batch.words), replicate_den=False)
        self._teach_anchor(batch, total_score(numerators, guide, batch.lengths, posteriors=True).posteriors, memory=0.9)

    def describe(self, utterances: int, frames: int) -> str:
        return str(self._loss.footprint(utterances, frames, self._team.device))

    def _judge(self, scores: Tensor | float, batch: Batch, trust: float) -> Tensor:
        """Return the scores by which the numerator places the phones: a teacher's, or ours with the anchor's."""
        return trust * scores + ANCHOR_WEIGHT * self.anchor(batch.anchors) if batch.taught is None else batch.taught

    def _teach_anchor(self, batch: Batch, posteriors: Tensor, memory: float) -> None:
        spoken = beside(posteriors, np.array([bool(words) for words in batch.words]))
        self.anchor.learn(batch.anchors, posteriors * spoken[:, None, None], memory, self._team)


class Mbr(Mmi):
    """Adds the expected number of frames in a wrong phone, over all phone sequences that the bigram allows."""

    def __init__(
        self, topology: Topology, vocabulary: Sequence[Variants], texts: Iterable[list[int]], team: Team
    ) -> None:
        super().__init__(topology, vocabulary, texts, team)
        # To the decoding graph each phone is a word. They are numbered alike, so the bigram serves as its grammar.
        loop = Lexicon.from_pronunciations({f"{i:06}": [name] for name, i in topology.ids.items()}, topology.ids)
        compiler = MmiMbrTrainingGraphCompiler(
            self._lexicon.L_inv,
            loop.L,
            self._bigram,
            self._lexicon.phones,
            self._lexicon.words,
            oov=None,
            topology=topology,
        )
        self._risk = MBRLoss(compiler, self._bigram, criterion="smbr")

    def forward(self, scores: Tensor, batch: Batch, progress: float, trust: float) -> Tensor:
        loss = super().forward(scores, batch, progress, trust)
        if progress < MBR_FROM:
            return loss
        return loss + MBR_WEIGHT * self._risk(scores, _spell(batch.words), _rows(batch))[1]


def _spell(texts: Iterable[list[int]]) -> list[list[str]]:
    return [[f"w{word}" for word in words] for words in texts]


def _rows(batch: Batch) -> np.ndarray:
    return np.array([(row, 0, length) for row, length in enumerate(batch.lengths)])
