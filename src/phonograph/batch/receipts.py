"""What is remembered of a finished file, so that a later run can skip it and still tell its findings."""

import json
from pathlib import Path
from typing import NamedTuple

from phonograph.annotation import Alignment, Findings

VERSION = 1


class Summary(NamedTuple):
    """What a worker tells of one file.

    Attributes:
        skipped: Whether an earlier run wrote the result.
        backup: Where an earlier result went that had been edited, or that another program wrote.
        alignment: The whole result, if it was asked for.
    """

    findings: Findings
    guesses: list[tuple[str, tuple[str, ...]]]
    skipped: bool = False
    backup: Path | None = None
    alignment: Alignment | None = None


class Receipt(NamedTuple):
    """Digests of what a result was made from and of what was written, with its summary."""

    source: str
    written: str
    summary: Summary


def write_receipt(path: Path, receipt: Receipt) -> None:
    """Write in place, which is quicker than atomically: half a receipt is read as none."""
    findings, guesses, *_ = receipt.summary
    content = {"version": VERSION, "source": receipt.source, "written": receipt.written}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content | {"findings": vars(findings), "guesses": guesses}))


def read_receipt(path: Path) -> Receipt | None:
    """A receipt that is absent, damaged or from a later release only means that the work is done again."""
    try:
        content = json.loads(path.read_bytes())
        guesses = [(word, tuple(phones)) for word, phones in content["guesses"]]
        summary = Summary(Findings(**content["findings"]), guesses)
        return Receipt(content["source"], content["written"], summary) if content["version"] == VERSION else None
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
