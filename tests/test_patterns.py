import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"


def test_no_pattern_has_a_possessive_quantifier_on_a_group():
    """Python 3.11.0 to 3.11.4 match those wrongly. An atomic group around the repeat means the same, and works."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    assert [path.name for path in SOURCE.rglob("*.py") if possessive.search(path.read_text(encoding="utf-8"))] == []
