from .base import AcousticModel as AcousticModel
from .loading import load_model as load_model
from .loading import load_pronouncer as load_pronouncer
