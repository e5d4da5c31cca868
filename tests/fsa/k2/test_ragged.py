"""Ragged tensors. The expected values were printed by k2 1.23.4."""

import pickle

import pytest
import torch

import phonograph.fsa as k2
from phonograph.errors import InputError

FLAT, DEEP = [[1, 2], [], [3]], [[[1, 2], []], [[3]], []]
R = k2.RaggedTensor


def ints(*values):
    return torch.tensor(values, dtype=torch.int32)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda flat, deep: flat[0], [1, 2]),
        (lambda flat, deep: deep[0], [[1, 2], []]),
        (lambda flat, deep: flat[1:], [[], [3]]),
        (lambda flat, deep: deep[0:2], DEEP[:2]),
        (lambda flat, deep: flat[ints(2, 0)], [[3], [1, 2]]),
        (lambda flat, deep: flat.index(ints(2, -1, 0), axis=0)[0], [[3], [], [1, 2]]),
        (lambda flat, deep: flat.index(ints(2, -1, 0), axis=0, need_value_indexes=True)[1], [2, 0, 1]),
        (lambda flat, deep: flat.index(R([[0, 2], [1]])), [[[1, 2], [3]], [[]]]),
        (lambda flat, deep: deep.remove_axis(0), FLAT),
        (lambda flat, deep: deep.remove_axis(1), [[1, 2], [3], []]),
        (lambda flat, deep: deep.remove_values_leq(1), [[[2], []], [[3]], []]),
        (lambda flat, deep: deep.shape.row_ids(2), [0, 0, 2]),
        (lambda flat, deep: deep.shape.remove_axis(2).row_splits(1), [0, 2, 3, 3]),
        (lambda flat, deep: flat.pad("constant", -1), [[1, 2], [-1, -1], [3, -1]]),
        (lambda flat, deep: flat.pad("replicate", -1), [[1, 2], [-1, -1], [3, 3]]),
        (lambda flat, deep: deep.sum(), [3, 0, 3]),
        (lambda flat, deep: flat.max(), [2, -(2**31), 3]),
        (lambda flat, deep: flat.min(), [1, 2**31 - 1, 3]),
        (lambda flat, deep: R([[1, 3, 3], []]).argmax(), [2, -1]),
        (lambda flat, deep: flat.arange(0, 1, 3), [[], [3]]),
        (lambda flat, deep: k2.ragged.cat([flat, flat], axis=1), [[1, 2, 1, 2], [], [3, 3]]),
        (lambda flat, deep: k2.ragged.cat([deep, deep], axis=0), DEEP * 2),
        (lambda flat, deep: k2.ragged.index(ints(5, 6, 7, 8), flat), [[6, 7], [], [8]]),
        (lambda flat, deep: k2.index_select(ints(1, 2), ints(1, -1)), [2, 0]),
        (lambda flat, deep: R(k2.ragged.create_ragged_shape2(row_ids=ints(0, 0, 2)), ints(1, 2, 3)), FLAT),
        (lambda flat, deep: R(k2.ragged.create_ragged_shape2(ints(0, 2, 2, 3), None, 3), ints(1, 2, 3)), FLAT),
        (lambda flat, deep: R(torch.ones(2, 1, 2)), [[[1, 1]], [[1, 1]]]),
        (lambda flat, deep: pickle.loads(pickle.dumps(deep)), DEEP),
        (lambda flat, deep: R([]), []),
    ],
)
def test_results_are_k2s(call, expected):
    assert call(R(FLAT), R(DEEP)).tolist() == expected


def test_lists_give_k2s_types_and_tensors_keep_their_gradient():
    dtypes = [each.dtype for each in (R([[]]), R(FLAT), R([[1.5], []]), R(FLAT, torch.float64))]
    assert dtypes == [torch.int32, torch.int32, torch.float32, torch.float64]
    assert R(DEEP) == R(DEEP).clone() != R(FLAT)
    values = torch.ones(3, requires_grad=True)
    R(R(FLAT).shape, values).sum().backward(torch.tensor([1.0, 2, 3]))
    assert values.grad.tolist() == [1, 1, 3]


def test_a_graph_takes_ragged_tensors_and_edits_reach_it():
    graph = k2.linear_fsa([4, 5])
    graph.words = R(FLAT)
    graph.words.values[graph.words.values > 1] = 0
    assert k2.arc_sort(graph).rename_tensor_attribute_("words", "aux_labels").aux_labels == R([[1, 0], [], [0]])


@pytest.mark.parametrize(
    "call",
    [
        lambda: R([1, 2]),
        lambda: R([[1, [2]]]),
        lambda: R(R(FLAT).shape, ints(1)),
        lambda: R(FLAT).index(ints(3)),
        lambda: R(FLAT).remove_axis(0),
        lambda: R(FLAT).shape.compose(R([[1]]).shape),
        lambda: k2.ragged.create_ragged_shape2(ints(0, 2, 1)),
        lambda: k2.ragged.cat([R(FLAT), R([[1]])], axis=1),
        lambda: setattr(k2.linear_fsa([4, 5]), "aux_labels", R(DEEP)),
    ],
)
def test_lists_that_do_not_fit_are_refused(call):
    with pytest.raises(InputError):
        call()
