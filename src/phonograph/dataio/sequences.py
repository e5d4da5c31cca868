"""Conversions between labels, characters, words and tensors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from phonograph.runtime.tensors import import_torch, to_python

if TYPE_CHECKING:
    from torch import Tensor


def to_floatTensor(x: Any) -> "Tensor":
    """Return a list, array or tensor as float32. One that has this type already shares its memory with the result."""
    return _to_tensor(x, import_torch().float32)


def to_doubleTensor(x: Any) -> "Tensor":
    """Like `to_floatTensor`, for float64."""
    return _to_tensor(x, import_torch().float64)


def to_longTensor(x: Any) -> "Tensor":
    """Like `to_floatTensor`, for int64."""
    return _to_tensor(x, import_torch().int64)


def convert_index_to_lab(batch: Iterable[Iterable[Any]], ind2lab: Mapping[int, Any]) -> list[list[Any]]:
    """Return the labels of each sequence of indices."""
    return [[ind2lab[index if type(index) is int else int(index)] for index in to_python(row)] for row in batch]


def merge_char(sequences: Iterable[Iterable[str]], space: str = "_") -> list[list[str]]:
    """Return the words of each sequence of characters. No word is empty, however many spaces there are."""
    return [words if all(words := "".join(each).split(space)) else list(filter(None, words)) for each in sequences]


def split_word(sequences: Iterable[Iterable[str]], space: str = "_") -> list[list[str]]:
    """Return the characters of each sequence of words, with `space` as one token between words."""
    if len(space) <= 1:
        return [[*space.join(words)] for words in sequences]
    return [[token for word in words for token in (space, *word)][1:] for words in sequences]


def extract_concepts_values(
    sequences: Iterable[Iterable[str]], keep_values: bool, tag_in: str, tag_out: str, space: str
) -> list[list[str]]:
    """Return the concepts that each sequence of characters marks, or `[""]` where it marks none.

    A word that starts with `tag_in` names a concept. Its value is the words up to the next that starts with a tag.
    """
    return [
        [" ".join(concept) if keep_values else concept[0] for concept in _concepts(words, tag_in, tag_out)] or [""]
        for words in merge_char(sequences, space)
    ]


def _concepts(words: Sequence[str], tag_in: str, tag_out: str) -> Iterator[list[str]]:
    concept: list[str] = []
    for word in words:
        if word.startswith((tag_in, tag_out)):
            if concept:
                yield concept
            concept = [word] if word.startswith(tag_in) else []
        elif concept:
            concept.append(word)
    if concept:
        yield concept


def _to_tensor(values: Any, dtype: Any) -> "Tensor":
    torch = import_torch()
    try:
        return torch.as_tensor(values, dtype=dtype)
    except ValueError:
        if not hasattr(values, "strides"):
            raise
        # torch takes no array that runs backwards, or that has the other byte order.
        return torch.as_tensor(values.astype(values.dtype.newbyteorder("="), order="C"), dtype=dtype)
