"""Graphs in the files of k2 and OpenFst, read without either library and without running code."""
