"""The marks of transcribers: CHAT, conversation analysis, Santa Barbara, FAVE and CORAAL.

A mark that is surely no speech becomes an aside, or is hidden where it clings to a word. What may be speech becomes
optional. Words in brackets need no rule here, since the aligner always lets the audio decide on those.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from phonograph.annotation.formats.typed.spans import outermost, set_apart
from phonograph.annotation.transcript import Span, Transcript

JOINER = "\u2060"  # Invisible, and passed over when a word is looked up.

_LETTER = r"[^\W\d_]"
_TAG = r"[A-Z@%][A-Z\d@]{0,11}"
_INSIDE_BRACKETS = r"[^\[\]\r\n]{0,200}"
# Overlap is marked from wherever it starts, even inside a word, and often with no closing bracket.
_UNCLOSED = rf"\[(?!{_INSIDE_BRACKETS}\])"
_OVERLAP = rf"(?<=[\w:=])(\[){_INSIDE_BRACKETS}(\])|(\[){_INSIDE_BRACKETS}(\])(?=[:=]*\w)|{_UNCLOSED}|(?<=\w)\](?=\w)"
_NOTHING = "(?!)"


class Convention(NamedTuple):
    """Patterns for a way of transcribing. Of a pattern with groups, only the groups count.

    Attributes:
        signs: Marks that no other text has. Its other patterns apply only where one of them occurs.
        signs_in_talk: Marks that prose may have too, and so count only in a text with speakers or times.
    """

    signs: str
    signs_in_talk: str = _NOTHING
    asides: str = _NOTHING
    optional: str = _NOTHING
    hidden: str = _NOTHING


# These are unmistakable one by one, and most come from CHAT, FAVE and CORAAL.
COMMON = Convention(
    signs=r"[(/+&\[]|xxx|yyy",
    asides=(
        r"\b(?:xxx|yyy)\b|\((?:\.{1,3}|pause [\d.]+)\)|/(?:RD-[A-Z]+(?:-\d+)?|unintelligible|inaudible|crosstalk|\?+)/"
        rf"|(?<={_LETTER}- )\+{_LETTER}[\w'’]*"  # FAVE's "stair- +staircase" names the word that was meant.
    ),
    # A pause; and a "[Footnote 1: ...]" that is too long to be taken for a note.
    optional=r"\(\d{0,3}\.\d{1,2}\)|\[[A-Z]\w{1,20}(?: \w{1,4})?:[^\[\]]{150,5000}\]",
    hidden=rf"(?<!\S)&[-~](?={_LETTER})|(\[){_INSIDE_BRACKETS}(\]\(https?://[^\s()]{{1,500}}\))",
)
TALK = Convention(
    signs=_NOTHING,
    signs_in_talk=r"[(\[]",
    optional=rf"(?<![(\w])\({_LETTER}[^()\r\n]{{1,80}}\)(?![\w)])",  # A direction, or a doubtful hearing.
)
TIERS = Convention(signs=r"\[", hidden=_UNCLOSED)
CHAT = Convention(
    signs=rf"(?<!\S)(?:&[=+-]{_LETTER}|\[/{{1,3}}\]|\[[:*] |\[[<>]\d?\]|\+(?:\.\.[.?]|/+[.?])|\x15)",
    asides=(
        r"\[(?:[/<>?!*:%+^#-]|=(?!! )|x \d|e\])[^\[\]]{0,200}\]|\x15[^\x15]{0,200}\x15|&\*\S+|\bwww\b(?!\.\w)"
        rf"|(?<![^\s<])0(?:{_LETTER}\S*|(?= *[.\[]))|\((?:\d+:)?\d+\.\d*\)|&[{{}}]\S+"
    ),
    hidden=(
        rf"(?<!\[)[<>](?!\d?\])|(?<=\[)=!|(?<!\S)\+[^\w\s]+|(?<!\S)&(?={_LETTER})|↫[^↫\s]{{1,40}}↫|[‹›„‡⌈⌉⌊⌋↑↓≠ˈˌ°∆∇]"
        rf"|(?<={_LETTER})(?:[:^]+|[@$][a-z][\w:$&+]*|\([\w'’]{{1,20}}\))|\([\w'’]{{1,20}}\)(?=\w)"
    ),
)
JEFFERSON = Convention(
    signs=rf"(?<!\S)(?:\(\.\)|[.·]hh+\b|°{_LETTER})|[↑↓]{_LETTER}|{_LETTER}:::",
    signs_in_talk=rf"\(\d\.\d\)|{_LETTER}::|[a-z]:[a-z]|{_LETTER}=(?!\S)|(?<!\S)={_LETTER}",
    asides=r"(?<![\w:])(?:[.·°]h+|hh+|\.(?:tch|pt|mt))(?![\w:])|\(\d{1,2}\.\d{1,2}\)",
    hidden=(
        rf"(?<={_LETTER})(?:[:=°£#~*^<>↑↓_¿]|\(h+\))+|[=°£#~*^<>↑↓_]{{1,8}}(?=[\[(]?{_LETTER})|(?<![\w ])[=°£<>]+|=(?=\[)"
        rf"|{_OVERLAP}"
    ),
)
SANTA_BARBARA = Convention(
    signs=(
        rf"\((?:Hx|TSK)\)|<(?P<tag>{_TAG}) [^<>]{{1,500}}\b(?P=tag)>|<@ ?\w[^<>]{{1,500}}@>"
        r"|\[(?P<overlap>\d)[^\d\[\]]{2,200}(?P=overlap)\]"
    ),
    signs_in_talk=rf"\(H\)|[a-z]=[a-z]|(?<!\S)(?:\.\.|@@+)(?!\S)|<{_TAG} ",
    asides=r"(?<!\()\([A-Z][A-Zx_=]{0,20}\)|(?<![^\W\d])(?<![<@])(?:@+|X+)(?![^\W\d]|[>@-])|(?:\.\.\.)?\(\d{0,2}\.\d\)|\(0\)",
    optional=r"<X ([^<>\r\n]{1,200}) X>",
    hidden=(
        rf"<<?{_TAG}(?![a-z])|(?<![^\W\d]){_TAG}>>?|<[@%]|[@%]>|\[\d(?!\d)[%=]*|(?<!\d)\d\]|[\[\]]|(?<!\S)&(?!\S)(?= *(?:[\r\n]|$))"
        rf"|(?<={_LETTER})[=%@]+|(?<![\w@])[=%@~!#*^`]{{1,8}}(?={_LETTER})|(?<!\d)[%=]+"
    ),
)

_SOUND = re.compile(r"(?<!\w)&=([\w:]+)")
_COMPOUND = re.compile(rf"(?<={_LETTER})\+(?={_LETTER})")
_FRAGMENT = re.compile(rf"(?<!\w)&\+({_LETTER}+)")
_ANY_MARK = re.compile(r"[(/+&<\[°↑↓·\x15]|xxx|yyy|\.hh|:::")


def mark_conventions(transcript: Transcript, *known: Convention) -> Transcript:
    """Return the transcript with the marks set apart of the `known` conventions, and of those whose signs it has."""
    is_talk = bool(transcript.segments)
    if not (known or is_talk or _ANY_MARK.search(transcript.text)):
        return transcript
    text = transcript.spoken
    found = [each for each in (COMMON, TALK) if _has_signs(text, each, is_talk)]
    # CHAT shares marks with the other two, and reads them in its own way.
    if CHAT in known or _has_signs(text, CHAT, is_talk):
        found = [COMMON, CHAT]
    else:
        found += [each for each in (JEFFERSON, SANTA_BARBARA) if _has_signs(text, each, is_talk)]
    if not (conventions := [*dict.fromkeys([*found, *known])]):
        return transcript
    asides = [span for each in conventions for span in _spans(each.asides, text)]
    optional = [span for each in conventions for span in _spans(each.optional, text)]
    hidden = [span for each in conventions for span in _spans(each.hidden, text)]
    changes = dict(_hide(text, hidden)) | dict(_rewrite(text, CHAT in conventions))
    respellings = tuple((start, changes[start, end]) for start, end in outermost(changes))
    return set_apart(replace(transcript, respellings=respellings), asides, optional)


def _has_signs(text: str, convention: Convention, is_talk: bool) -> bool:
    return bool(re.search(convention.signs, text) or (is_talk and re.search(convention.signs_in_talk, text)))


def _spans(pattern: str, text: str) -> Iterator[Span]:
    for match in re.finditer(pattern, text) if pattern != _NOTHING else ():
        groups = [match.span(group) for group in range(1, match.re.groups + 1) if match[group]]
        yield from groups or [match.span()]


def _hide(text: str, spans: list[Span]) -> Iterator[tuple[Span, str]]:
    """Yield each run of marks with what is read in its place: spaces, or inside a word what holds it together."""
    runs: list[Span] = []
    for start, end in sorted(spans):
        if runs and start <= runs[-1][1]:
            runs[-1] = runs[-1][0], max(end, runs[-1][1])
        else:
            runs.append((start, end))
    for start, end in runs:
        following = text[end : end + 1] or " "
        is_inside = text[max(start - 1, 0) : start].isalpha() and (following.isalpha() or following in "'’-")
        yield (start, end), (JOINER if is_inside else " ") * (end - start)


def _rewrite(text: str, is_chat: bool) -> Iterator[tuple[Span, str]]:
    """Yield CHAT's `&=laughs`, `&+stair` and `ice+cream` as others write them: `[laughs]`, `stair-` and `ice-cream`."""
    for match in _COMPOUND.finditer(text) if is_chat else ():
        yield match.span(), "-"
    for match in _SOUND.finditer(text) if "&=" in text else ():
        yield match.span(), f"[{match[1]}]"
    for match in _FRAGMENT.finditer(text) if "&+" in text else ():
        yield match.span(), f"{match[1]}-{JOINER}"
