"""Train a pronunciation model from a lexicon in any script."""

import json
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from phonograph.errors import InputError, needs_extra
from phonograph.files import StrPath, atomic_folder
from phonograph.g2p import folder
from phonograph.g2p.dictionary import Dictionary, fold_entries
from phonograph.g2p.guesser.letters import split_letters
from phonograph.g2p.lexicon import Entries, load_lexicon
from phonograph.g2p.phoneset import UNNAMED_PHONES, PhoneSet, strip_stress
from phonograph.g2p.variants import Variants
from phonograph.text import Language, find_language
from phonograph.train.g2p.letter_alignment import Pair
from phonograph.train.g2p.pairs import pair_letters, write_ngrams

_PRUNING = (0, 0, 0, 0, 0, 1)
_EPOCHS, _BRIEF_EPOCHS = 60, 15


class G2pSummary(NamedTuple):
    """How many pronunciations the lexicon has, and from how many the model learnt. Its dictionary holds them all."""

    entries: int
    learnt: int


def train_g2p(
    lexicon: StrPath | Entries,
    output: StrPath,
    *,
    minutes: float | None = None,
    most_words: int | None = None,
    seed: int = 0,
    language: str | Language = "und",
    phone_set: PhoneSet = UNNAMED_PHONES,
    progress: Callable[[float], object] = lambda done: None,
    on_backup: Callable[[Path], object] = lambda backup: None,
) -> G2pSummary:
    """Write a model for `Pronouncer(model=output)`: the lexicon as its dictionary, and a guesser for other words.

    Args:
        lexicon: A file, what `read_lexicon` returned, or a mapping of words to phones.
        minutes: Stop by this time, with the learning rate's schedule fitted to it.
        most_words: Learn from a sample of at most so many words, and briefly. The dictionary still has them all.
        language: The words' language, by whose rules numbers and signs are then read out.
        phone_set: That of the lexicon's phones, where it is known.
        progress: Called with the share of the training that is done.
        on_backup: Called with the folder to which a model that was in `output` has been copied.
    """
    with needs_extra("train", "Training a pronunciation model"):
        deadline = time.monotonic() + 60 * (math.inf if minutes is None else minutes)
        from phonograph.train.g2p.network import EpochSchedule, write_network
        from phonograph.train.output import back_up_model

    schedule = EpochSchedule(_BRIEF_EPOCHS if most_words else _EPOCHS, deadline, seed, progress)
    conventions = folder.Conventions(find_language(language), phone_set)
    entries = fold_entries(load_lexicon(lexicon))
    _check_spacing(entries)
    sample = random.Random(seed).sample(sorted(entries), min(most_words or len(entries), len(entries)))
    words = pair_letters({word: entries[word] for word in sample}, split_letters)
    _check_output(Path(output))
    with atomic_folder(output) as scratch:
        Dictionary.from_entries(entries).save(scratch / folder.DICTIONARY)
        pairs = sorted({pair for word in words for pair in word})
        _write_settings(words, pairs, conventions, scratch / folder.SETTINGS)
        write_ngrams(words, pairs, scratch / folder.NGRAMS, _PRUNING)
        write_network(words, pairs, scratch / folder.NETWORK, schedule)
        if backup := back_up_model(Path(output), scratch, folder.TRAINED_FILES):
            on_backup(backup)
    return G2pSummary(sum(map(len, entries.values())), len(words))


def _check_spacing(lexicon: Mapping[str, Variants]) -> None:
    """Refuse "cat kæt": every word would be a phone of its own, and the model would guess nonsense."""
    runs = [(word, phones[0]) for word, ((phones, _), *_) in lexicon.items() if len(phones) == 1 and len(word) > 2]
    if 2 * len({phone for _, phone in runs}) > len(lexicon) > 1:
        raise InputError(
            'The lexicon gives words such as "{}" the one phone "{}". Put spaces between phones.'.format(*runs[0])
        )


def _check_output(output: Path) -> None:
    if output.is_file():
        raise InputError.at(output, "this is a file, and a model needs a folder. Give another name.")
    taken = [name for name in folder.TRAINED_FILES if (output / name).exists()]
    if taken and not _is_model(output):
        raise InputError.at(output, f"this is no model, and its {taken[0]} would be replaced. Give another folder.")


def _is_model(output: Path) -> bool:
    try:
        return {"version", "letters", "labels"} <= set(folder.read_settings(output))
    except (OSError, ValueError, TypeError):
        return False


def _write_settings(words: list[list[Pair]], pairs: list[Pair], conventions: folder.Conventions, path: Path) -> None:
    primary = {phone for _, label in pairs for phone in label if phone == f"{strip_stress(phone)}1"}
    stresses = Counter(sum(phone in primary for _, label in word for phone in label) for word in words)
    settings = {
        "version": folder.VERSION,
        "language": conventions.language.code,
        "phone_set": conventions.phone_set.name,
        "letters": sorted({letter for letter, _ in pairs}),
        "labels": [" ".join(label) for _, label in pairs],
        # Where nearly every word has exactly one, so should a guess. Digits that mark tones fail this test.
        "primary_stresses": sorted(primary) if stresses[1] > 0.9 * len(words) else [],
    }
    path.write_text(json.dumps(settings, ensure_ascii=False) + "\n", encoding="utf-8")
