"""ARPAbet in the International Phonetic Alphabet."""

from collections.abc import Sequence

from phonograph.g2p.variants import Phones

VOWELS = {
    **{"AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔ", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ", "ER": "ɝ"},
    **{"EY": "eɪ", "IH": "ɪ", "IY": "i", "OW": "oʊ", "OY": "ɔɪ", "UH": "ʊ", "UW": "u"},
}
CONSONANTS = {
    **{phone: phone.lower() for phone in "BDFKLMNPSTVWZ"},
    **{"CH": "tʃ", "DH": "ð", "G": "ɡ", "HH": "h", "JH": "dʒ", "NG": "ŋ"},
    **{"R": "ɹ", "SH": "ʃ", "TH": "θ", "Y": "j", "ZH": "ʒ"},
}
_MARKS = {"": "", "0": "", "1": "ˈ", "2": "ˌ"}
_IPA = {
    **CONSONANTS,
    **{vowel + digit: mark + letter for vowel, letter in VOWELS.items() for digit, mark in _MARKS.items()},
    **{"AH0": "ə", "ER0": "ɚ"},
}


def to_ipa(phones: Sequence[str]) -> Phones:
    """Return one IPA string for each ARPAbet phone, with the stress on the vowel. Other alphabets stay as they are.

    >>> to_ipa(["AH0", "B", "AW1", "T"])
    ('ə', 'b', 'ˈaʊ', 't')
    """
    return tuple(map(_IPA.__getitem__, phones)) if all(phone in _IPA for phone in phones) else tuple(phones)
