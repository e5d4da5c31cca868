"""Corpus layouts, one module each, behind `layouts.read_corpus`."""
