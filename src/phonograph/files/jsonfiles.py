"""JSON and JSON lines, in which a repeated key is an error and no entry is lost."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from phonograph.errors import InputError
from phonograph.files import StrPath

_CAUSES = {RecursionError: "it is nested too deeply", MemoryError: "there is not enough memory to read it"}
# In a JSON document, no object can follow another without a comma between them.
_OBJECT_AFTER_OBJECT = re.compile(r"\}[ \t]*[\r\n]\s*\{")


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return a JSON object's pairs as a dict, or raise `ValueError` for a key that it repeats."""
    entries = dict(pairs)
    if len(entries) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f'the key "{key}" occurs more than once')
    return entries


def is_json_lines(text: str) -> bool:
    """Say whether the text holds an object on each line, rather than one document."""
    return not text[:1000].lstrip().startswith("[") and bool(_OBJECT_AFTER_OBJECT.search(text, 0, 1 << 22))


def parse_json(text: str, path: StrPath) -> Any:
    """Return one JSON document."""
    value = _parse(json.JSONDecoder(object_pairs_hook=unique_keys), text, path, None)
    if isinstance(value, InputError):
        raise value
    return value


def parse_json_lines(lines: Iterable[str], path: StrPath) -> Iterator[tuple[int, Any]]:
    """Yield each line's number with its value, or with an `InputError` that says why it has none."""
    decoder = json.JSONDecoder(object_pairs_hook=unique_keys)
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield number, _parse(decoder, line.rstrip(), path, number)


def _parse(decoder: json.JSONDecoder, text: str, path: StrPath, line: int | None) -> Any:
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        return InputError(f"{path}, line {line or error.lineno}: this is not JSON. {error.msg}: column {error.colno}.")
    except (ValueError, RecursionError, MemoryError) as error:
        cause = _CAUSES.get(type(error), error)
        return InputError(f"{path}, line {line}: {cause}." if line else f"{path}: {cause}.")
