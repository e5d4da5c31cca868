"""Cutting a recording of any length into chunks that are searched one at a time."""
