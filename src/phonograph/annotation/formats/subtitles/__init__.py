"""Subtitles: their files, new cues for a text, and new times for old cues."""
