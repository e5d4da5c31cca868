from .boundaries import BoundaryScore as BoundaryScore
from .error_rates import ErrorRates as ErrorRates
from .page import Report as Report
from .scoring import Scores as Scores
from .scoring import score as score
