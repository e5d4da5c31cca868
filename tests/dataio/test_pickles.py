import collections
import datetime
import io
import os
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch

from phonograph.dataio import get_md5, load_pickle, load_pkl, save_md5, save_pkl
from phonograph.errors import InputError


class Calls:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_plain_data_arrays_and_tensors_load(tmp_path, protocol):
    data = [
        {"a": (1, 2.5, None, b"\xff", b"", bytearray(b"x"), 1j, {1}, frozenset([2]), range(3), Path("a"))},
        [
            collections.OrderedDict(a=1),
            collections.Counter("aa"),
            collections.defaultdict(list),
            datetime.date(2020, 1, 2),
        ],
        [
            np.eye(2, dtype=np.float32).T,
            np.array(["é"]),
            np.array([[1], None], object),
            np.int16(3),
            np.zeros(1, "i2,f8"),
        ],
        [torch.eye(2)[1], torch.ones(1, dtype=torch.bfloat16), torch.nn.Parameter(torch.ones(1)), torch.Size([2])],
    ]
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(data, protocol))
    assert repr(load_pkl(tmp_path / "a.pkl")) == repr(load_pickle(str(tmp_path / "a.pkl"))) == repr(data)


@pytest.mark.parametrize("wrapping", ["none", "array", "tensor storage"])
def test_a_pickle_runs_code_only_when_allowed(tmp_path, wrapping):
    content = Calls(os.mkdir, str(marker := tmp_path / "ran"))
    if wrapping == "array":
        content = np.array([content])
    elif wrapping == "tensor storage":
        torch.save(content, inner := io.BytesIO(), _use_new_zipfile_serialization=False)
        content = Calls(torch.storage._load_from_bytes, inner.getvalue())
    save_pkl(content, path := tmp_path / "a.pkl")
    for load in (load_pkl, load_pickle):
        with pytest.raises(InputError, match=r"a\.pkl"):
            load(path)
    assert not marker.exists()
    load_pkl(path, allow_code=True)
    assert marker.exists()


def test_a_damaged_pickle_is_named(tmp_path):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(list(range(100)))[:-20])
    with pytest.raises(InputError, match=r"a\.pkl: .*damaged"):
        load_pkl(tmp_path / "a.pkl")


def test_a_failed_save_keeps_the_old_file_and_loading_touches_no_lock(tmp_path):
    save_pkl([1], path := tmp_path / "a.pkl")
    with pytest.raises(TypeError):
        save_pkl(["x" * 100_000, (n for n in [])], path)
    (lock := tmp_path / "a.pkl.lock").touch()
    changed = tmp_path.stat().st_mtime_ns
    assert load_pkl(path) == [1]
    assert set(tmp_path.iterdir()) == {path, lock} and tmp_path.stat().st_mtime_ns == changed


def test_checksums_are_saved_by_file(tmp_path):
    (path := tmp_path / "a").write_text("abc")
    save_md5([path], tmp_path / "md5.pkl")
    assert load_pkl(tmp_path / "md5.pkl") == {path: get_md5(path)} == {path: "900150983cd24fb0d6963f7d28e17f72"}


def test_tensors_of_every_type_and_view_load_as_torch_loads_them(tmp_path):
    base, waves = torch.arange(24).reshape(2, 3, 4), torch.tensor([1 + 2j, 3 - 4j])
    names = "bool uint8 int8 int16 int32 int64 half bfloat16 float double cfloat cdouble"
    tensors = [base.to(getattr(torch, name))[1].T for name in names.split()]
    tensors += [torch.empty(0, 3), torch.tensor(2.0, requires_grad=True), base[0, 0].expand(5, 4), waves.conj()]
    tensors += [waves.conj().imag]
    save_pkl(tensors, tmp_path / "a.pkl")
    for ours, theirs in zip(load_pkl(tmp_path / "a.pkl"), load_pkl(tmp_path / "a.pkl", allow_code=True), strict=True):
        assert ours.equal(theirs) and repr(ours) == repr(theirs) and ours.is_leaf


def test_a_tensor_cannot_reach_outside_its_storage(tmp_path):
    function, (storage, _, *rest) = torch.ones(2).__reduce_ex__(2)
    save_pkl(Calls(function, storage, 1000, *rest), tmp_path / "a.pkl")
    with pytest.raises(InputError, match="damaged"):
        load_pkl(tmp_path / "a.pkl")


ODD_ARRAYS = [
    np.array([[1], None, "x"], object),
    np.arange(3, dtype=">i4"),
    np.zeros(2, np.dtype([(("title", "a"), "u1"), ("b", "O"), ("c", "f4", (2,))], align=True)),
    np.array(["2020-01-01"], "M8[D]"),
    np.array([3], "m8[5ms]"),
    np.float32(2.5),
]


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_arrays_of_every_kind_of_dtype_come_back_the_same(tmp_path, protocol):
    (path := tmp_path / "a.pkl").write_bytes(pickle.dumps(ODD_ARRAYS * 2, protocol))
    for found, expected in zip(load_pkl(path), pickle.loads(path.read_bytes()), strict=True):
        assert found.dtype == expected.dtype and repr(found) == repr(expected)


def test_no_flipped_bit_does_worse_than_an_input_error(tmp_path):
    content, path, refused = pickle.dumps([ODD_ARRAYS[0], np.arange(3.0)], 5), tmp_path / "a.pkl", 0
    for bit in range(8 * len(content)):
        damaged = bytearray(content)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        try:
            with warnings.catch_warnings(action="ignore"):
                repr(load_pkl(path))
        except InputError:
            refused += 1
    assert refused > 4 * len(content)
