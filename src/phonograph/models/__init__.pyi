from .base import AcousticModel as AcousticModel
from .hub import load_hub_model as load_hub_model
from .loading import load_model as load_model
from .units import load_pronouncer as load_pronouncer
