"""Variables in manifests. Only names that the caller gives are variables: `$5` and `{laugh}` are text."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any


class _Substitution:
    """Replaces each spelling by its value in one pass, so that no value is searched in its turn."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        longest_first = sorted(values, key=len, reverse=True)
        patterns = (re.escape(form) + ("" if form[-1] in "{}" else r"(?!\w)") for form in longest_first)
        self._split = re.compile(f"({'|'.join(patterns)})").split

    def fill(self, text: str) -> str:
        parts = self._split(text)
        parts[1::2] = map(self._values.__getitem__, parts[1::2])
        return "".join(parts)


class DollarVariables(_Substitution):
    """`$name` and `${name}`, as in CSV manifests."""

    def __init__(self, replacements: Mapping[str, Any]) -> None:
        super().__init__(
            {form: str(value) for name, value in replacements.items() for form in (f"${name}", f"${{{name}}}")}
        )

    def fill_all(self, texts: list[str]) -> list[str]:
        # One search of them all is several times quicker than one each, and no text file holds a NUL.
        joined = "\0".join(texts) if self._values else ""
        return self.fill(joined).split("\0") if "$" in joined else texts


class BraceVariables(_Substitution):
    """`{name}`, with `{{` and `}}` for single braces, as in JSON manifests."""

    def __init__(self, replacements: Mapping[str, Any]) -> None:
        super().__init__({f"{{{name}}}": str(value) for name, value in replacements.items()} | {"{{": "{", "}}": "}"})
        self._fill_head = lru_cache(1024)(self.fill)

    def fill_in_place(self, values: list[Any]) -> int:
        """Fill the strings of parsed JSON at any depth, and return the number of keys that were met on the way."""
        containers: list[Any] = [values]
        keys, fill_head = 0, self._fill_head
        for container in containers:
            if is_object := type(container) is dict:
                keys += len(container)
            for key, value in container.items() if is_object else enumerate(container):
                if (kind := type(value)) is str:
                    if "}" in value or "{" in value:
                        # Most paths are alike up to their last brace.
                        head, brace, tail = value.rpartition("}")
                        container[key] = self.fill(value) if "{" in tail else fill_head(head + brace) + tail
                elif kind is dict or kind is list:
                    containers.append(value)
        return keys
