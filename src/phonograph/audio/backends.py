"""Decoding audio by its content: libsndfile for what it reads exactly, and FFmpeg, slower to load, for the rest."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import IO

from phonograph.audio.headers import is_overlong_wav
from phonograph.audio.holes import fill_holes
from phonograph.audio.info import AudioDecoder, AudioInfo, Samples, Track, check_rate, warn_cut_short
from phonograph.audio.sndfile import SndfileDecoder, open_exact
from phonograph.audio.sources import Audio, name_of, open_seekable
from phonograph.errors import InputError

MAX_HOURS = 24
# How the files start that hold one track: WAV, FLAC, SPHERE, AIFF, Ogg that starts with sound, and MP3 or ADTS.
_ONE_TRACK = re.compile(rb"(?:RIFF|RF64).{4}WAVE|fLaC|NIST|FORM|OggS.{24}(?:.vorbis|OpusHead)|ID3|\xff", re.DOTALL)


@contextmanager
def open_audio(source: Audio, *, seeks: bool = False, track: int | None = None) -> Iterator[AudioDecoder]:
    """Yield a decoder for an audio or video file, whatever its name says. Give `seeks` to start mid-file."""
    with open_seekable(source) as file, closing(_choose_decoder(file, name_of(source), seeks, track)) as decoder:
        check_rate(rate := decoder.info.sample_rate, decoder.name)
        if decoder.info.frames <= (limit := MAX_HOURS * 3600 * rate):
            yield decoder
            return
        # The header may lie, so the length is refused only if there is a sample beyond the limit.
        list(read_frames(decoder, limit, limit + 1))
        with closing(_choose_decoder(file, decoder.name, seeks, track)) as rewound:
            yield rewound


def read_frames(decoder: AudioDecoder, start: int = 0, stop: int | None = None) -> Iterator[Samples]:
    """Yield a decoder's blocks, within the limit on length, and warn if they end far before the header's claim."""
    rate, claimed = decoder.info.sample_rate, decoder.info.frames
    position = start
    for block in decoder.blocks(start, stop):
        position += len(block)
        if position > MAX_HOURS * 3600 * rate:
            raise InputError.at(decoder.name, f"it lasts over {MAX_HOURS} hours, the limit for one file. Split it.")
        yield block
    if position > start and position != stop and claimed - position > max(rate, claimed // 10):
        warn_cut_short(decoder.name, position / rate, claimed / rate)


def audio_info(source: Audio, *, decode: bool = False) -> AudioInfo:
    """Return what a file holds. Its frames are counted if `decode`, or if its format only estimates them."""
    with open_audio(source) as decoder:
        if not decode and isinstance(decoder, SndfileDecoder) and decoder.ends_as_claimed():
            return decoder.info
        return replace(decoder.info, frames=sum(map(len, read_frames(decoder))))


def list_tracks(source: Audio) -> list[Track]:
    """Return the audio tracks that can be decoded, the main one first, if there are several."""
    with open_seekable(source) as file:
        file.seek(0)
        if not (head := file.read(64)) or _ONE_TRACK.match(head):
            return []
    with open_audio(source) as decoder:
        tracks = getattr(decoder, "tracks", [])
    return tracks if len(tracks) > 1 else []


def _choose_decoder(file: IO[bytes], name: str, seeks: bool, track: int | None) -> AudioDecoder:
    with ExitStack() as unless_kept:
        decoder = unless_kept.enter_context(closing(_open_decoder(file, name, seeks, track)))
        if (filled := fill_holes(file, decoder.info.format, name)) is None:
            unless_kept.pop_all()
            return decoder
    return _open_decoder(filled, name, True, track)  # As in seeking, libsndfile would print errors.


def _open_decoder(file: IO[bytes], name: str, seeks: bool, track: int | None) -> AudioDecoder:
    file.seek(0)
    if not (head := file.read(4096)):
        raise InputError.at(name, "this file is empty, so it holds no audio.")
    overlong = is_overlong_wav(file, head)
    if not overlong and track in (None, 0) and (decoder := open_exact(file, head, name, seeks=seeks)):
        return decoder
    from phonograph.audio.ffmpeg import FFmpegDecoder

    return FFmpegDecoder(file, name, track=track, overlong_wav=overlong)
