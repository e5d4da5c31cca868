"""Gather a run's files, and write the page. Its size is bounded, whatever the size of the corpus."""

import heapq
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from phonograph.annotation import DOUBTFUL, Alignment, Findings
from phonograph.audio import Audio, AudioSource
from phonograph.errors import PhonographError
from phonograph.files import StrPath, atomic_path
from phonograph.report.page.clips import encode_clips
from phonograph.report.page.views import Stretch, View, channels_of, deflate, pack, selected_stretches

MOST_FILES = 20_000
MOST_TIER_BYTES = 24 << 20
MOST_CLIPS = 900
BIT_RATES = {15 * 60: 32_000, 3.25 * 3600: 10_000}
"""The worst quarter of an hour is kept clear enough to read formants in; up to three hours more, to listen to."""

_SCRIPTS = ("model.js", "sound.js", "chart.js", "viewer.js", "files.js")
_FAILED_RANK = DOUBTFUL / 2  # After the files that are doubtful as a whole, which failures could otherwise bury.
# The folders of an absolute path, on any system. They may have spaces, but a colon or a quote ends the path.
_FOLDERS = re.compile(r"""(?<![^\s"'(])(?:[A-Za-z]:)?[/\\]+(?:[^\s/\\":](?:[^/\\":\n]*[^\s/\\":])?[/\\])+""")


class _Sound(NamedTuple):
    """Where a file's sound comes from, and which parts of it the page may hold."""

    audio: Audio
    audible: list[Stretch]
    channels: list[int | None]
    track: int | None


@dataclass(order=True)
class _File:
    """Ordered so that the best file, which is the first to be dropped, is the least."""

    badness: tuple[float, int]
    row: dict[str, Any] = field(compare=False)
    text: str = field(compare=False, default="")
    sound: _Sound | None = field(compare=False, default=None)
    views: list[View] = field(compare=False, default_factory=list)


class Report:
    """A page with every file's spectrogram, words and phones, where a click plays what it falls on.

    Args:
        roots: Folders, such as the corpus, relative to which messages name their files. Any other absolute path in a
            message loses its folders, since the page may be passed on.
    """

    def __init__(self, roots: Iterable[StrPath] = ()) -> None:
        spellings = {f"{path}{os.sep}" for root in map(Path, roots) for path in (root, root.absolute(), root.resolve())}
        self._roots = re.compile("|".join(rf"""(?<![^\s"'(]){re.escape(root)}""" for root in sorted(spellings)[::-1]))
        self._kept: list[_File] = []
        self._tier_bytes = 0
        self._totals: Counter[str] = Counter()
        self._seconds = 0.0

    @property
    def files(self) -> int:
        """How many files were added, whether or not the page has room for them."""
        return self._totals["files"]

    def add(self, name: str, alignment: Alignment, audio: Audio | None = None, *, corrected: bool = False) -> None:
        """Add an aligned file. Its sound is read from `audio`, or from `alignment.audio`, when the page is saved.

        Args:
            corrected: Mark it as a result that a person has edited.
        """
        findings = Findings.of(alignment)
        self._totals.update(files=1, doubtful=int(findings.rank < DOUBTFUL), missing=findings.missing)
        self._seconds += alignment.duration
        views, tiers = pack(alignment)
        counts = {key: getattr(findings, key) for key in ("duration", "confidence", "words", "doubtful", "missing")}
        marks = {"hasDoubts": findings.rank < DOUBTFUL, "corrected": corrected}
        row = {"name": name, **counts, **marks, "message": self._without_paths(findings.describe()), "tiers": tiers}
        source = audio or alignment.audio
        sound = (
            _Sound(source, selected_stretches(alignment), channels_of(alignment), alignment.track) if source else None
        )
        text = " ".join(word.text for word in alignment.words if word.status != "note")
        self._keep(_File((-findings.rank, -self.files), row, text, sound, views))

    def add_failure(self, name: str, message: str) -> None:
        """Add a file that has no alignment."""
        self._totals.update(files=1, failed=1)
        row = {"name": name, "message": self._without_paths(message), "tiers": ""}
        self._keep(_File((-_FAILED_RANK, -self.files), row))

    def _without_paths(self, message: str) -> str:
        return _FOLDERS.sub("", self._roots.sub("", message))

    def _keep(self, file: _File) -> None:
        heapq.heappush(self._kept, file)
        self._tier_bytes += len(file.row["tiers"])
        while len(self._kept) > MOST_FILES or (self._tier_bytes > MOST_TIER_BYTES and len(self._kept) > 1):
            self._tier_bytes -= len(heapq.heappop(self._kept).row["tiers"])

    def save(self, path: StrPath) -> None:
        """Write the page atomically."""
        from jinja2 import Environment, PackageLoader

        files = sorted(self._kept, reverse=True)
        embedded = _choose_views(files)
        rows = [
            file.row
            | {"link": _link(file.sound, Path(path)) if len(embedded.get(rank, ())) < len(file.views) else None}
            for rank, file in enumerate(files)
        ]
        texts = deflate([file.text for file in files])
        data = {"totals": self._totals, "seconds": self._seconds, "files": rows, "texts": texts}
        environment = Environment(loader=PackageLoader("phonograph.report.page", "assets"), autoescape=True)
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        program = "\n".join((Path(__file__).parent / "assets" / name).read_text("utf-8") for name in _SCRIPTS)
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as page:
            template = environment.get_template("page.html")
            page.writelines(
                template.generate(data=data, doubtful=DOUBTFUL, program=program, clips=_clips(files, embedded))
            )


def _link(sound: _Sound | None, page: Path) -> str | None:
    """Return the way from the page to a recording, for playing the views whose sound the page lacks."""
    path = sound and (sound.audio.path if isinstance(sound.audio, AudioSource) else sound.audio)
    if not isinstance(path, str | os.PathLike):
        return None
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        return quote(os.fsencode(Path(os.path.relpath(path, page.parent)).as_posix()))
    return Path(path).absolute().as_uri()


def _clips(files: list[_File], embedded: dict[int, dict[int, int]]) -> Iterator[tuple[str, str]]:
    """Yield the id and the sound of each view that the page has room for, once for each microphone."""
    for rank, bit_rates in embedded.items():
        file, numbers = files[rank], sorted(bit_rates)
        assert file.sound
        audio, audible, channels, track = file.sound
        stretches = [(*file.views[number][:2], bit_rates[number]) for number in numbers]
        # The page says so where it has no sound, and a recording that has since gone is no reason to have no page.
        with suppress(PhonographError, OSError):
            for microphone, channel in enumerate(channels):
                for number, clip in zip(numbers, encode_clips(audio, stretches, audible, channel, track), strict=True):
                    yield f"clip-{rank}-{number}-{microphone}", clip


def _choose_views(files: list[_File]) -> dict[int, dict[int, int]]:
    """Return the bit rate of the worst views, by the file's rank and the view's number."""
    candidates = (
        (view.confidence, rank, number, len(file.sound.channels))
        for rank, file in enumerate(files)
        if file.sound
        for number, view in enumerate(file.views)
    )
    chosen: dict[int, dict[int, int]] = defaultdict(dict)
    seconds, clips = 0.0, 0
    for _, rank, number, microphones in heapq.nsmallest(MOST_CLIPS, candidates):
        view = files[rank].views[number]
        seconds, clips = seconds + microphones * (view.end - view.start), clips + microphones
        bit_rate = next((rate for limit, rate in BIT_RATES.items() if seconds <= limit), None)
        if bit_rate and clips <= MOST_CLIPS:
            chosen[rank][number] = bit_rate
    return chosen
