"""The two algorithms, total score and best path, exact, over any graph and frame scores."""

from phonograph.fsa.search.best import Path, best_path, best_paths
from phonograph.fsa.search.total import Total, total_score

__all__ = ["Path", "Total", "best_path", "best_paths", "total_score"]
