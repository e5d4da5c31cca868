import numpy as np
import torch

from phonograph.emissions import Topology
from phonograph.train.distributed import ProcessGroup
from phonograph.train.gaussian_guide import CEPSTRA, SIZE, GaussianGuide

TOPOLOGY = Topology.hmm(["pause", "a", "b"], pause="pause")


def test_it_starts_flat():
    assert not GaussianGuide(TOPOLOGY)(torch.randn(1, 5, SIZE)).any()


def test_its_scores_are_those_of_gaussians_with_one_covariance_and_one_mean_cepstrum_for_each_phone():
    rng = np.random.default_rng(0)
    means = rng.normal(0, 0.3, (TOPOLOGY.num_tokens, SIZE))
    means[1:4, :CEPSTRA], means[4:7, :CEPSTRA] = means[1, :CEPSTRA], means[4, :CEPSTRA]
    mixing = np.eye(SIZE) + rng.normal(0, 0.05, (SIZE, SIZE))
    tokens = rng.integers(TOPOLOGY.num_tokens, size=200_000)
    frames = means[tokens] + rng.normal(size=(len(tokens), SIZE)) @ mixing
    guide, posteriors = GaussianGuide(TOPOLOGY), torch.eye(TOPOLOGY.num_tokens)[tokens]
    guide.learn(torch.tensor(frames).float()[None], posteriors[None], 0.9, ProcessGroup(0, 1, torch.device("cpu")))

    expected = -0.5 * (((frames[:50, None] - means) @ np.linalg.inv(mixing)) ** 2).sum(-1)
    expected -= expected.max(axis=1, keepdims=True)
    np.testing.assert_allclose(guide(torch.tensor(frames[:50]).float()), expected, atol=0.35)
