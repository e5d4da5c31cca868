"""What a user should be told about an alignment, small enough to keep for every file of a corpus."""

from bisect import insort
from dataclasses import dataclass
from typing import Self

from phonograph.annotation.alignment import DOUBTFUL, Alignment

UNRELATED = 0.25
"""Under this confidence, a file's text is probably not that of its audio."""

_EXAMPLE_WORDS = 6
_EXAMPLE_CHARACTERS = 40
_NOTABLE_SECONDS = 0.5
_WORST_FILES = 5


@dataclass(frozen=True)
class Findings:
    """Counts of what went well and badly in one file.

    Attributes:
        confidence: None if the alignment was read from a file that holds none.
        missing: How many words were not spoken; `examples` holds the first few.
        doubtful: How many words were placed with little confidence; `doubts` names the worst few, with their times.
        untranscribed: Seconds of speech that the transcript lacks. Hesitations, breaths and the like do not count.
        lowest: The least confidence of any word, a missing one counting 0.
        remarks: Those of the alignment.
    """

    duration: float
    confidence: float | None
    words: int
    missing: int
    examples: str
    doubtful: int
    untranscribed: float
    lowest: float = 1.0
    doubts: str = ""
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, alignment: Alignment) -> Self:
        """Count what `alignment` holds."""
        words = [word for word in alignment.words if word.status != "note"]
        missing, doubtful = alignment.missing, [word for word in words if word.is_doubtful]
        worst = sorted(doubtful, key=lambda word: word.confidence or 0.0)[:_EXAMPLE_WORDS]
        lowest = min((word.confidence for word in words if word.confidence is not None), default=1.0)
        speech = (sound for sound in alignment.untranscribed if sound.kind == "speech")
        return cls(
            duration=alignment.duration,
            confidence=None if alignment.confidence is None else round(float(alignment.confidence), 4),
            words=len(words),
            missing=len(missing),
            examples=" ".join(word.text[:_EXAMPLE_CHARACTERS] for word in missing[:_EXAMPLE_WORDS]),
            doubtful=len(doubtful),
            untranscribed=round(sum(sound.end - sound.start for sound in speech), 2),
            lowest=0.0 if missing else float(lowest),
            doubts=", ".join(
                f'"{text[:_EXAMPLE_CHARACTERS]}" at {start:.2f} s'
                for start, _, text in sorted(filter(None, (word.entry for word in worst)))
            ),
            remarks=alignment.remarks,
        )

    @property
    def is_doubtful(self) -> bool:
        """Whether the file as a whole deserves a look."""
        return self.confidence is not None and self.confidence < DOUBTFUL

    @property
    def rank(self) -> float:
        """From 0 for the worst file to 1. It is under a half if any word is doubtful, missing or untranscribed."""
        if self.lowest >= DOUBTFUL and self.untranscribed < _NOTABLE_SECONDS and not self.is_doubtful:
            return self.lowest
        whole = 1.0 if self.confidence is None else self.confidence
        return whole * (min(self.lowest, DOUBTFUL - 1e-3) + DOUBTFUL) / 2

    def describe(self, *, doubts: bool = True) -> str:
        """Return a sentence or two on what is wrong, and nothing for a file that is fine.

        Args:
            doubts: Whether to name doubtful words. For a corpus, `CorpusDoubts` tells of them once.
        """
        return " ".join(filter(None, [self._faults(doubts), *self.remarks]))

    def describe_doubts(self) -> str:
        """Return the count of doubtful words, with the worst of them where they are known."""
        more = " ..." if self.doubtful > _EXAMPLE_WORDS else ""
        named = f" ({self.doubts}{more})" if self.doubts else ""
        return f"{self.doubtful:,} of {self.words:,} words doubtful{named}"

    def _faults(self, doubts: bool) -> str:
        if self.confidence is not None and self.confidence < UNRELATED:
            return f"doubtful (confidence {self.confidence:.2f}): the text seems unrelated. Is it this recording's?"
        findings = [f"doubtful (confidence {self.confidence:.2f})"] if self.is_doubtful else []
        if self.missing:
            more = " ..." if self.missing > _EXAMPLE_WORDS else ""
            named = f" ({self.examples}{more})" if self.examples else ""
            findings.append(f"{self.missing:,} of {self.words:,} words missing from the audio{named}")
        if self.doubtful and doubts:
            findings.append(self.describe_doubts())
        if self.untranscribed >= _NOTABLE_SECONDS:
            findings.append(f"{self.untranscribed:,.1f} s untranscribed")
        return "; ".join(findings) + "." if findings else ""


class CorpusDoubts:
    """Counts the doubtful words of many files, and keeps the few files that are worst."""

    def __init__(self) -> None:
        self._words = self._doubtful = self._files = 0
        self._worst: list[tuple[float, str, str]] = []

    def add(self, name: str, findings: Findings) -> None:
        """Count one file."""
        self._words += findings.words
        if findings.doubtful:
            self._doubtful += findings.doubtful
            self._files += 1
            insort(self._worst, (findings.rank, name, findings.describe_doubts()))
            del self._worst[_WORST_FILES:]

    def describe(self) -> str:
        """Return a line of totals and one for each of the worst files, or nothing if no word is doubtful."""
        if not self._doubtful:
            return ""
        files = "1 file:" if self._files == 1 else f"{self._files:,} files. The worst:"
        total = f"Doubtful words: {self._doubtful:,} of {self._words:,}, in {files}"
        return "\n".join([total, *(f"  {name}: {doubts}" for _, name, doubts in self._worst)])
