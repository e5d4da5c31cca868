"""MP3, m4a, video and whatever else libsndfile does not read, through FFmpeg's libraries."""

import math
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import IO, Any

import av
import numpy as np

from phonograph.audio.info import AudioInfo, Samples, Track, check_finite
from phonograph.errors import InputError

# Only containers that hold their own audio: a playlist would make FFmpeg open other files and addresses.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,dv,eac3,flac,flv,loas,matroska,mov,mp3,mpeg,mpegts,mxf,"
    "nistsphere,ogg,rm,shn,tta,voc,w64,wav,wv"
)
# No protocol has this name, so whatever a container refers to, only the file that we hand over can be read.
_CONFINED = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
# Before its release 19, PyAV refuses a file whose tags are not UTF-8, unless told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
# libsndfile's names, where they are not FFmpeg's in capitals and without the byte order.
_SUBTYPES = {"mp3": "MPEG_LAYER_III", "pcm_f32": "FLOAT", "pcm_f64": "DOUBLE", "pcm_alaw": "ALAW", "pcm_mulaw": "ULAW"}
_SUBTYPES |= {f"pcm_s{bits}": f"PCM_{bits}" for bits in (16, 24, 32)}
# A broadcast's header does not describe its sound, which FFmpeg looks for only in the first seconds unless told.
_LONG_PROBE = {"probesize": str(2**29), "analyzeduration": str(3600 * 10**6)}
_BROADCASTS = ("MPEG", "MPEGTS", "OGG", "FLV")
_BLOCK_FRAMES = 1 << 15
_LEAD_IN_SECONDS = 1.0
_MIN_GAP_SECONDS = 0.02  # A smaller jump in the time stamps is rounding.
_MAX_BROADCAST_GAP_SECONDS = 600.0  # In a broadcast, a larger jump is a clock that was set, and no pause.
_MAX_GAP_SECONDS = 24 * 3600.0
# These have no time stamps. Nor have MP3 and ADTS, whose holes are filled before they come here.
_UNSTAMPED = ("AC3", "EAC3", "DTS", "LOAS", "AMR")


