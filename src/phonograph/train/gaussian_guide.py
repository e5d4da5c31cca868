"""A deliberately rigid model of speech, which keeps the network's boundaries where the sound changes.

LF-MMI rewards the right phones in the right order and is indifferent to where one ends, so left alone its boundaries
drift. Here each phone is one Gaussian over cepstra, shared by all its states, and only the cepstra's slopes and
curvature tell its edges from its middle. Such a model can put a boundary nowhere but halfway from one sound to the
next. Its log-likelihoods are added to the numerator's scores, and it is re-estimated from the numerator's posteriors.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from phonograph.emissions import Topology
from phonograph.models.native.features import SCALE, Floats, normalise
from phonograph.train.distributed import ProcessGroup

CEPSTRA = 13
SIZE = 3 * CEPSTRA
# The cepstra are those of a root of the power. Its logarithm would lend a loud sound half a window of its neighbours.
ROOT = 0.16


def cepstral_features(power: Floats) -> Floats:
    """Return frames x `SIZE`: cepstra, their slopes and their curvature."""
    cepstra = np.expm1(ROOT * SCALE * normalise(power)) / (ROOT * SCALE) @ _cosines(power.shape[1])
    padded = np.pad(cepstra, ((2, 2), (0, 0)), "edge")
    far_before, before, _, after, far_after = (padded[shift : shift + len(cepstra)] for shift in range(5))
    slopes = (after - before + 2 * (far_after - far_before)) / 4
    return np.concatenate([cepstra, slopes, far_before + far_after - 2 * cepstra], axis=1)


@cache
def _cosines(bands: int) -> Floats:
    angles = np.pi * np.outer(np.arange(bands) + 0.5, np.arange(CEPSTRA)) / bands
    return (np.cos(angles) * np.sqrt(2 / bands)).astype(np.float32)


class GaussianGuide(nn.Module):
    """Gaussians with one covariance, from running sums. It starts flat: every token is as likely as any other."""

    same_unit: Tensor
    counts: Tensor
    sums: Tensor
    scatter: Tensor

    def __init__(self, topology: Topology) -> None:
        super().__init__()
        units = torch.from_numpy(topology.unit_of_token)
        self.register_buffer("same_unit", (units[:, None] == units).double())
        self.register_buffer("counts", torch.zeros(len(units), 1, dtype=torch.float64))
        self.register_buffer("sums", torch.zeros(len(units), SIZE, dtype=torch.float64))
        self.register_buffer("scatter", torch.zeros(SIZE, SIZE, dtype=torch.float64))

    @property
    def log_prior(self) -> Tensor:
        """How common each token is."""
        smoothed = self.counts[:, 0] + 1
        return (smoothed / smoothed.sum()).log().float()

    def forward(self, frames: Tensor) -> Tensor:
        """Return each token's log-likelihood, less the best one's."""
        means = self.sums / (self.counts + 1)
        means[:, :CEPSTRA] = (self.same_unit @ self.sums / (self.same_unit @ self.counts + 1))[:, :CEPSTRA]
        crossed = self.sums.T @ means
        spread = self.scatter - crossed - crossed.T + (means * self.counts).T @ means
        covariance = (spread + torch.eye(SIZE, device=means.device)) / (self.counts.sum() + 1)
        weights = torch.linalg.solve_ex(covariance, means.T).result  # Plain `solve` waits for a GPU, to check it.
        scores = frames @ weights.float() - 0.5 * (means.T * weights).sum(0).float()
        return scores - scores.amax(-1, keepdim=True)

    def learn(self, frames: Tensor, posteriors: Tensor, memory: float, processes: ProcessGroup) -> None:
        """Add a batch to the sums, which keep the share `memory` of what they held."""
        frames, posteriors = frames.flatten(0, 1), posteriors.flatten(0, 1)
        scatter = (frames * posteriors.sum(1, keepdim=True)).T @ frames
        news = posteriors.sum(0)[:, None], posteriors.T @ frames, scatter
        for held, new in zip((self.counts, self.sums, self.scatter), news, strict=True):
            held.mul_(memory).add_(processes.all_reduce(new))
