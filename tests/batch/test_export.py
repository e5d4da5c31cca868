import os
from dataclasses import replace
from pathlib import Path

import pytest

from phonograph.annotation import Alignment, Word, WriteOptions
from phonograph.batch import AlignJob, export_corpus, run_corpus
from phonograph.batch.resume import Export
from phonograph.dataio import Recording, read_corpus
from phonograph.files.digests import fingerprint


@pytest.fixture
def corpus(tmp_path):
    for name in ("a/01", "b/01", "take 2.1"):
        (tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / f"{name}.wav").write_bytes(b"sound")
        (tmp_path / "corpus" / f"{name}.txt").write_text("hello")
    return tmp_path / "corpus"


@pytest.fixture
def run(corpus, tmp_path):
    """Return a function that exports the corpus, and gives the ids that were worked on and all outcomes."""

    def run(items=None, **changes):
        worked_on = []

        def job(recording):
            worked_on.append(recording.id)
            word = Word(recording.read_transcript().text[:5], (0, 5), start=0.0, end=1.0)
            return Alignment(str(recording.audio), 1.0, (word,), confidence=0.4)

        job.load, job.reads_text = lambda: job, True
        export = Export(job, tmp_path / "out", "ctm", "settings", WriteOptions(), (corpus,), False, False, None)
        export = replace(export, **changes).load
        return worked_on, list(run_corpus(export, items or read_corpus(corpus), jobs=1))

    return run


def test_outputs_mirror_the_folders(run, tmp_path):
    run()
    written = {path.relative_to(tmp_path / "out").as_posix(): path.read_text() for path in tmp_path.rglob("*.ctm")}
    assert {name: text.split()[0] for name, text in written.items()} == {
        "a/01.ctm": "a/01",
        "b/01.ctm": "b/01",
        "take 2.1.ctm": "take%202.1",
    }


def test_a_rerun_skips_finished_files_and_still_tells_their_findings(run):
    _, first = run()
    worked_on, second = run()
    assert worked_on == []
    assert [outcome.value for outcome in second] == [outcome.value._replace(skipped=True) for outcome in first]


def swap_audio_keeping_size_and_time(path):
    status = path.stat()
    path.write_bytes(b"noise")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        lambda root: (root / "corpus/b/01.txt").write_text("howdy"),
        lambda root: swap_audio_keeping_size_and_time(root / "corpus/b/01.wav"),
        lambda root: (root / "out/b/01.ctm").unlink(),
        lambda root: (root / "out/b/01.ctm").write_text(""),
        lambda root: (root / "out/.phonograph/b/01.ctm.done").write_text("[]"),
    ],
    ids=["text", "audio", "result deleted", "result emptied", "receipt damaged"],
)
def test_a_rerun_redoes_just_what_changed(run, tmp_path, change):
    run()
    change(tmp_path)
    assert run()[0] == ["b/01"]
    assert not list(tmp_path.rglob("*.bak"))


@pytest.mark.parametrize("change", [{"settings": "other"}, {"options": WriteOptions(hop=0.02)}, {"force": True}])
def test_other_settings_redo_everything(run, change):
    run()
    assert len(run(**change)[0]) == 3


def test_a_fingerprint_follows_the_content_of_a_model_and_a_lexicon(tmp_path):
    (weights := tmp_path / "weights").write_text("1")
    before = fingerprint(tmp_path), fingerprint(weights)
    assert before == (fingerprint(tmp_path), fingerprint(weights))
    weights.write_text("2")
    assert not {fingerprint(tmp_path), fingerprint(weights)} & set(before)


def test_corrections_survive_a_rerun_and_are_kept_aside_when_the_text_changes(run, corpus, tmp_path):
    run()
    (result := tmp_path / "out/a/01.ctm").write_text("corrected")
    assert all(outcome.value.alignment for outcome in run(keep_alignments=True)[1])
    assert result.read_text() == "corrected"
    (corpus / "a/01.txt").write_text("howdy")
    [backup] = [outcome.value.backup for outcome in run()[1] if outcome.value.backup]
    assert backup.read_text() == "corrected" and "howdy" in result.read_text()


def test_corrections_stay_in_place_when_the_corpus_is_moved(run, corpus, tmp_path):
    run()
    (result := tmp_path / "out/a/01.ctm").write_text("corrected")
    assert len(run(read_corpus(corpus.rename(tmp_path / "moved")))[0]) == 3
    assert result.read_text() == "corrected" and not list(tmp_path.rglob("*.bak"))


def test_no_file_of_the_corpus_is_replaced(run, corpus):
    (corpus / "a/01.ctm").write_text("precious")
    assert ["would replace" in (outcome.error or "") for outcome in run(folder=corpus)[1]] == [False, True, False]
    assert all("would replace the input" in outcome.error for outcome in run(folder=corpus, format="text")[1])
    assert ((corpus / "a/01.ctm").read_text(), (corpus / "a/01.txt").read_text()) == ("precious", "hello")


def test_an_id_cannot_lead_out_of_the_folder(run, corpus, tmp_path):
    _, [outcome] = run([Recording("../escaped", corpus / "a/01.wav", transcript_path=corpus / "a/01.txt")])
    assert "inside the output folder" in outcome.error and not Path(tmp_path, "escaped.ctm").exists()


def test_python_resumes_an_export_as_the_command_does(examples, tmp_path):
    runs = [list(export_corpus(AlignJob(), examples, tmp_path, "ctm", jobs=1)) for _ in range(2)]
    assert [[outcome.value.skipped for outcome in outcomes] for outcomes in runs] == [[False], [True]]
    assert "computer" in (tmp_path / "hello.ctm").read_text()
