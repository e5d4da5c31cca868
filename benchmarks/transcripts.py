"""CPU seconds to read a transcript of each kind, for an hour of talk and for ten.

python benchmarks/transcripts.py
"""

import json
import tempfile
import time
import zipfile
from pathlib import Path

from phonograph.annotation import read_transcript

TURNS_PER_HOUR = 900
SAID = "Even from a distance, one could see that something was strange."


def clock(seconds):
    return f"{int(seconds) // 3600:02}:{int(seconds) // 60 % 60:02}:{seconds % 60:06.3f}"


def files(turns):
    """Yield the name and the content of each kind of file."""
    rows = [(("Ann", "Bob")[n % 2], 4.0 * n + 0.25, 4.0 * n + 3.5) for n in range(turns)]

    def each(layout):
        return "".join(
            layout.format(who=who, a=a, b=b, A=clock(a), B=clock(b), ms=int(a * 1000), MS=int(b * 1000), said=SAID)
            for who, a, b in rows
        )

    yield "prose.txt", each("{said}\n")
    yield "dialogue.txt", each("{who}  {A}\n{said}\n\n")
    yield "table.txt", each("{who}\t{a}\t{b}\t{said}\n")
    yield "zoom.vtt", "WEBVTT\n\n" + each("{A} --> {B}\n{who}: {said}\n\n")
    yield "chat.cha", each("*{who}:\t{said} \x15{ms}_{MS}\x15\n")
    yield "whisper.json", json.dumps({"segments": [{"start": a, "end": b, "text": SAID} for _, a, b in rows]})
    yield "page.html", each("<p><b>{who}:</b> {said}</p>")
    yield "word.docx", f"<w:document>{each('<w:p><w:r><w:t>{who}: {said}</w:t></w:r></w:p>')}</w:document>"
    slots = each('<TIME_SLOT TIME_SLOT_ID="{ms}" TIME_VALUE="{ms}"/><TIME_SLOT TIME_SLOT_ID="{MS}" TIME_VALUE="{MS}"/>')
    annotations = each(
        '<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{ms}" TIME_SLOT_REF1="{ms}" TIME_SLOT_REF2="{MS}">'
        "<ANNOTATION_VALUE>{said}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
    )
    yield "elan.eaf", f'<ANNOTATION_DOCUMENT>{slots}<TIER TIER_ID="Ann">{annotations}</TIER></ANNOTATION_DOCUMENT>'


def seconds_to_read(path, content):
    if path.suffix == ".docx":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("word/document.xml", content)
    else:
        path.write_text(content, encoding="utf-8")
    started = time.process_time()
    read_transcript(path)
    return time.process_time() - started


def main():
    with tempfile.TemporaryDirectory() as folder:
        for sizes in zip(files(4), files(TURNS_PER_HOUR), files(10 * TURNS_PER_HOUR), strict=True):
            first, hour, ten = (seconds_to_read(Path(folder, name), content) for name, content in sizes)
            print(f"{sizes[0][0]:14} first call {first:.3f} s   1 h {hour:.3f} s   10 h {ten:.3f} s")


if __name__ == "__main__":
    main()
