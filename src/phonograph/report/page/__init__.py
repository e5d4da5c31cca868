"""Gather a run's files, and write the page. Its size is bounded, whatever the size of the corpus."""

import heapq
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from phonograph.annotation import DOUBTFUL, Alignment, Findings
from phonograph.audio import Audio, AudioSource
from phonograph.errors import PhonographError
from phonograph.files import StrPath, atomic_path
from phonograph.report.page.clips import encode_clips
from phonograph.report.page.views import View, pack

MOST_FILES = 20_000
MOST_TIER_BYTES = 24 << 20
MOST_CLIPS = 900
BIT_RATES = {15 * 60: 32_000, 3.25 * 3600: 10_000}
"""The worst quarter of an hour is kept clear enough to read formants in; up to three hours more, to listen to."""


@dataclass(order=True)
class _File:
    """Ordered so that the best file, which is the first to be dropped, is the least."""

    badness: tuple[float, int]
    row: dict[str, Any] = field(compare=False)
    audio: Audio | None = field(compare=False, default=None)
    passages: list[View] = field(compare=False, default_factory=list)


class Report:
    """A page with every file's spectrogram, words and phones, where a click plays what it falls on."""

    def __init__(self) -> None:
        self._kept: list[_File] = []
        self._tier_bytes = 0
        self._totals: Counter[str] = Counter()
        self._seconds = 0.0

    @property
    def files(self) -> int:
        """How many files were added, whether or not the page has room for them."""
        return self._totals["files"]

    def add(self, name: str, alignment: Alignment, audio: Audio | None = None) -> None:
        """Add an aligned file. Its sound is read from `audio`, or from `alignment.audio`, when the page is saved."""
        findings = Findings.of(alignment)
        self._totals.update(files=1, doubtful=int(findings.is_doubtful), missing=findings.missing)
        self._seconds += alignment.duration
        passages, tiers = pack(alignment)
        row = {"name": name, **asdict(findings), "message": findings.describe(), "tiers": tiers}
        self._keep(_File((-findings.confidence, -self.files), row, audio or alignment.audio, passages))

    def add_failure(self, name: str, message: str) -> None:
        """Add a file that has no alignment. It is listed after the doubtful ones, which it could otherwise bury."""
        self._totals.update(files=1, failed=1)
        self._keep(_File((1e-9 - DOUBTFUL, -self.files), {"name": name, "message": message, "tiers": ""}))

    def _keep(self, file: _File) -> None:
        heapq.heappush(self._kept, file)
        self._tier_bytes += len(file.row["tiers"])
        while len(self._kept) > MOST_FILES or (self._tier_bytes > MOST_TIER_BYTES and len(self._kept) > 1):
            self._tier_bytes -= len(heapq.heappop(self._kept).row["tiers"])

    def save(self, path: StrPath) -> None:
        """Write the page atomically."""
        from jinja2 import Environment, PackageLoader

        files = sorted(self._kept, reverse=True)
        rows = [file.row | {"link": _link(file.audio, Path(path))} for file in files]
        data = {"totals": self._totals, "seconds": self._seconds, "files": rows}
        environment = Environment(loader=PackageLoader("phonograph.report.page", "assets"), autoescape=True)
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as page:
            page.writelines(environment.get_template("page.html").generate(data=data, clips=_clips(files)))


def _link(audio: Audio | None, page: Path) -> str | None:
    """Return the way from the page to a recording, for playing the passages whose sound the page lacks."""
    path = audio.path if isinstance(audio, AudioSource) else audio
    if not isinstance(path, str | os.PathLike):
        return None
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        return quote(os.fsencode(Path(os.path.relpath(path, page.parent)).as_posix()))
    return Path(path).absolute().as_uri()


def _clips(files: list[_File]) -> Iterator[tuple[str, str]]:
    """Yield the id and the sound of each passage that the page has room for."""
    for rank, bit_rates in _choose_passages(files).items():
        file, numbers = files[rank], sorted(bit_rates)
        stretches = [(*file.passages[number][:2], bit_rates[number]) for number in numbers]
        # The page says so where it has no sound, and a recording that has since gone is no reason to have no page.
        with suppress(PhonographError, OSError):
            for number, clip in zip(numbers, encode_clips(file.audio or "", stretches), strict=True):
                yield f"clip-{rank}-{number}", clip


def _choose_passages(files: list[_File]) -> dict[int, dict[int, int]]:
    """Return the bit rate of the worst passages, by the file's rank and the passage's number."""
    candidates = (
        (min(passage.confidence, file.row["confidence"]), rank, number)
        for rank, file in enumerate(files)
        for number, passage in enumerate(file.passages)
        if file.audio
    )
    chosen: dict[int, dict[int, int]] = defaultdict(dict)
    seconds = 0.0
    for _, rank, number in heapq.nsmallest(MOST_CLIPS, candidates):
        passage = files[rank].passages[number]
        seconds += passage.end - passage.start
        if bit_rate := next((rate for limit, rate in BIT_RATES.items() if seconds <= limit), None):
            chosen[rank][number] = bit_rate
    return chosen
