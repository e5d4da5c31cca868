"""The International Phonetic Alphabet: where its phones part, their features, and the nearest of a model's units."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from phonograph.g2p.variants import Phones

_VOWEL_UNITS = "i ɪ y e ɛ æ ø ə ɨ a ɑ ɔ o ʊ u ã ai au ei oi"
_CONSONANT_UNITS = "p b t d k ɡ ʔ ts tʃ dʒ f v θ ð s z ʃ ʒ ç x ʁ h m n ɲ ŋ l r ɹ j w"
# The units of a model that serves every language. Length, tone, stress and secondary articulation are not among them.
BROAD_UNITS = (*_VOWEL_UNITS.split(), *_CONSONANT_UNITS.split())
TONE_LETTERS = "˥˦˧˨˩"
NON_SYLLABIC, NASALISED, TIE = "\u032f", "\u0303", "\u0361"

_TIES = TIE + "\u035c"
_SYLLABIC = "\u0329\u030d"
_VOICELESS = "\u0325\u030a"
_PROSODY = "ˈˌ'’ʼ.‿-|‖:#↗↘ꜜꜛ↓↑()⁽⁾⁻◌~0123456789,;*+%&–∅𝆑"
_LOOK_ALIKES = str.maketrans(
    {"g": "ɡ", "ӕ": "æ", "ε": "ɛ", "ǝ": "ə", "ә": "ə", "ɩ": "ɪ", "ɷ": "ʊ", "ᵻ": "ɨ", "ᵿ": "ʉ", "ı": "ɯ", "ɿ": "ɨ"}
    | {"ʅ": "ɨ", "ɚ": "ə˞", "ɝ": "ɜ˞", "ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ", "ʨ": "tɕ", "ʥ": "dʑ", "ł": "ɫ"}
    | {"ȵ": "ɲ", "ȶ": "c", "ȡ": "ɟ", "γ": "ɣ", "φ": "ɸ", "δ": "ð", "α": "ɑ", "ᴀ": "a", "ᴇ": "e"}
    | {"ᴜ": "ʊ", "а": "a", "𝼆": "ɬ"}
)


class Vowel(NamedTuple):
    """A vowel's features.

    Attributes:
        height: From 0, close, to 3, open.
        backness: From 0, front, to 2, back.
        glide: Where a falling diphthong ends: -1 front, 1 back, and 0 for any other vowel.
    """

    height: float
    backness: float
    is_rounded: bool
    is_nasal: bool = False
    glide: int = 0


class Consonant(NamedTuple):
    """A consonant's features. Its place runs from 0 at the lips to 9 at the glottis."""

    manner: str
    place: float
    is_voiced: bool


