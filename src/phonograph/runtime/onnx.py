"""Opening a network in ONNX Runtime."""

from pathlib import Path
from typing import Any


def open_network(graph: bytes | Path, *, threads: int = 1) -> Any:
    """Return a session on the CPU. It logs nothing, since its errors are raised too.

    Args:
        threads: One by default: spreading files over the cores beats spreading each call of a small network.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # In case the program had loaded it before phonograph.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.enable_mem_pattern = False  # A pattern is kept for each length of input, and hardly two are alike.
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
