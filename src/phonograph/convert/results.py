"""Read a result, or each of a folder's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from phonograph.annotation import Alignment
from phonograph.annotation.formats.loading import RESULT_SUFFIXES
from phonograph.annotation.formats.textgrid import result_tiers
from phonograph.corpus import Problem
from phonograph.corpus.file_names import list_folder, split_suffix
from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.files.results import digest_result, find_receipt


@dataclass(frozen=True)
class StoredResult:
    """One recording's result: its `alignment`, or an `error` that names the file and the cause.

    Attributes:
        id: The file's path inside the folder, without its suffix.
    """

    id: str
    path: Path
    alignment: Alignment | None = None
    error: str | None = None

    @property
    def is_corrected(self) -> bool:
        """Whether phonograph wrote this file, and someone has edited it since."""
        receipt = find_receipt(self.path)
        return receipt is not None and receipt.written != digest_result(self.path)


def read_results(
    source: StrPath, *, encoding: str | None = None, exclude: StrPath | None = None
) -> Iterator[StoredResult]:
    """Yield the result in a file, or each TextGrid and JSON result under a folder. No bad file stops the rest.

    Of a recording that has both, the JSON is taken, since it holds more, unless the TextGrid was corrected.

    Args:
        exclude: A folder inside `source` that is not searched, such as that of the outputs.

    Raises:
        InputError: If a folder holds no result at all.
    """
    source = Path(source)
    if not source.is_dir():
        yield _read(source.stem, source, encoding)
        return
    is_empty = True
    for name, paths in _walk(source, "", Path(exclude).resolve() if exclude else None):
        is_empty = False
        results = [_read(name, path, encoding) for path in paths]
        yield from (result for result in results if result.error)
        if readable := [result for result in results if result.alignment]:
            yield _choose(readable[0], readable[-1])
    if is_empty:
        raise InputError.at(source, "this folder holds no TextGrid and no JSON file.")


def _walk(folder: Path, prefix: str, exclude: Path | None) -> Iterator[tuple[str, list[Path]]]:
    """Yield each id with its files, the JSON first. A link back to a folder above is not followed."""
    files, folders = list_folder(folder)
    namesakes: dict[str, list[Path]] = {}
    for stem, suffix, name in sorted((*split_suffix(name), name) for name in files):
        if suffix in RESULT_SUFFIXES:
            namesakes.setdefault(prefix + stem, []).append(folder / name)
    yield from namesakes.items()
    for name in sorted(folders):
        inner = (folder / name).resolve()
        if inner != exclude and not any(above.resolve().is_relative_to(inner) for above in (folder, *folder.parents)):
            yield from _walk(folder / name, f"{prefix}{name}/", exclude)


def _read(name: str, path: Path, encoding: str | None) -> StoredResult:
    try:
        return StoredResult(name, path, Alignment.load(path, encoding=encoding))
    except (InputError, OSError) as error:
        return StoredResult(name, path, error=str(Problem.from_error(path, error)))


def _choose(json: StoredResult, textgrid: StoredResult) -> StoredResult:
    whole, edited = json.alignment, textgrid.alignment
    if whole is edited or whole is None or edited is None:
        return json
    if find_receipt(textgrid.path) and not textgrid.is_corrected:
        return json
    if [tier.entries for tier in result_tiers(whole) if tier.entries] == [
        tier.entries for tier in result_tiers(edited) if tier.entries
    ]:
        return json
    remarks = (f"It differs from {json.path.name}, and is taken for a correction of it.", *edited.remarks)
    known = replace(edited, audio=whole.audio, track=whole.track, language=whole.language, remarks=remarks)
    return replace(textgrid, alignment=known)
