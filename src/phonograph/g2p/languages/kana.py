"""Japanese kana, whose sounds follow from rules."""

import re
import unicodedata

from phonograph.g2p.variants import Phones

_VOWELS = ("a", "i", "ɯ", "e", "o")
_ROWS = {
    **{"": "あいうえお", "k": "かきくけこ", "ɡ": "がぎぐげご", "s": "さしすせそ", "z": "ざじずぜぞ", "t": "たちつてと"},
    **{
        "d": "だぢづでど",
        "n": "なにぬねの",
        "h": "はひふへほ",
        "b": "ばびぶべぼ",
        "p": "ぱぴぷぺぽ",
        "m": "まみむめも",
    },
    **{"j": "や-ゆ-よ", "ɾ": "らりるれろ", "w": "わ----"},
}
_ONSETS = {"し": "ɕ", "じ": "d͡ʑ", "ち": "t͡ɕ", "ぢ": "d͡ʑ", "つ": "t͡s", "づ": "z", "に": "ɲ", "ひ": "ç", "ふ": "ɸ"}
_MORAS = {
    kana: (_ONSETS.get(kana, onset), vowel)
    for onset, row in _ROWS.items()
    for kana, vowel in zip(row, _VOWELS, strict=True)
} | {"を": ("", "o"), "ゐ": ("", "i"), "ゑ": ("", "e"), "ゔ": ("b", "ɯ"), "ゕ": ("k", "a"), "ゖ": ("k", "a")}
_SMALL = dict(zip("ぁぃぅぇぉゃゅょゎ", "aiɯeoaɯoa", strict=True))
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_PALATALS = ("ɕ", "d͡ʑ", "t͡ɕ", "ɲ", "ç")
_LONG_VOWELS = {("o", "ɯ"), ("e", "i"), *zip(_VOWELS, _VOWELS, strict=True)}
_NASALS = {"p": "m", "b": "m", "m": "m", "k": "ŋ", "ɡ": "ŋ", "t": "n", "d": "n", "n": "n", "ɾ": "n", "z": "n"}
CHECK = "ʔ"  # The small "っ", where no consonant follows for it to lengthen.


def read_kana(word: str) -> Phones:
    """Return the phones of a word's hiragana and katakana. Other characters are left out.

    >>> " ".join(read_kana("がっこう")), " ".join(read_kana("キャンプ"))
    ('ɡ a kː oː', 'k j a m p ɯ')
    """
    phones: list[str] = []
    for kana, small in re.findall(
        "(.)([ぁぃぅぇぉゃゅょゎ]?)", unicodedata.normalize("NFKC", word).translate(_TO_HIRAGANA)
    ):
        onset, vowel = _MORAS.get(kana) or ("", _SMALL.get(kana, ""))
        if kana in "っん":
            phones.append(CHECK if kana == "っ" else "ɴ")
        elif phones and (kana == "ー" or (not onset and not small and (phones[-1], vowel) in _LONG_VOWELS)):
            phones[-1] = phones[-1].rstrip("ː") + "ː"
        elif small:
            glide = "j" if small in "ゃゅょ" and onset not in _PALATALS else "w" if kana == "う" else ""
            phones += filter(None, (onset, glide, _SMALL[small]))
        else:
            phones += filter(None, (onset, vowel))
    return assimilate(tuple(phones))


def assimilate(phones: Phones) -> Phones:
    """Return the phones with each "っ" and "ん" made like the consonant after it."""
    said: list[str] = []
    for phone in phones:
        if said[-1:] == [CHECK] and phone[0] not in _VOWELS:
            said[-1] = phone.rstrip("ː") + "ː"
            continue
        if said[-1:] == ["ɴ"]:
            said[-1] = _NASALS.get(phone[0], "ɴ")
        said.append(phone)
    return tuple(said)
