"""Finding a model by its name."""

from phonograph.files import StrPath
from phonograph.g2p.folder import MULTILINGUAL
from phonograph.models.base import AcousticModel
from phonograph.models.native.folder import BUILT_IN, DESCRIPTION, find_folder
from phonograph.models.native.model import TrainedModel
from phonograph.text.language import ENGLISH, Language

DEFAULT_MODEL = "english"


def model_for(language: Language) -> str:
    """Return the name of the built-in model that serves a language best."""
    return MULTILINGUAL if language != ENGLISH and MULTILINGUAL in BUILT_IN else DEFAULT_MODEL


def load_model(name: StrPath) -> AcousticModel:
    """Load a built-in model, a folder that `phonograph train` wrote, or a Hugging Face CTC model."""
    folder = find_folder(name)
    if name in BUILT_IN or (folder / DESCRIPTION).is_file():
        return TrainedModel(folder, str(name))
    from phonograph.models.hub import load_hub_model

    return load_hub_model(str(name))
