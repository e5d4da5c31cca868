import shutil
import subprocess
from dataclasses import replace

import pympi
import pytest
from praatio import textgrid as praatio

from phonograph.annotation import Interval, Tier, Transcript

TURNS = replace(
    Transcript.join([("“Don’t, [coughs] Zoë!” & <b>", 0, 3, 'A "1"'), ("No no.", 3, 4, "B")]),
    tiers=(Tier("notes", ((0.0, 1.0, "a\x00<b>\n]]>"), (1.0, 2.0, ""))), Tier("tones", ((0.7, 0.7, "H*"),), True)),
)


def test_the_mfa_format_has_only_pairs_of_tiers_and_bare_words(speak, tmp_path):
    alignment = speak(TURNS, words=r"\S+", unspoken=["No"], untranscribed=(Interval(0, 1),))
    alignment.save(tmp_path / "a.TextGrid", format="mfa")
    grid = praatio.openTextgrid(str(tmp_path / "a.TextGrid"), False)
    assert grid.tierNames == ('A "1" - words', 'A "1" - phones', "B - words", "B - phones")
    assert [[entry.label for entry in tier] for tier in grid.tiers[::2]] == [["don't", "zoë", "&", "b"], ["no"]]


def test_elans_library_reads_every_tier_and_the_link_to_the_audio(speak, tmp_path):
    (audio := tmp_path / "take 1.wav").touch()
    speak(TURNS, words=r"\S+", audio=str(audio)).save(tmp_path / "out/a.eaf")
    eaf = pympi.Eaf(tmp_path / "out/a.eaf")
    tiers = {name: eaf.get_annotation_data_for_tier(name) for name in eaf.get_tier_names()}
    assert list(tiers) == ['A "1" - words', 'A "1" - phones', "B - words", "B - phones", "notes", "tones"]
    assert tiers['A "1" - words'] == [
        (1000, 1300, "“Don’t,"),
        (1300, 1600, "Zoë!”"),
        (1600, 1900, "&"),
        (1900, 2200, "<b>"),
    ]
    assert tiers["B - phones"][:2] == [(2200, 2350, "AH0"), (2350, 2500, "T")]
    assert (tiers["notes"], tiers["tones"]) == ([(0, 1000, "a\ufffd<b>\n]]>")], [(700, 710, "H*")])
    assert eaf.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../take 1.wav"
    assert list(eaf.timeslots.values()) == sorted(eaf.timeslots.values())


@pytest.mark.skipif(not shutil.which("praat"), reason="needs Praat")
def test_praat_opens_the_mfa_format(speak, tmp_path):
    speak(TURNS, words=r"\S+").save(tmp_path / "a.TextGrid", format="mfa")
    script = 'Read from file: "a.TextGrid"\nn = Get number of tiers\nw$ = Get label of interval: 1, 2\nwriteInfo: n, w$'
    (tmp_path / "a.praat").write_text(script)
    printed = subprocess.run(["praat", "--no-pref-files", "--utf8", "--run", tmp_path / "a.praat"], capture_output=True)
    assert printed.stdout.decode().strip() == "4don't"
