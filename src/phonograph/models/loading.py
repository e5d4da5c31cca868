"""Finding a model by its name."""

from phonograph.files import StrPath
from phonograph.models.base import AcousticModel
from phonograph.models.native.folder import BUILT_IN, DESCRIPTION, find_folder
from phonograph.models.native.model import TrainedModel

DEFAULT_MODEL = "english"


def load_model(name: StrPath) -> AcousticModel:
    """Load "english", a folder that `phonograph train` wrote, or a Hugging Face CTC model by its id or folder."""
    folder = find_folder(name)
    if name in BUILT_IN or (folder / DESCRIPTION).is_file():
        return TrainedModel(folder, str(name))
    from phonograph.models.hub import load_hub_model

    return load_hub_model(str(name))
