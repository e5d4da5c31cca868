"""What a user should be told about an alignment, small enough to keep for every file of a corpus."""

from dataclasses import dataclass
from typing import Self

from phonograph.annotation.alignment import DOUBTFUL, Alignment

UNRELATED = 0.25
"""Under this confidence, a file's text is probably not that of its audio."""

_EXAMPLE_WORDS = 6
_NOTABLE_SECONDS = 0.5


@dataclass(frozen=True)
class Findings:
    """Counts of what went well and badly in one file.

    Attributes:
        missing: How many words were not spoken; `examples` holds the first few.
        doubtful: How many words were placed with little confidence.
        untranscribed: Seconds of sound that the transcript lacks.
    """

    duration: float
    confidence: float
    words: int
    missing: int
    examples: str
    doubtful: int
    untranscribed: float

    @classmethod
    def of(cls, alignment: Alignment) -> Self:
        """Count what `alignment` holds."""
        missing = alignment.missing
        return cls(
            duration=alignment.duration,
            confidence=round(float(alignment.confidence), 4),
            words=sum(word.status != "note" for word in alignment.words),
            missing=len(missing),
            examples=" ".join(word.text[:40] for word in missing[:_EXAMPLE_WORDS]),
            doubtful=sum(word.is_doubtful for word in alignment.words),
            untranscribed=round(sum(gap.end - gap.start for gap in alignment.untranscribed if gap.kind == "speech"), 2),
        )

    @property
    def is_doubtful(self) -> bool:
        """Whether the file as a whole deserves a look."""
        return self.confidence < DOUBTFUL

    def describe(self) -> str:
        """Return a sentence or two on what is wrong, and nothing for a file that is fine."""
        if self.confidence < UNRELATED:
            return f"doubtful (confidence {self.confidence:.2f}): the text seems unrelated. Is it this recording's?"
        findings = [f"doubtful (confidence {self.confidence:.2f})"] if self.is_doubtful else []
        if self.missing:
            more = " ..." if self.missing > _EXAMPLE_WORDS else ""
            findings.append(f"{self.missing:,} of {self.words:,} words missing from the audio ({self.examples}{more})")
        if self.untranscribed >= _NOTABLE_SECONDS:
            findings.append(f"{self.untranscribed:,.1f} s untranscribed")
        return "; ".join(findings) + "." if findings else ""
