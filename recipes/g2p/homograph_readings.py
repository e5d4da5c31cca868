"""Every reading that the classifier chooses between, with the parts of speech that it can have."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from homograph_data import distance, read_readings, read_table

from phonograph.g2p import folder
from phonograph.g2p.dictionary import Dictionary
from phonograph.g2p.english.word_rules import ENDINGS, S_ENDING
from phonograph.g2p.variants import Phones

NOUN, VERB, PAST = "NN NNP", "VB VBP", "VBD VBN"
_BY_LABEL = {"nou": NOUN, "vrb": VERB, "verb": VERB, "adj": "JJ RB NNP"}
# Where a word id and its label do not tell; otherwise they are read by `_BY_LABEL`, and a noun is the default.
_TAGS = {
    PAST: "read_past wound_vrb dove_vrb learned_vrb moped_vrb blessed_vrb",
    f"{PAST} JJ": "aged",
    f"{VERB} NN NNP": "read_present",
    f"{NOUN} {VERB}": "tear_vrb row_1 row_2 bow_nou-ship sow",
    f"{NOUN} JJ": "celtic celtic_adj-nou-sports polish_geo mobile house_nou subject_adj-nou present_adj-nou",
    f"{NOUN} VBG JJ": "reading_en",
    f"JJ {VERB}": "content_adj-nou-vrb",
    "NNS NNP": "abuses_nou analyses_nou axes_nou diagnoses_nou lives_nou uses_nou winds_nou confines_nou",
    "VBZ": "abuses_vrb analyses_vrb diagnoses_vrb lives_vrb uses_vrb winds_vrb confines_vrb",
    "NNS VBZ": "axes_nou-vrb",
    VERB: "correlate_nou-vrb intrigue_nou-vrb",
    "NNP": "august_nam job_bible nestle_nam ravel_nam mobile_geo reading_geo rodeo_geo bologna_geo",
}
# More words that are stressed on the first syllable as nouns and on a later one as verbs. They have no examples.
_STRESS_PAIRS = """
    accent ally annex combat commune conserve dictate digest ferment imprint offset overflow overlap proceeds recall
    recess refill relapse relay remake replay reprint rewrite survey torment transfer update upgrade
"""


class Reading(NamedTuple):
    """One way to say a homograph. `row` picks its weights in the classifier; a plural has those of its singular."""

    word: str
    wordid: str
    phones: Phones
    tags: frozenset[str]
    row: int


def list_readings(wordids: Path) -> list[Reading]:
    dictionary, homographs = Dictionary.load(folder.BUILT_IN["english"] / folder.DICTIONARY), read_readings(wordids)
    readings = [
        Reading(row["homograph"], row["wordid"], homographs[row["homograph"]][row["wordid"]], _tags(row), number)
        for number, row in enumerate(read_table(wordids), 1)
    ]
    readings += [reading for word in _STRESS_PAIRS.split() for reading in _read_stress_pair(word, dictionary)]
    words = dict.fromkeys(reading.word for reading in readings)
    for word in words:
        plural = word + ("es" if word.endswith(("s", "sh", "x")) else "s")
        if plural not in words:
            readings += _inflect(plural, [reading for reading in readings if reading.word == word], dictionary)
    return readings


def _tags(row: dict[str, str]) -> frozenset[str]:
    listed = [tags for tags, wordids in _TAGS.items() if row["wordid"] in wordids.split()]
    described = f"{row['wordid'].partition('_')[2]} {row['label']}"
    return frozenset(
        " ".join(listed or [tags for key, tags in _BY_LABEL.items() if key in described] or [NOUN]).split()
    )


def _read_stress_pair(word: str, dictionary: Dictionary) -> Iterator[Reading]:
    by_stress: dict[bool, Phones] = {}
    for phones, _ in dictionary.find(word):
        stresses = [phone[-1] for phone in phones if phone[-1].isdigit()]
        if stresses.count("1") == 1:
            by_stress.setdefault(stresses[0] == "1", phones)
    noun, verb = ("NNS", "VBZ") if word == "proceeds" else (f"{NOUN} JJ", VERB)
    if len(by_stress) == 2:
        yield Reading(word, f"{word}_nou", by_stress[True], frozenset(noun.split()), 0)
        yield Reading(word, f"{word}_vrb", by_stress[False], frozenset(verb.split()), 0)


def _inflect(plural: str, singulars: list[Reading], dictionary: Dictionary) -> list[Reading]:
    """Return the readings of "records", if the dictionary has a variant for each reading of "record"."""
    listed = [variant.phones for variant in dictionary.find(plural)]
    readings = []
    for singular in singulars if listed else ():
        derived = ENDINGS[S_ENDING](singular.phones)
        nearest = min(listed, key=lambda phones: distance(phones, derived))
        tags = {new for old, new in {"NN": "NNS", "NNP": "NNP", "VB": "VBZ"}.items() if old in singular.tags}
        if tags and distance(nearest, derived) < 1:
            readings.append(Reading(plural, singular.wordid, nearest, frozenset(tags), singular.row))
    return readings if len({reading.phones for reading in readings}) > 1 else []
