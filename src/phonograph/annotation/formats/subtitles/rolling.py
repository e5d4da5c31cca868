"""Rolling captions, as YouTube and live television make them: each cue shows the one before it again."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from phonograph.annotation.transcript import Cue

MAX_GAP_SECONDS = 0.5  # After a longer pause, a cue that adds no line is said anew.
MAX_SHOWN_LINES = 4

Words = list[str]


def unroll(cues: Sequence[Cue], plain: Callable[[str], str]) -> list[Cue]:
    """Return the cues with each line once, if most of them roll, and else as they are. `plain` removes markup."""
    shown = [[words for line in cue.text.split("\n") if (words := plain(line).split())] for cue in cues]
    repeats = [0] + [
        count if (count := _repeated(before, after)) < len(after) or later.start - earlier.end <= MAX_GAP_SECONDS else 0
        for (before, after), (earlier, later) in zip(pairwise(shown), pairwise(cues), strict=True)
    ]
    # A song repeats whole cues, but only rolling ones repeat a part and add to it.
    adding = sum(
        bool(count) and after[-1] != before[-1]
        for count, (before, after) in zip(repeats[1:], pairwise(shown), strict=True)
    )
    if not adding or 2 * sum(map(bool, repeats)) < sum(map(bool, shown)) - 1 or (adding < 2 and len(cues) != 3):
        return list(cues)
    kept: list[Cue] = []
    for number, (cue, count) in enumerate(zip(cues, repeats, strict=False)):
        lines = [line for line in cue.text.split("\n") if plain(line).strip()]
        if count and shown[number][count - 1] != shown[number - 1][-1]:  # The last line has grown by a word or more.
            above, _, _ = kept[-1].text.rpartition("\n")
            kept[-1] = kept[-1]._replace(end=cue.end, text=f"{above}\n{lines[count - 1]}".lstrip("\n"))
        if lines[count:]:
            kept.append(cue._replace(text="\n".join(lines[count:])))
    return kept


def _repeated(before: list[Words], after: list[Words]) -> int:
    """Return how many lines at the start of a cue were at the end of the one before. The last may have grown."""
    for count in range(min(len(before), len(after), MAX_SHOWN_LINES), 0, -1):
        *whole, last = before[-count:]
        if after[: count - 1] == whole and after[count - 1][: len(last)] == last:
            return count
    return 0
