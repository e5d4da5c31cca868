"""Mandarin, Cantonese and Japanese, whose characters must be listed, since no rule gives their sounds."""

import gzip
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from pathlib import Path

import msgpack
from sources import Lexicon, read_frequencies

from phonograph.g2p.languages.kana import read_kana
from phonograph.g2p.variants import Phones
from phonograph.text.scripts import HAN, KANA, script_of_letter

_MANDARIN_WORDS = 45_000
_CANTONESE_WORDS = 15_000
_JAPANESE_WORDS = 40_000
_MOST_READINGS = 3
_READING_COST_MARGIN = 3500  # In the units of IPADIC's costs. A rarer reading of a word is left out.
_COMMON_CHARACTERS = [chr(code) for code in range(0x4E00, 0x9FA6)]


def _parse(table: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in table.split())


_INITIALS = _parse(
    "b=p p=pʰ m=m f=f d=t t=tʰ n=n l=l g=k k=kʰ h=x j=t͡ɕ q=t͡ɕʰ x=ɕ zh=ʈ͡ʂ ch=ʈ͡ʂʰ sh=ʂ r=ɻ z=t͡s c=t͡sʰ s=s ="
)
# A star stands where the tone is written.
_FINALS = _parse(
    "a=a* o=w,o* e=ɤ* ê=ɛ* ai=aɪ̯* ei=eɪ̯* ao=aʊ̯* ou=oʊ̯* an=a*,n en=ə*,n ang=ɑ*,ŋ eng=ə*,ŋ ong=ʊ*,ŋ er=ɚ* i=i* ia=j,a* "
    "ie=j,ɛ* iao=j,aʊ̯* iou=j,oʊ̯* ian=j,ɛ*,n in=i*,n iang=j,ɑ*,ŋ ing=i*,ŋ iong=j,ʊ*,ŋ u=u* ua=w,a* uo=w,o* uai=w,aɪ̯* "
    "uei=w,eɪ̯* uan=w,a*,n uen=w,ə*,n uang=w,ɑ*,ŋ ueng=w,ə*,ŋ v=y* ve=ɥ,ɛ* van=ɥ,ɛ*,n vn=y*,n =ə*,n"
)
_TONES = {"1": "˥", "2": "˧˥", "3": "˨˩˦", "4": "˥˩"}
_CANTONESE_SYLLABLE = re.compile("(ts?ʰ?|[pk]ʷ?ʰ?ʷ?|[mnŋfshljw])?([^˥˧˨˩]+?)([mnŋptk]?)([˥˧˨˩]+)")
# Particles that are not said as they are spelt, and counted forms that the reader's list lacks.
_JAPANESE_EXCEPTIONS = {
    "は": ["わ"],
    "へ": ["え"],
    "一": ["いち", "ひと", "いっ"],
    "人": ["ひと", "にん", "じん"],
    "〇": ["れい"],
}


def simplifications(data: Path) -> dict[str, str]:
    """Return the simplified form of each traditional character."""
    packed = gzip.decompress((data / "wordfreq" / "data" / "_chinese_mapping.msgpack.gz").read_bytes())
    pairs = msgpack.unpackb(packed, strict_map_key=False).items()
    return {chr(code): simple for code, simple in pairs if 0x4E00 <= code <= 0x9FA5 and "一" <= simple <= "龥"}


@cache
def _read_pinyin(syllable: str) -> Phones:
    from pypinyin.contrib.tone_convert import to_finals, to_initials, to_tone3

    initial, final = to_initials(syllable), to_finals(syllable)
    said = "ɨ*" if final == "i" and initial in ("z", "c", "s", "zh", "ch", "sh", "r") else _FINALS[final]
    said = said.replace("*", _TONES.get(to_tone3(syllable)[-1], ""))
    return tuple(filter(None, [_INITIALS[initial], *said.split(",")]))


def _is_written_in(word: str, scripts: set[str]) -> bool:
    return scripts.issuperset(map(script_of_letter, word))


