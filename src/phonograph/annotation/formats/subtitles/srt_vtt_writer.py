"""Write SRT and WebVTT: a transcript's own cues retimed, or new ones."""

import html
import re
from collections.abc import Iterator

from phonograph.annotation.alignment import Alignment
from phonograph.annotation.formats.options import WriteOptions
from phonograph.annotation.formats.subtitles.new_cues import make_captions
from phonograph.annotation.formats.subtitles.retiming import retime
from phonograph.annotation.formats.subtitles.srt_vtt import JOINER, TIME_TAG, plain_text
from phonograph.annotation.transcript import Cue


def render_srt(alignment: Alignment, options: WriteOptions) -> str:
    """Write numbered cues."""
    return "".join(
        f"{number}\n{_times(cue, ',')}\n{cue.text}\n\n"
        for number, cue in enumerate(_cues(alignment, options, as_vtt=False), 1)
    )


def render_vtt(alignment: Alignment, options: WriteOptions) -> str:
    """Write cues, with a voice tag for each of several speakers."""
    blocks = [alignment.transcript.preamble or "WEBVTT"]
    for cue in _cues(alignment, options, as_vtt=True):
        blocks += [cue.comment, "\n".join(filter(None, [cue.identifier, _times(cue, "."), cue.text]))]
    return "".join(f"{block}\n\n" for block in blocks if block)


def _cues(alignment: Alignment, options: WriteOptions, *, as_vtt: bool) -> Iterator[Cue]:
    escape = _escape_vtt if as_vtt else _escape_srt
    if alignment.transcript.cues:
        from_vtt = bool(alignment.transcript.preamble)
        for cue in retime(alignment):
            # The times inside a karaoke cue are as stale as those around it.
            cue = cue._replace(text=TIME_TAG.sub("", cue.text))
            yield cue if from_vtt == as_vtt else Cue(cue.start, cue.end, _convert(cue.text, as_vtt))
        return
    voices = as_vtt and len(alignment.by_speaker()) > 1
    for caption in make_captions(alignment, options.line_length):
        voice = f"<v {escape(' '.join(caption.speaker.split()))}>" if voices and caption.speaker else ""
        yield Cue(caption.start, caption.end, voice + escape(caption.text))


def _convert(text: str, to_vtt: bool) -> str:
    """Carry a cue from one format to the other, with the italics, bold and underlining that both know."""
    escape = _escape_vtt if to_vtt else _escape_srt
    parts = re.split(r"(</?[ibuIBU]>)", text)
    return "".join(part.lower() if odd % 2 else escape(plain_text(part, not to_vtt)) for odd, part in enumerate(parts))


def _escape_vtt(text: str) -> str:
    return html.escape(text, quote=False)


def _escape_srt(text: str) -> str:
    return re.sub(r"<(?=[/\w])|\{(?=\\|\w:)|-(?=>)|\\(?=[hNn])|&(?=#?\w+;)", rf"\g<0>{JOINER}", text)


def _times(cue: Cue, decimal_mark: str) -> str:
    def clock(time: float) -> str:
        seconds, thousandths = divmod(int(time * 1000 + 1e-6), 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{thousandths:03}"

    return f"{clock(cue.start)} --> {clock(cue.end)} {cue.settings}".rstrip()
