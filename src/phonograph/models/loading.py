"""Finding a model by its name, and the pronouncer that goes with it."""

from pathlib import Path

from phonograph.errors import InputError
from phonograph.files import StrPath
from phonograph.g2p import Pronouncer
from phonograph.g2p.lexicon import Entries, load_lexicon
from phonograph.g2p.variants import Variants, as_units
from phonograph.models.base import AcousticModel
from phonograph.models.native.folder import BUILT_IN, DESCRIPTION, LEXICON, find_folder
from phonograph.models.native.model import TrainedModel
from phonograph.text import fold


def load_model(name: StrPath) -> AcousticModel:
    """Load "english", a folder that `phonograph train` wrote, or a Hugging Face CTC model by its id or folder."""
    folder = find_folder(name)
    if name in BUILT_IN or (folder / DESCRIPTION).is_file():
        return TrainedModel(folder, str(name))
    from phonograph.models.hub import load_hub_model

    return load_hub_model(str(name))


def load_pronouncer(
    model: AcousticModel, lexicon: StrPath | Entries | None = None, encoding: str | None = None
) -> Pronouncer | None:
    """Return what turns words into the model's units, or None for a model that spells and has no lexicon."""
    source: str | Path | None = None if model.spells else "english"
    if isinstance(model, TrainedModel):
        source = model.description.pronunciation_model(model.folder)
    entries = gather_lexicon(model, lexicon, encoding)
    if not source and not entries:
        return None
    pronouncer = Pronouncer(source, entries, phones=model.topology.ids)
    if not entries and not isinstance(model, TrainedModel) and not _hears(model, pronouncer):
        raise InputError(f"{model.name}: its phones are not English ARPAbet, so it needs a lexicon that uses them.")
    return pronouncer


def _hears(model: AcousticModel, pronouncer: Pronouncer) -> bool:
    return any(as_units(word.variants, model.topology.ids) for word in pronouncer.pronounce("the time is now"))


def gather_lexicon(
    model: AcousticModel, lexicon: StrPath | Entries | None, encoding: str | None
) -> dict[str, Variants]:
    """Return the entries that adapting the model added to it, and over them those of `lexicon`."""
    phones, entries = model.topology.ids, {}
    if isinstance(model, TrainedModel) and (model.folder / LEXICON).is_file():
        entries = load_lexicon(model.folder / LEXICON, phones=phones, encoding="utf-8")
    own = {} if lexicon is None else load_lexicon(lexicon, phones=phones, encoding=encoding)
    replaced = set(map(fold, own))
    return {word: variants for word, variants in entries.items() if fold(word) not in replaced} | own
