"""Each rule of the aligner changes some result, and a model's stored settings reach the aligner."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from phonograph import Aligner
from phonograph.align import Settings
from phonograph.align.results.confidence import rate_words
from phonograph.align.results.words import Clock, find_untranscribed
from phonograph.align.search.chunk import ChunkSearch
from phonograph.align.search.filler import relative_scores
from phonograph.align.search.graph import BETWEEN, PATH_STEP
from phonograph.errors import InputError
from phonograph.models import load_model

RATE = 16_000


def test_a_loaded_model_aligns_as_its_name_does(aligner, hello):
    results = (each.align(*hello, sample_rate=RATE) for each in (aligner, Aligner(load_model("english"))))
    assert next(results) == next(results)


def test_a_models_stored_settings_are_used_and_retired_ones_passed_over(aligner, tmp_path):
    shutil.copytree(aligner.model.folder, tmp_path / "model")
    description = json.loads((path := tmp_path / "model/model.json").read_bytes())
    path.write_text(json.dumps(description | {"alignment": {"beam": 33, "evidence.word.gap": -2, "retired": 1}}))
    assert Aligner(tmp_path / "model").settings == Settings(beam=33, evidence_weights={"word.gap": -2})


@pytest.mark.parametrize("setting", [{"beam": float("nan")}, {"bridged_seconds": -1}, {"chunk_seconds": 0}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(InputError):
        Settings(**setting)


def test_a_word_that_silence_explains_as_well_is_doubtful():
    steps = np.zeros(2, PATH_STEP)
    steps["word"], steps["margin_over_silence"] = [0, 1], 5
    spoken = rate_words(steps, 2, 99, Settings()).min()
    steps["margin_over_silence"] = 0
    silent = rate_words(steps, 2, 99, Settings()).max()
    assert spoken > 0.9 and silent < 0.5


def test_a_pause_inside_a_number_stays_inside_that_word(hmm_planter):
    first, second = hmm_planter.words(2)
    halves = [hmm_planter.speak([half], pause_share=share)[0] for half, share in ((first, 0), (second, 1))]
    number = first[0]._replace(units=first[0].units + second[0].units, phrase=True)
    steps = ChunkSearch(hmm_planter.topology, 0.01, Settings()).align([[number]], np.concatenate(halves))
    (pause,) = steps[steps["choice"] == BETWEEN]
    assert pause["word"] == 0 and pause["start"] == pytest.approx(len(halves[0]), abs=1)


def test_in_long_silence_the_pause_scores_above_the_filler():
    scores = np.full((200, 5), -8, np.float32)
    scores[:, 0] = 0
    relative = relative_scores(scores, 0, 0.01, Settings())
    assert (relative[:, -2:] < relative[:, :1]).all()


@pytest.mark.parametrize(("bridged_seconds", "expected"), [(0.3, [(0, 1)]), (0.1, [(0, 0.4), (0.6, 1)])])
def test_untranscribed_stretches_around_a_short_pause_are_one(hmm_planter, bridged_seconds, expected):
    search = ChunkSearch(hmm_planter.topology, 0.01, replace(Settings(), bridged_seconds=bridged_seconds))
    found = find_untranscribed(np.zeros(0, PATH_STEP), search, [(0, 40), (60, 100)], Clock(0.01, 0, 9), None)
    assert [(stretch.start, stretch.end) for stretch in found] == expected
