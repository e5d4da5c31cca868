"""The libraries that do the computing: ONNX Runtime, Numba and torch, and how many threads they get."""
