import pickle
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
import torch

from phonograph.dataio import DynamicItemDataset, PaddedBatch, add_dynamic_item, provides, set_output_keys, takes
from phonograph.errors import InputError

DATA = {name: {"text": text, "n": len(text.split())} for name, text in zip("abc", ["x y z", "y", "z x"], strict=True)}
WORDS = {"func": str.split, "takes": "text", "provides": "words"}


def test_items_are_computed_in_order_of_need_and_only_as_far_as_asked():
    @takes("text", "words")
    @provides("text", ["first", "last"], "never")
    def pipeline(text, words):
        yield text
        yield words[0], words[-1]
        raise AssertionError

    dataset = DynamicItemDataset(DATA, [pipeline, WORDS], {"name": "id", "text": "text", "end": "last"})
    assert dataset[-1] == {"name": "c", "text": "z x", "end": "x"}
    with dataset.output_keys_as(["first"]):
        assert list(dataset) == [{"first": word} for word in "xyz"]
    assert list(dataset[0]) == ["name", "text", "end"]


def test_several_datasets_take_functions_with_several_results_and_foreign_items():
    datasets = [DynamicItemDataset(DATA), DynamicItemDataset(DATA)]
    add_dynamic_item(datasets, lambda n: divmod(n, 2), takes="n", provides=["half", "rest"])
    add_dynamic_item(datasets, SimpleNamespace(func=str, takes=["half"], provides=["shown"]))
    set_output_keys(datasets, ["shown", "rest"])
    assert [dataset[0] for dataset in datasets] == [{"shown": "1", "rest": 1}] * 2


def test_mistakes_in_a_pipeline_are_named_and_end_no_loop_silently():
    circle = [{"func": str, "takes": a, "provides": b} for a, b in ("pq", "qp")]
    dataset = DynamicItemDataset(DATA, [*circle, {"func": lambda text: text[2], "takes": "text", "provides": "third"}])
    for key, error, message in [
        ("p", InputError, "p -> q -> p"),
        ("txt", InputError, "txt"),
        ("third", IndexError, "range"),
    ]:
        with dataset.output_keys_as([key]), pytest.raises(error, match=message):
            list(dataset)


@pytest.mark.parametrize(
    "options, expected",
    [
        ({"sort_key": "n"}, "bca"),
        ({"sort_key": "words", "reverse": True, "select_n": 2}, "ba"),
        ({"key_min_value": {"n": 2}, "key_max_value": {"n": 2}}, "c"),
        ({"key_test": {"words": lambda words: "x" in words}}, "ac"),
    ],
)
def test_filtering_and_sorting_give_an_independent_view(options, expected):
    dataset = DynamicItemDataset(DATA, [WORDS], ["n"])
    view = dataset.filtered_sorted(**options)
    view.set_output_keys(["id"])
    assert "".join(example["id"] for example in view) == expected and dataset[0] == {"n": 3} and len(dataset) == 3


def test_a_dataset_of_decorated_functions_can_be_sent_to_a_worker(monkeypatch):
    monkeypatch.setitem(sys.modules, "recipe", recipe := ModuleType("recipe"))
    vars(recipe).update(takes=takes, provides=provides)
    exec("@takes('n')\n@provides('twice')\ndef double(n): return 2 * n", vars(recipe))
    assert pickle.loads(pickle.dumps(DynamicItemDataset(DATA, [recipe.double, WORDS], ["twice"])))[0] == {"twice": 6}


def test_a_manifest_becomes_padded_batches_in_a_data_loader(tmp_path):
    (tmp_path / "m.csv").write_text("ID,duration,text\na,2,$who spoke\nb,1,hi\n")
    sound = {"func": lambda seconds: np.ones((int(seconds), 2), np.float32), "takes": "duration", "provides": "sig"}
    dataset = DynamicItemDataset.from_csv(
        tmp_path / "m.csv", {"who": "Ann"}, [WORDS, sound], ["words", "sig", "duration"]
    )
    (batch,) = torch.utils.data.DataLoader(dataset, batch_size=2, collate_fn=PaddedBatch)
    words, (samples, lengths), seconds = pickle.loads(pickle.dumps(batch)).to(torch.float16)
    assert words == batch["words"] == [["Ann", "spoke"], ["hi"]] and len(batch) == 2
    assert samples.tolist() == [[[1, 1], [1, 1]], [[1, 1], [0, 0]]] and samples.dtype == torch.float16
    assert lengths.tolist() == [1, 0.5] and seconds.equal(torch.tensor([2.0, 1.0], dtype=torch.float64))


def test_a_json_manifest_becomes_a_batch_whose_keys_have_positions(tmp_path):
    (tmp_path / "a.json").write_text('{"a": {"path": "{root}/a.wav"}, "b": {"path": "b.wav"}}')
    dataset = DynamicItemDataset.from_json(tmp_path / "a.json", {"root": "/data"}, output_keys=["id", "path"])
    batch = PaddedBatch([dataset[0], dataset[1]])
    assert (batch.batchsize, batch.at_position(1)) == (2, ["/data/a.wav", "b.wav"])


def test_padding_can_be_chosen_by_key():
    examples = [{key: torch.arange(1.0, n) for key in "ab"} | {"c": torch.ones(1)} for n in (2, 4)]
    options = {"padding_kwargs": {"value": -1}, "per_key_padding_kwargs": {"b": {"mode": "replicate"}}}
    batch = PaddedBatch(examples, ["a", "b"], **options)
    assert (batch.a.data[0].tolist(), batch.b.data[0].tolist(), batch.c.shape) == ([1, -1, -1], [1, 1, 1], (2, 1))
    with pytest.raises(InputError, match="first axis"):
        PaddedBatch([{"a": torch.ones(1, 2)}, {"a": torch.ones(1, 3)}])


def test_datasets_add_up_as_torchs_do():
    dataset = DynamicItemDataset(DATA, output_keys=["id"])
    joined = dataset + dataset.filtered_sorted(select_n=1)
    assert [joined[index]["id"] for index in range(len(joined))] == list("abca")


def test_speechbrain_takes_the_dataset_for_its_own_and_it_still_pickles(monkeypatch):
    class Theirs(torch.utils.data.Dataset):
        pass

    dataset = DynamicItemDataset(DATA, [WORDS], ["words"])
    assert dataset.__class__ is DynamicItemDataset
    monkeypatch.setitem(sys.modules, "speechbrain.dataio.dataset", SimpleNamespace(DynamicItemDataset=Theirs))
    for each in (dataset, dataset.filtered_sorted(), pickle.loads(pickle.dumps(dataset))):
        assert isinstance(each, Theirs) and type(each) is DynamicItemDataset
        assert each[1] == {"words": ["y"]}