# Height, backness, the unrounded vowel and the rounded one.
_VOWEL_CHART = [
    *[(0, 0, "iy"), (0, 1.2, "ɨʉ"), (0, 1.6, "ɯ-"), (0, 2, "-u"), (0.5, 0.3, "ɪʏ"), (0.5, 1.7, "-ʊ")],
    *[(1, 0, "e-"), (1.2, 0.3, "-ø"), (1.1, 1, "ɘɵ"), (1.1, 1.7, "ɤ-"), (1, 2, "-o"), (1.5, 1, "ə-")],
    *[(2, 0, "ɛ-"), (1.9, 0.4, "-œ"), (1.9, 1, "ɜɞ"), (2.2, 1.6, "ʌ-"), (2, 2, "-ɔ")],
    *[(2.6, 0, "æ-"), (2.5, 1, "ɐ-"), (3, 0.8, "aɶ"), (3, 1.8, "ɑɒ")],
]
# For each manner: the places, each with its voiceless consonants and then its voiced ones.
_CONSONANT_CHART = {
    "stop": "0 pʘ bɓ; 2.6 tǀǃǁ dɗ; 3.3 ʈ ɖᶑ; 4.8 cǂ ɟʄ; 6 k ɡɠ; 6.6 q ɢʛ; 8.4 ʡ -; 9 ʔ -",
    "nasal": "0 - m; 0.5 - ɱ; 2.6 - n; 3.3 - ɳ; 4.8 - ɲ; 6 - ŋ; 6.6 - ɴ",
    "trill": "0 - ʙ; 2.6 - rɾɺ; 0.5 - ⱱ; 3.3 - ɽ; 6.6 - ʀ",
    "fricative": "0 ɸ β; 0.5 f v; 1.8 θ ð; 2.6 s z; 3.3 ʂɬ ʐɮ; 3.6 ʃ ʒ; 3.9 ɕ ʑ; 4.8 ç ʝ; 6 xɧ ɣ; 6.6 χ ʁ; "
    "8.4 ħʜ ʕʢ; 9 h ɦ",
    "approximant": "0.5 - ʋ; 2.9 - ɹ; 3.3 - ɻ; 4.8 - jɥ; 6 ʍ wɰ",
    "lateral": "2.6 - lɫ; 3.3 - ɭ; 4 - ʎ; 4.2 - ʟ",
}
_LETTERS: dict[str, Vowel | Consonant] = {
    letter: Vowel(height, backness, bool(is_rounded))
    for height, backness, letters in _VOWEL_CHART
    for is_rounded, letter in enumerate(letters)
    if letter != "-"
} | {
    letter: Consonant(manner, float(place), bool(is_voiced))
    for manner, row in _CONSONANT_CHART.items()
    for place, *columns in map(str.split, row.split(";"))
    for is_voiced, letters in enumerate(columns)
    for letter in letters.strip("-")
}
_GLIDES = {"j": "i", "ɥ": "y", "w": "u", "ɰ": "ɯ"}
# How unlike two manners sound, in the units of place. Any other pair is _UNLIKE_MANNERS apart.
_MANNER_DISTANCES = {
    frozenset(("stop", "affricate")): 1.2,
    frozenset(("affricate", "fricative")): 1.2,
    frozenset(("fricative", "approximant")): 1.0,
    frozenset(("fricative", "trill")): 1.5,
    frozenset(("approximant", "trill")): 1.5,
    frozenset(("approximant", "lateral")): 1.5,
}
_UNLIKE_MANNERS = 3.0
_VOWEL_TO_CONSONANT = 10.0
_UNTIED_AFFRICATES = ("tʃ", "dʒ", "tɕ", "dʑ", "ʈʂ", "ɖʐ")


def _take_apart(phone: str) -> str:
    return unicodedata.normalize("NFD", phone).replace("c\u0327", "ç").translate(_LOOK_ALIKES)


def _is_mark(character: str) -> bool:
    return character not in _LETTERS and (
        character in _PROSODY or unicodedata.category(character) in ("Mn", "Lm", "Sk", "No", "Cf")
    )


@lru_cache(2**14)
def is_prosody(phone: str) -> bool:
    """Tell whether a lexicon's "phone" is only marks, such as a tone or a link, and so takes no time of its own."""
    return all(map(_is_mark, _take_apart(phone)))


@lru_cache(2**14)
def features(phone: str) -> Vowel | Consonant | None:
    """Return the features of a phone, which may be a diphthong or an affricate; None if it is not IPA."""
    symbols = _take_apart(phone)
    letters = [symbol for symbol in symbols if not _is_mark(symbol)]
    if not letters or any(letter not in _LETTERS for letter in letters):
        return None
    consonants = [sound for sound in map(_LETTERS.get, letters) if isinstance(sound, Consonant)]
    if len(consonants) == len(letters):
        return _join_consonants(consonants, symbols)
    vowels = [sound for letter in letters if isinstance(sound := _LETTERS[_GLIDES.get(letter, letter)], Vowel)]
    if "˞" in symbols and vowels[0].backness == 1:
        return _LETTERS["ɹ"]
    if len(vowels) == 1 and NON_SYLLABIC in symbols and vowels[0].height <= 1:
        return _LETTERS["j" if vowels[0].backness < 1 else "w"]
    nucleus, last = max(vowels, key=lambda vowel: vowel.height), vowels[-1]
    glide = (-1 if last.backness < 1 else 1) if last.height <= 1 and last.height < nucleus.height - 0.4 else 0
    return nucleus._replace(is_nasal=NASALISED in symbols, glide=glide)


