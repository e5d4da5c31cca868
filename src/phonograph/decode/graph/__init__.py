"""The graphs that a decoder searches."""
