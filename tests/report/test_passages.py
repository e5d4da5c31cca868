import base64
import json
import re
import zlib

from phonograph.annotation import Alignment, Transcript, Word
from phonograph.report.page.views import pack


def test_a_word_without_times_is_shown_with_its_own_line():
    text, times = "early [laughs]\nANN: late", {"early": 1.0, "late": 29.0}
    words = tuple(
        Word(word[0], word.span(), start=times[word[0]], end=times[word[0]] + 0.5)
        if word[0] in times
        else Word(word[0], word.span(), "note")
        for word in re.finditer(r"\S+", text)
    )
    _, packed = pack(Alignment(None, 30.0, words, transcript=Transcript(text)))
    passages = json.loads(zlib.decompress(base64.b64decode(packed)))["passages"]
    assert [[word[0] for word in shown] for *_, shown in passages] == [["early", "[laughs]"], ["ANN:", "late"]]
