from dataclasses import replace

import numpy as np
import pytest

from phonograph.dataio import load_audio
from phonograph.models.native.features import Filterbank
from phonograph.train import Config
from phonograph.train.data.augment import Augmenter
from phonograph.train.data.sounds import Sounds


@pytest.fixture(scope="module")
def power(examples):
    return Filterbank()(load_audio(examples / "hello.flac", 16_000))


def versions(power, **settings):
    augment = Augmenter(Filterbank(), replace(Config(), uneven=0, **settings), lambda rng: power, Sounds())
    return [augment(power, np.random.default_rng(seed)) for seed in range(40)]


def loudness(power):
    return np.sqrt(power.sum(axis=1))


def test_what_is_heard_stays_in_step_with_the_frames_that_give_its_boundaries(power):
    for heard, clean, _ in versions(power, augment=1):
        assert heard.shape == clean.shape and np.isfinite(heard).all() and (heard >= 0).all()
        fits = [np.corrcoef(loudness(heard), np.roll(loudness(clean), lag))[0, 1] for lag in (-8, 0, 8)]
        assert fits[1] > fits[0] and fits[1] > fits[2] - 0.1  # An echo comes late, and never early.


def test_damage_fills_the_pauses_of_what_is_heard_and_leaves_the_clean_frames_alone(power):
    damaged, spared = versions(power, augment=1), versions(power, augment=0)
    for one, other in zip(damaged, spared, strict=True):
        np.testing.assert_array_equal(one.clean, other.clean)
    floors = [np.median([np.quantile(loudness(each.heard), 0.05) for each in group]) for group in (damaged, spared)]
    assert floors[0] > 3 * floors[1]


def test_the_pace_varies_both_ways(power):
    lengths = np.array([len(version.heard) for version in versions(power, augment=0)]) / len(power)
    assert lengths.min() < 0.85 and lengths.max() > 1.05