def _join_consonants(parts: list[Consonant], symbols: str) -> Vowel | Consonant:
    first, last = parts[0], parts[-1]
    if any(mark in symbols for mark in _SYLLABIC) and first.manner == "fricative" and first.is_voiced:
        return _LETTERS["ɨ"]  # The apical vowels of Chinese.
    stops = [part for part in parts if part.manner == "stop"]
    sound = stops[-1] if stops else first
    if stops and last.manner == "fricative" and last.place < _LETTERS["h"][1]:
        sound = Consonant("affricate", last.place, sound.is_voiced)
    return sound._replace(is_voiced=False) if any(mark in symbols for mark in _VOICELESS) else sound


def _distance(one: Vowel | Consonant, other: Vowel | Consonant) -> float:
    if isinstance(one, Vowel) and isinstance(other, Vowel):
        quality = abs(one.height - other.height) + abs(one.backness - other.backness)
        rounding = 0.7 * (one.is_rounded != other.is_rounded)
        # A nasal unit takes the nasal vowels of the lower half of the chart, and no oral one.
        nasality = 0.0 if one.is_nasal == other.is_nasal else 2.0
        return quality + rounding + nasality + 1.6 * abs(one.glide - other.glide)
    if isinstance(one, Consonant) and isinstance(other, Consonant):
        manners = frozenset((one.manner, other.manner))
        manner = _MANNER_DISTANCES.get(manners, _UNLIKE_MANNERS) if len(manners) > 1 else 0.0
        return manner + abs(one.place - other.place) + 1.1 * (one.is_voiced != other.is_voiced)
    return _VOWEL_TO_CONSONANT


def nearest_unit(phone: str, units: Iterable[str] = BROAD_UNITS) -> str | None:
    """Return the unit whose features are nearest to a phone's; None if it is not IPA.

    >>> [nearest_unit(phone) for phone in ["t̪ʰ", "ʈ͡ʂ", "ɯː˧˥", "aɪ̯", "ɦ"]]
    ['t', 'tʃ', 'ɨ', 'ai', 'h']
    """
    return _find_nearest(phone, tuple(units))


@lru_cache(2**14)
def _find_nearest(phone: str, units: tuple[str, ...]) -> str | None:
    if (own := features(phone)) is None:
        return None
    # A unit such as "sil" is spelt with letters of the IPA, and is no phone.
    sounds = [(unit, sound) for unit in units if unit not in ("sil", "spn", "sp") and (sound := features(unit))]
    return min(sounds, key=lambda pair: _distance(own, pair[1]))[0] if sounds else None


def is_vowel(phone: str) -> bool:
    return isinstance(features(phone), Vowel)


def split_phones(transcription: str) -> Phones:
    """Return the phones of a word in IPA, each with its marks; none if it has a letter that is not IPA.

    >>> split_phones("/ˈt͡saɪ̯.tʊŋ/")
    ('ˈt͡s', 'aɪ̯', 't', 'ʊ', 'ŋ')
    """
    phones: list[str] = []
    waiting = ""
    for symbol in re.findall(".[\u0300-\u036f]*", transcription):
        if symbol[0] in "ˈˌ" or (not phones and unicodedata.category(symbol[0]) == "Lm"):
            waiting += symbol
        elif is_prosody(symbol):
            if phones and symbol not in ".‿-|‖()#":
                phones[-1] += symbol
        elif not symbol[0].isalpha():
            continue
        elif features(symbol) is None:
            return ()
        elif phones and not waiting and _continues(phones[-1], symbol):
            phones[-1] += symbol
        else:
            phones.append(waiting + symbol)
            waiting = ""
    return tuple(phones)


def _continues(phone: str, symbol: str) -> bool:
    is_glide = NON_SYLLABIC in symbol and is_vowel(phone)
    return phone[-1] in _TIES or is_glide or phone[-1] + symbol[0] in _UNTIED_AFFRICATES
