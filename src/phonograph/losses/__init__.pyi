from .ledger import InfeasibleWarning as InfeasibleWarning
from .mmi import LFMMILoss as LFMMILoss
from .ctc import ctc_loss as ctc_loss
from .footprint import Footprint as Footprint
from .graph_loss import MmiScores as MmiScores
from .mbr import MBRLoss as MBRLoss
from .mbr import MbrLosses as MbrLosses
