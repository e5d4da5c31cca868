from .ledger import InfeasibleWarning as InfeasibleWarning
from .mmi import LFMMILoss as LFMMILoss
from .mmi import MmiScores as MmiScores