def read_mandarin(data: Path) -> Lexicon:
    """Return the commonest words first, then every other common character, and the syllables of pinyin."""
    from pypinyin import pinyin

    frequent = (word for word in read_frequencies("zh", data) if _is_written_in(word, {HAN}))
    traditional = simplifications(data)
    lexicon: Lexicon = {}
    syllables = set()
    for word in [*islice(frequent, _MANDARIN_WORDS), "〇", *_COMMON_CHARACTERS]:
        readings = pinyin(word, heteronym=len(word) == 1, errors="ignore")
        if len(readings) == len(word) and word not in traditional:
            rows = (
                [[each] for each in readings[0][:_MOST_READINGS]]
                if len(word) == 1
                else [[each for each, *_ in readings]]
            )
            lexicon[word] = [sum(map(_read_pinyin, row), ()) for row in rows]
            syllables.update(rows[0])
    return lexicon | {syllable: [_read_pinyin(syllable)] for syllable in sorted(syllables) if not syllable.isascii()}


def read_cantonese(data: Path) -> Lexicon:
    """Return the words in simplified characters, as they are looked up; those that are common in Mandarin first."""
    simplify, lexicon = str.maketrans(simplifications(data)), defaultdict(list)
    uses: Counter[tuple[str, Phones]] = Counter()
    for line in (data / "ipa-dict" / "data" / "yue.txt").read_text(encoding="utf-8").splitlines():
        word, transcriptions = line.split("\t")
        if len(word) <= 4 and all("一" <= character <= "龥" or "㐀" <= character <= "䶵" for character in word):
            for transcription in transcriptions.replace(":", "ː").replace("/", "").split(", "):
                parts = _CANTONESE_SYLLABLE.findall(transcription.replace(" ", ""))
                said = [tuple(filter(None, (onset, vowel + tone, coda))) for onset, vowel, coda, tone in parts]
                lexicon[word.translate(simplify)].append(sum(said, ()))
                uses.update(zip(word.translate(simplify), said, strict=False) if ", " not in transcriptions else ())
    for word, variants in lexicon.items():
        variants.sort(key=lambda phones: -uses[word, phones])
    frequencies = read_frequencies("zh", data)
    ranked = sorted(lexicon, key=lambda word: (-frequencies.get(word, 0), len(word)))
    return {word: lexicon[word] for rank, word in enumerate(ranked) if rank < _CANTONESE_WORDS or len(word) == 1}


def read_japanese(data: Path) -> Lexicon:
    """Return the commonest words first, and then each kanji with the readings that it has in those words."""
    from janome.tokenizer import Tokenizer

    reader = Tokenizer()

    def read(word: str) -> list[str]:
        entries = [entry for entry in reader.sys_dic.lookup(word.encode(), reader.matcher) if entry[1] == word]
        entries.sort(key=lambda entry: entry[4])
        others = [
            reader.sys_dic.lookup_extra(entry[0])[-1]
            for entry in entries
            if entry[4] < entries[0][4] + _READING_COST_MARGIN
        ]
        alone = "".join(token.phonetic for token in reader.tokenize(word))
        readings = [kana for kana in dict.fromkeys([alone, *others]) if _is_written_in(kana, {KANA})]
        return readings or ([word] if _is_written_in(word, {KANA}) else [])

    frequent = (word for word in read_frequencies("ja", data) if _is_written_in(word, {HAN, KANA}))
    readings = {word: read(word) for word in [*islice(frequent, _JAPANESE_WORDS), *_COMMON_CHARACTERS]}
    for kanji, found in _find_kanji_readings(readings).items():
        readings[kanji] = [*readings.get(kanji, [])[:2], *found, *readings.get(kanji, [])[2:]]
    return {
        word: [*dict.fromkeys(map(read_kana, kana))][: _MOST_READINGS + (len(word) == 1)]
        for word, kana in (readings | _JAPANESE_EXCEPTIONS).items()
        if kana
    }


def _find_kanji_readings(readings: dict[str, list[str]]) -> dict[str, list[str]]:
    """Return the commonest reading of each kanji in compounds of two, where it is plain how they part."""
    syllable = ".[ャュョ]?[ンーイウクキツチッ]?"
    counts: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for word, kana in readings.items():
        if len(word) == 2 and kana and _is_written_in(word, {HAN}):
            parts = re.fullmatch(f"({syllable})(?![ンーッャュョ])({syllable})", kana[0])
            for kanji, part in zip(word, parts.groups() if parts else (), strict=False):
                counts[kanji][part] += 1
    return {kanji: [max(found, key=found.__getitem__)] for kanji, found in counts.items()}
