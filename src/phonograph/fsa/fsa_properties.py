"""The bits of `Fsa.properties`, with k2's values.

They are `VALID`, `NONEMPTY`, `TOPSORTED`, `TOPSORTED_AND_ACYCLIC`, `ARC_SORTED`, `ARC_SORTED_AND_DETERMINISTIC`,
`EPSILON_FREE`, `ACCESSIBLE` and `COACCESSIBLE`.
"""

from functools import reduce
from operator import and_

import numpy as np

from phonograph.fsa.graph import Fsa
from phonograph.fsa.ops.arrange import accessible, coaccessible
from phonograph.fsa.vector import FsaVec

VALID = 0x01
NONEMPTY = 0x02
TOPSORTED = 0x04
TOPSORTED_AND_ACYCLIC = 0x08
ARC_SORTED = 0x10
ARC_SORTED_AND_DETERMINISTIC = 0x20
EPSILON_FREE = 0x40
ACCESSIBLE = 0x80
COACCESSIBLE = 0x100
ALL = 0x1FF

_NAMES = [
    *["Valid", "Nonempty", "TopSorted", "TopSortedAndAcyclic", "ArcSorted", "ArcSortedAndDeterministic"],
    *["EpsilonFree", "Accessible", "Coaccessible"],
]


def get_properties(fsa: Fsa | FsaVec) -> int:
    if isinstance(fsa, FsaVec):
        return reduce(and_, map(get_properties, set(fsa)), ALL)
    label_steps, destination_steps = _steps_within_states(fsa)
    holds = {
        VALID: True,
        NONEMPTY: fsa.num_arcs > 0,
        TOPSORTED: (fsa.destinations >= fsa.sources).all(),
        TOPSORTED_AND_ACYCLIC: (fsa.destinations > fsa.sources).all(),
        ARC_SORTED: (np.where(label_steps, label_steps, destination_steps) >= 0).all(),
        ARC_SORTED_AND_DETERMINISTIC: (label_steps > 0).all(),
        EPSILON_FREE: fsa.labels.all(),
        ACCESSIBLE: accessible(fsa).all(),
        COACCESSIBLE: coaccessible(fsa).all(),
    }
    return sum(bit for bit, value in holds.items() if value)


def to_str(properties: int) -> str:
    return "|".join(name for position, name in enumerate(_NAMES) if properties >> position & 1)


def _steps_within_states(fsa: Fsa) -> tuple[np.ndarray, np.ndarray]:
    same_state = fsa.sources[1:] == fsa.sources[:-1]
    labels = np.where(fsa.labels < 0, np.iinfo(np.int32).max, fsa.labels)
    return np.diff(labels)[same_state], np.diff(fsa.destinations)[same_state]
