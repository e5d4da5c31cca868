"""What a user may ask of the clips."""

from dataclasses import dataclass

from phonograph.errors import InputError

MAX_CLIP_SECONDS = 600.0


@dataclass(frozen=True)
class ClipOptions:
    """The limits of a clip.

    Attributes:
        min_seconds, max_seconds: Its length, with the margins.
        margin: The seconds of pause that are kept before and after its words, up to half of that pause.
        min_confidence: The least mean confidence of its words.
    """

    min_seconds: float = 1.0
    max_seconds: float = 15.0
    margin: float = 0.15
    min_confidence: float = 0.7

    def __post_init__(self) -> None:
        if not 0 <= self.min_seconds < self.max_seconds <= MAX_CLIP_SECONDS:
            raise InputError(
                f"Clips cannot last from {self.min_seconds:g} to {self.max_seconds:g} s."
                f" Give a range between 0 and {MAX_CLIP_SECONDS:g} s."
            )
        if not 0 <= 2 * self.margin < self.max_seconds:
            raise InputError(f"Margins of {self.margin:g} s do not fit a clip of {self.max_seconds:g} s.")
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"A confidence runs from 0 to 1, so it cannot be {self.min_confidence:g}.")
