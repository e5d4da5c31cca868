"""Align, transcribe and pronounce speech. Nothing heavy loads until one of these names is used."""

import os

import lazy_loader

# Unless it finds this when it loads, ONNX Runtime stores a device id and reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
