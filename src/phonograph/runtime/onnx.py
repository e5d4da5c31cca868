"""Opening a network in ONNX Runtime."""

import sys
from pathlib import Path
from typing import Any

from phonograph.errors import PhonographError


def open_network(graph: bytes | Path, *, threads: int = 1) -> Any:
    """Return a session on the CPU. It logs nothing, since its errors are raised too.

    Args:
        threads: One by default: spreading files over the cores beats spreading each call of a small network.
    """
    try:
        import onnxruntime
    except ImportError as error:
        cure = "Install Microsoft's Visual C++ Redistributable" if sys.platform == "win32" else "Install it again"
        raise PhonographError(f"ONNX Runtime cannot be loaded ({error}). {cure}.") from error

    onnxruntime.disable_telemetry_events()  # In case the program had loaded it before phonograph.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.enable_mem_pattern = False  # A pattern is kept for each length of input, and hardly two are alike.
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
