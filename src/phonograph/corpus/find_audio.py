"""Finding the audio that a manifest names, wherever the corpus has been moved since it was written."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from phonograph.audio.sources import AudioSource
from phonograph.corpus.records import Options
from phonograph.errors import InputError

_LEADING_VARIABLE = re.compile(r"(?:\$\w+|\$?\{\w+\})[/\\]")
_FLAC = re.compile(r"(?:\S*/)?flac(?: +(?:-[cds]+|--decode|--stdout|--silent))+ +(?P<file>.+)")
_SPH2PIPE = re.compile(r"(?:\S*/)?sph2pipe(?: +(?:-f +(?:wav|rif|sph)|-[pua]|-c +(?P<side>[12])))* +(?P<file>.+)")
_SHELL_SYNTAX = re.compile(r"[|;&<>`$*?]")
# Where Common Voice and LJSpeech keep the audio, beside manifests that give only its name.
_USUAL_FOLDERS = ("clips", "wavs")
_MAX_PATH = 4096


class Listed(NamedTuple):
    """Audio as a corpus writes it: a path or a command, and maybe one channel."""

    text: str
    channel: int | None = None
    is_command: bool = False


class Locator:
    """Finds the audio for the manifests of one `folder`."""

    def __init__(self, folder: Path, options: Options) -> None:
        self._options, self._base = options, options.audio_root or folder
        # Recipes write paths from their own root, which is the working folder or lies above the manifest.
        above = Path(os.path.normpath(folder.absolute())).parents[:3]
        usual = [folder / name for name in _USUAL_FOLDERS]
        self._roots = [options.audio_root] if options.audio_root else [folder, Path(), *usual, *above]
        self._old_root: str | None = None

    def find(self, listed: Listed) -> Path | AudioSource:
        """Return what `load_audio` takes.

        Raises:
            InputError: If there is no such file, or it is a command that may not run.
        """
        if listed.is_command:
            listed = _read_directly(listed) or listed
        if not listed.is_command:
            path = self._find_file(listed.text)
            return path if listed.channel is None else AudioSource(path, listed.channel)
        if not self._options.run_commands:
            raise InputError(
                f'the audio comes from the command "{listed.text:.500}", which was not run. '
                "If you trust this corpus, allow its commands with --run-commands."
            )
        return AudioSource(channel=listed.channel, command=listed.text)

    def mirror(self, audio: Path | AudioSource) -> str:
        """Return the audio's path from where it parts with the manifest's, without its suffix."""
        path = audio.path if isinstance(audio, AudioSource) else audio
        if path is None:
            return "command"
        try:
            relative = os.path.relpath(path, self._base)
        except ValueError:  # On Windows, no relative path leads to another drive.
            relative = os.path.splitdrive(path)[1].lstrip("\\/")
        return "/".join(part for part in Path(relative).with_suffix("").parts if part != "..")

    def _find_file(self, written: str) -> Path:
        relative = written[variable.end() :] if (variable := _LEADING_VARIABLE.match(written)) else written
        slashed = relative.replace("\\", "/")
        for spelling in dict.fromkeys([relative, slashed]):
            for root in self._roots:
                if _is_file(path := root / spelling):
                    if self._old_root is None and not Path(spelling).is_absolute():
                        self._old_root = ""
                    return path
        if self._options.audio_root and (moved := self._find_moved(slashed[:_MAX_PATH])):
            return moved
        advice = "" if self._options.audio_root else " If it lies under another folder, give that as --audio-root."
        raise InputError(f'the audio file "{written:.500}" does not exist.{advice}')

    def _find_moved(self, written: str) -> Path | None:
        """The first file that is found shows which start of the paths the audio root has taken the place of."""
        starts = (written[: slash.end()] for slash in re.finditer("/+", written))
        for start in starts if self._old_root is None else [self._old_root]:
            if written.startswith(start) and _is_file(path := self._base / written[len(start) :]):
                self._old_root = start
                return path
        return None


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a long name)


def _read_directly(command: Listed) -> Listed | None:
    """Return the file that a command only unpacks, as the usual calls of flac and sph2pipe do."""
    text = command.text.strip().replace("\t", " ")
    match = len(text) < _MAX_PATH and (_FLAC.fullmatch(text) or _SPH2PIPE.fullmatch(text))
    if not match or _SHELL_SYNTAX.search(match["file"]):
        return None
    try:
        (file,) = shlex.split(match["file"])
    except ValueError:
        return None
    side = match.groupdict().get("side")
    return Listed(file, int(side) - 1 if side else command.channel)
