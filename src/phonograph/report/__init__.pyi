from .page import Report as Report
from .scoring import Scores as Scores
from .scoring import score as score
from .scoring.boundaries import BoundaryScore as BoundaryScore
from .scoring.error_rates import ErrorRates as ErrorRates
