"""Results that are already there, corrected or not: find them and their audio, and make one table of them."""

from phonograph.convert.find_audio import AudioFinder
from phonograph.convert.phone_table import PHONE_COLUMNS, PhoneRow, phone_rows
from phonograph.convert.results import StoredResult, read_results

__all__ = ["PHONE_COLUMNS", "AudioFinder", "PhoneRow", "StoredResult", "phone_rows", "read_results"]