class FFmpegDecoder:
    """An audio track of a file, on the clock of its video: where the track has a hole, there is silence.

    Attributes:
        tracks: Those that can be decoded, this one first.
    """

    def __init__(self, file: IO[bytes], name: str, *, track: int | None = None, overlong_wav: bool = False) -> None:
        self.name = name
        options = _CONFINED | ({"ignore_length": "1"} if overlong_wav else {})
        self._container = _open(file, name, options)
        if self._container.format.name.upper() in _BROADCASTS and not any(
            map(_can_decode, self._container.streams.audio)
        ):
            self.close()
            self._container = _open(file, name, options | _LONG_PROBE)
        streams = list(self._container.streams.audio)
        if track is not None and not 0 <= track < len(streams):
            self.close()
            finding = f"it has {len(streams)} audio track(s), counted from 0, so there is no track {track}."
            raise InputError.at(name, finding)
        stream = self._container.streams.best("audio") if track is None else streams[track]
        if not isinstance(stream, av.AudioStream) or not (codec := stream.codec_context) or not codec.channels:
            self.close()
            raise InputError.at(name, "this file has no audio track that can be decoded.")
        self._stream, self._layout = stream, codec.layout
        in_order = sorted(filter(_can_decode, streams), key=lambda each: each.index != stream.index)
        self.tracks = [Track(streams.index(each), each.language) for each in in_order]
        self._origin = (self._container.start_time or 0) / av.time_base
        coding = codec.codec.canonical_name.removesuffix("le").removesuffix("be")
        subtype, container = _SUBTYPES.get(coding, coding.upper()), self._container.format.name.split(",")[0].upper()
        frames = round(self._claimed_seconds() * codec.sample_rate)
        self.info = AudioInfo(codec.sample_rate, frames, codec.channels, subtype, container)

    def blocks(self, start: int, stop: int | None) -> Iterator[Samples]:
        try:
            for position, block in self._placed_blocks(self._seek(start)):
                if stop is not None and position >= stop:
                    return
                wanted = block[max(start - position, 0) : None if stop is None else stop - position]
                if len(wanted):
                    check_finite(wanted, self.name)
                    yield wanted
        except (av.FFmpegError, OSError) as error:
            raise InputError.at(self.name, f"this audio is damaged or cut short ({error.strerror}).") from error

    def close(self) -> None:
        self._container.close()

    def _claimed_seconds(self) -> float:
        if self._stream.duration and self._stream.time_base:
            return float(self._stream.duration * self._stream.time_base)
        # Matroska gives only the file's length, and in a video the sound may well end before that.
        return (self._container.duration or 0) / av.time_base if len(self._container.streams) == 1 else 0.0

    def _seek(self, frame: int) -> bool:
        """Go to a little before `frame`, so that the codec has settled by then; say whether that was a jump."""
        seconds = frame / self.info.sample_rate - _LEAD_IN_SECONDS
        # Other containers seek by estimate, or stamp time too coarsely to find a sample.
        if seconds <= 0 or self.info.format not in ("MP3", "MOV") or not self._stream.time_base:
            return False
        self._container.seek(int((self._origin + seconds) / self._stream.time_base), stream=self._stream)
        return True

    def _placed_blocks(self, jumped: bool) -> Iterator[tuple[int, Samples]]:
        """Yield each block with the number of its first frame."""
        rate, position = self.info.sample_rate, 0
        may_be_set = self.info.format in _BROADCASTS
        for seconds, run in _unbroken_runs(self._frames()):
            gap, silence = round((seconds - self._origin) * rate) - position, 0
            longest = _MAX_BROADCAST_GAP_SECONDS if may_be_set and position else _MAX_GAP_SECONDS
            if jumped:
                position, jumped = gap, False
            elif _MIN_GAP_SECONDS * rate < gap < longest * rate:
                silence = gap
            for block in chain(self._silence(silence), self._as_float(run)):
                yield position, block
                position += len(block)

    def _frames(self) -> Iterator[av.AudioFrame]:
        """Decode past a damaged packet, as a player does, unless there is nothing else."""
        damage, decoded = None, False
        for packet in self._container.demux(self._stream):
            try:
                frames = self._stream.decode(packet)
            except (av.InvalidDataError, av.error.UndefinedError) as error:
                if decoded and not damage and self.info.format in _UNSTAMPED:
                    finding = f"this audio is damaged at {float((packet.pts or 0) * packet.time_base):,.1f} s"
                    warnings.warn(f"{self.name}: {finding}, so later times may be early.", stacklevel=2)
                damage = error
            else:
                decoded = decoded or bool(frames)
                yield from frames
        if damage and not decoded:
            raise damage

    def _silence(self, frames: int) -> Iterator[Samples]:
        for done in range(0, frames, _BLOCK_FRAMES):
            yield np.zeros((min(frames - done, _BLOCK_FRAMES), self.info.channels), np.float32)

    def _as_float(self, run: Iterable[av.AudioFrame]) -> Iterator[Samples]:
        resampler = av.AudioResampler("flt", self._layout, self.info.sample_rate, frame_size=_BLOCK_FRAMES)
        for frame in chain(run, [None]):
            for converted in resampler.resample(frame):
                yield converted.to_ndarray().reshape(-1, self.info.channels).astype(np.float32, copy=False)


def _open(file: IO[bytes], name: str, options: dict[str, str]) -> av.container.InputContainer:
    file.seek(0)
    try:
        return av.open(_Unnamed(file), "r", container_options=options, **_ANY_TAGS)
    except (av.FFmpegError, OSError) as error:
        raise InputError.at(name, "this is not audio or video in any known format, or it is damaged.") from error


def _can_decode(stream: av.AudioStream) -> bool:
    return bool(stream.codec_context and stream.codec_context.channels)


def _unbroken_runs(frames: Iterable[av.AudioFrame]) -> Iterator[tuple[float, Iterator[av.AudioFrame]]]:
    """Group frames that follow on without a hole or a change of format, each run with its start in seconds."""
    start, end = 0.0, -math.inf

    def run_of(frame: av.AudioFrame) -> tuple[float, int, str, str]:
        nonlocal start, end
        if frame.time is not None and frame.time > end + _MIN_GAP_SECONDS:
            start = end = frame.time
        end += frame.samples / frame.sample_rate
        return start, frame.sample_rate, frame.layout.name, frame.format.name

    return ((key[0], run) for key, run in groupby(frames, run_of))


class _Unnamed:
    """A file without its name, which FFmpeg would take as a hint of the format."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self._seek, self.tell = file.read, file.seek, file.tell

    def seek(self, offset: int, whence: int) -> int:
        """A damaged index may point anywhere. FFmpeg takes -1 for a failure, where PyAV would print an exception."""
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1
