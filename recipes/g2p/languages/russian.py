"""Russian words in IPA, by the rules of the standard accent, from a list of where each word is stressed."""

import re
from collections import defaultdict
from pathlib import Path

from sources import Lexicon, tidy

STRESSES = "festvox-ru/usr/share/festival/voices/russian/msu_ru_nsh_clunits/dict/msu_ru_nsh_dict.scm"

_VOWELS = dict(zip("аоуыэяёюие", "aouɨeaouie", strict=True))
_CONSONANT_PHONES = "b v ɡ d ʐ z j k l m n p r s t f x t͡s t͡ɕ ʂ ɕː"
_CONSONANTS = dict(zip("бвгджзйклмнпрстфхцчшщ", _CONSONANT_PHONES.split(), strict=True))
_VOICELESS_OF = dict(zip("бвгджз", "пфктшс", strict=True))
_VOICED_OF = {voiceless: voiced for voiced, voiceless in _VOICELESS_OF.items()}
_RESPELLINGS = {
    "^(?!(?:не|на)?много$|(?:не)?дорого$|строго$|убого$|ого$|лого$)(.*[ое])г(о(?:ся)?)$": r"\1в\2",
    "^сегодня": "севодня",
    "^(ни)?что": r"\1што",
    "^конечно": "конешно",
    "ть?ся$": "ца",
    "[сз]ч|жч": "щ",
    "(?<=с)т(?=н|ск|лив)|(?<=з)д(?=н)|(?<=р)д(?=ц)|(?<=ра)в(?=ств)|(?<=чу)в(?=ств)|л(?=нц)": "",
    "[тд]с(?=к|тв)|[тд]ц": "ц",
    "[тд]ч": "ч",
    "[сз](?=[шж])": "ш",
    "г(?=[кч])": "х",
}


def read_russian(data: Path) -> Lexicon:
    """Return each word with a variant for each place of its stress. A word with "ё" is listed with "е" too."""
    lexicon: Lexicon = defaultdict(list)
    text = (data / STRESSES).read_text(encoding="utf-8")
    for word, syllable, has_yo in re.findall(r'\("([а-яё]+)" \S+ \((\d+)\)( fix_yo)?', text):
        stress = int(syllable) - 1
        vowels = [place for place, letter in enumerate(word) if letter in _VOWELS]
        if stress >= len(vowels):
            continue
        place = vowels[stress] if vowels else 0
        spelt = f"{word[:place]}ё{word[place + 1 :]}" if has_yo and word[place] == "е" else word
        phones = tidy(" ".join(_pronounce(spelt, stress)))
        for spelling in {spelt, spelt.replace("ё", "е")}:
            if phones and phones not in lexicon[spelling]:
                lexicon[spelling].append(phones)
    return dict(lexicon)


def _pronounce(word: str, stress: int) -> list[str]:
    for pattern, replacement in _RESPELLINGS.items():
        word = re.sub(pattern, replacement, word)
    word = _agree_in_voice(word)
    phones, syllable = [], 0
    for place, letter in enumerate(word):
        before, rest = word[place - 1] if place else " ", word[place + 1 :]
        if letter in _CONSONANTS:
            is_soft = letter not in "жшцчщй" and re.match(f"{letter}?[яёюиеь]", rest)
            is_soft = is_soft or re.match("[сз][тд][яёюиеь]|н[чщ]|н[тд][яёюиеь]", letter + rest)
            phones.append(_CONSONANTS[letter] + "ʲ" if is_soft else "ɫ" if letter == "л" else _CONSONANTS[letter])
        elif letter in _VOWELS:
            if (letter in "яёюе" and before not in _CONSONANTS) or before == "ь":
                phones.append("j")
            phones.append(_reduce(letter, before, stress - syllable if stress >= 0 else 1, is_last=not rest))
            syllable += 1
    return phones


def _agree_in_voice(word: str) -> str:
    letters, following = list(word), "п"
    for place in reversed(range(len(word))):
        if following in "пфктшсхцчщ":
            letters[place] = _VOICELESS_OF.get(word[place], word[place])
        elif following in "бгджз":
            letters[place] = _VOICED_OF.get(word[place], word[place])
        following = following if word[place] == "ь" else letters[place]
    return "".join(letters)


def _reduce(letter: str, before: str, syllables_to_stress: int, *, is_last: bool) -> str:
    vowel, is_hard = _VOWELS[letter], before in "жшц"
    if letter == "ы" or (is_hard and letter == "и"):
        return "ɨ"
    if not syllables_to_stress:
        return "ɛ" if vowel == "e" and (is_hard or letter == "э") else vowel
    if vowel == "u":
        return "ʊ"
    if is_last and vowel in "aoe":
        return "e" if vowel == "e" and not is_hard else "ə"
    if letter in "яеиэ" or before in "чщ":
        return "ɨ" if is_hard else "ɪ"
    return "ɐ" if syllables_to_stress == 1 or before not in _CONSONANTS else "ə"
