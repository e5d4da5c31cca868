import json
import math
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock, call

import numpy as np
import pytest

from phonograph.dataio import DynamicItemDataset
from phonograph.encoder import CategoricalEncoder, CTCTextEncoder, TextEncoder
from phonograph.errors import InputError

STORED = Path(__file__).parents[1] / "fixtures/encoder.txt"
END = "================\n'starting_index' => 0\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "labels.txt"


def test_awkward_labels_come_back_as_they_were(path):
    labels = [
        "a => b",
        "=> => =>",
        "\n",
        "\r",
        "é\u2028",
        "\ud800",
        "",
        " ",
        "'",
        "\\",
        "================",
        None,
        b" => ",
    ]
    labels += [("a => b", (1,), ()), -2.5, math.inf, 1j, True, np.str_("n"), np.int64(3)]
    encoder = CategoricalEncoder(-3, unk_label="? => ?")
    encoder.update_from_iterable(labels)
    encoder.save(path)
    loaded = CategoricalEncoder.from_saved(path)
    assert list(loaded.lab2ind.items()) == list(zip(["? => ?", *labels], range(-3, 99), strict=False))
    assert (loaded.unk_label, loaded.starting_index) == ("? => ?", -3)
    assert all(line.count(" => ") <= 1 for line in path.read_text().split("\n"))


@pytest.mark.parametrize("label", [math.nan, frozenset(), Path("a"), ("fine", object())])
def test_a_label_that_would_not_load_is_refused_and_the_old_file_kept(path, label):
    path.write_text("old")
    encoder = CategoricalEncoder()
    encoder.add_label(label)
    with pytest.raises(InputError, match="cannot be saved"):
        encoder.save(path)
    assert path.read_text() == "old"


def test_the_stored_sample_opens():
    encoder = CTCTextEncoder.from_saved(STORED)
    assert encoder.encode_sequence(["a", ("b", 2), "c => d", "new"]) == [4, 5, 6, 3]
    assert (encoder.get_blank_index(), encoder.get_bos_index(), encoder.get_eos_index()) == (0, 1, 2)


def test_a_file_of_speechbrain_is_saved_again_to_the_byte_even_by_the_base_class(shared, path):
    original = shared / "data/formats/speechbrain/label_encoder.txt"
    CategoricalEncoder.from_saved(original).save(path)
    assert path.read_bytes() == original.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_loads_and_is_not_rewritten(path, encoding):
    path.write_bytes(saved := f"'b' => 0\n'a => b' => 1\n{END}\n\n".replace("\n", "\r\n").encode(encoding))
    encoder = CategoricalEncoder(unk_label="stale")
    encoder.load_or_create(path, [["a => b", "b"]])
    assert encoder.lab2ind == {"b": 0, "a => b": 1} and not hasattr(encoder, "unk_label")
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "cut short"),
        ("'a' => 0\n================\n", "cut short"),
        (f"'a' => 0\n'b' => 0\n{END}", "line 2: the index 0 already belongs"),
        (f"'a' => 0\n'a' => 1\n{END}", "line 2: the label 'a' is listed a second time"),
        (f"print('a') => 0\n{END}", "line 1"),
        (f"[1] => 0\n{END}", "line 1"),
        (f"'a' => 0\n{END}'unk_label' => '?'\n", "not among its labels"),
    ],
)
def test_a_damaged_file_is_neither_loaded_nor_overwritten(path, text, cause):
    path.write_text(text)
    encoder = CategoricalEncoder(unk_label="mine")
    with pytest.raises(InputError, match=cause):
        encoder.load_or_create(path, ["xy"])
    with pytest.warns(UserWarning, match=cause):
        assert encoder.load_if_possible(path) is False
    assert encoder.lab2ind == {"mine": 0} and path.read_text() == text


def test_creating_takes_token_lists_and_then_the_special_labels(path):
    encoder, dataset = CTCTextEncoder(), DynamicItemDataset({"u": {"tokens": ["cc", "aa"]}})
    assert encoder.load_if_possible(path) is False
    encoder.load_or_create(path, [[["aa", "bb"]]], [dataset], output_key="tokens", special_labels={"blank_label": 0})
    assert encoder.lab2ind == TextEncoder.from_saved(path).lab2ind == {"aa": 3, "bb": 1, "cc": 2, "<blank>": 0}


def test_a_failed_creation_raises_its_own_error_and_leaves_nothing(path):
    encoder = CategoricalEncoder()
    with pytest.raises(InputError, match="output_key"):
        encoder.load_or_create(path, ["ab"], [DynamicItemDataset({"u": {"a": 1}})])
    assert not encoder and not path.exists()


RANK = """
import json, sys, time
import torch.distributed as distributed
from phonograph.encoder import CategoricalEncoder

rank, folder = int(sys.argv[1]), sys.argv[2]
distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
time.sleep(0.2 * (rank == 0))
encoder = CategoricalEncoder()
encoder.load_or_create(f"{folder}/labels.txt", [["ab", "ba"][rank]])
try:
    encoder.load_or_create(f"{folder}/damaged.txt", ["xy"])
except Exception as error:
    print(json.dumps([encoder.lab2ind, "not text" in str(error)]))
distributed.barrier()
distributed.destroy_process_group()
"""


def test_two_processes_get_the_first_ones_encoder_and_its_errors(path, monkeypatch):
    path.with_name("damaged.txt").write_bytes(b"\0")
    if sys.platform == "linux":
        monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    ranks = [subprocess.Popen([sys.executable, "-c", RANK, rank, path.parent], stdout=subprocess.PIPE) for rank in "01"]
    try:
        assert [json.loads(rank.communicate(timeout=120)[0]) for rank in ranks] == [[{"a": 0, "b": 1}, True]] * 2
    finally:
        for rank in ranks:
            rank.kill()
    assert CategoricalEncoder.from_saved(path).lab2ind == {"a": 0, "b": 1}


def test_an_encoder_offers_its_hooks_to_speechbrains_checkpointer_once(monkeypatch):
    checkpoints = Mock(DEFAULT_SAVE_HOOKS={})
    checkpoints.register_checkpoint_hooks.side_effect = checkpoints.DEFAULT_SAVE_HOOKS.setdefault
    monkeypatch.setitem(sys.modules, "speechbrain.utils.checkpoints", checkpoints)
    CTCTextEncoder(), CategoricalEncoder()
    assert checkpoints.mock_calls == [
        call.mark_as_saver(CategoricalEncoder.save),
        call.mark_as_loader(CategoricalEncoder.load_if_possible),
        call.mark_as_transfer(CategoricalEncoder.load),
        call.register_checkpoint_hooks(CategoricalEncoder),
    ]
