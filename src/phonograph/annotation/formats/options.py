"""The choices that some formats leave to the user."""

from dataclasses import dataclass
from pathlib import Path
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
        cues: How a script becomes subtitles: cut into `sentences` and clauses, or a cue for each of its `lines`. By
            default SRT and WebVTT take sentences, and LRC and ASS take each line that is no longer than a subtitle.
        word_times: Whether a cue also gives the time of each word. By default LRC and ASS do, and WebVTT does not.
        folder: Where the file goes. The links of SMIL and ELAN to the audio and the text lead from there.
    """

    name: str | None = None
    hop: float = 0.01
    framing: Literal["centred", "whole"] = "centred"
    line_length: int = 42
    cues: Literal["sentences", "lines"] | None = None
    word_times: bool | None = None
    folder: Path | None = None

    def __post_init__(self) -> None:
        if not 1e-6 <= self.hop <= 1:
            raise InputError(f"The hop is a time of up to a second, such as 0.0125 or 256/22050, not {self.hop:g}.")
        if self.line_length < 1:
            raise InputError(f"A line of a subtitle cannot be {self.line_length} characters long.")
        if self.cues not in (None, "sentences", "lines"):
            raise InputError(f'The cues must be "sentences" or "lines", not "{self.cues}".')
        if self.framing not in ("centred", "whole"):
            raise InputError(f'The framing must be "centred" or "whole", not "{self.framing}".')
