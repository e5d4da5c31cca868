"""The choices that some formats leave to the user."""

from dataclasses import dataclass
from typing import Literal

from phonograph.errors import InputError


@dataclass(frozen=True)
class WriteOptions:
    """How to write an alignment. Each format reads the fields that concern it.

    Attributes:
        name: The recording's id in a CTM file; by default the stem of the audio file.
        hop: Seconds per frame, for durations.
        framing: How many frames a recording has. `centred` is 1 + samples // hop, as in librosa, torchaudio and
            `torch.stft`; `whole` is samples // hop, as in HiFi-GAN and VITS.
        line_length: The most characters on a line of a subtitle.
    """

    name: str | None = None
    hop: float = 0.01
    framing: Literal["centred", "whole"] = "centred"
    line_length: int = 42

    def __post_init__(self) -> None:
        if not 1e-6 <= self.hop <= 1:
            raise InputError(f"The hop is a time of up to a second, such as 0.0125 or 256/22050, not {self.hop:g}.")
        if self.line_length < 1:
            raise InputError(f"A line of a subtitle cannot be {self.line_length} characters long.")
        if self.framing not in ("centred", "whole"):
            raise InputError(f'The framing must be "centred" or "whole", not "{self.framing}".')
