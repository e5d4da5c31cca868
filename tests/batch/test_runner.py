import os
import subprocess
import sys
import time
from itertools import count, islice
from pathlib import Path

import pytest

from phonograph.batch import run_corpus
from phonograph.dataio import Problem, Recording
from phonograph.errors import InputError, PhonographError


def recordings(number):
    return [Recording(str(n), Path(f"{n}.wav")) for n in range(number)]


def job_that(act):
    """Return a `make_job` whose job calls `act` with the number of a recording."""
    return lambda: lambda recording: act(int(recording.id))


@pytest.fixture(params=["processes", "cluster"])
def workers(request):
    if request.param == "processes":
        return {"jobs": 2}
    return {"scheduler": request.getfixturevalue("cluster").scheduler_address}


def test_one_job_works_in_this_process():
    outcomes = run_corpus(job_that(lambda _: os.getpid()), recordings(50), jobs=1)
    assert {outcome.value for outcome in outcomes} == {os.getpid()}


def test_workers_give_what_one_process_does_in_the_same_order(workers):
    def act(number):
        time.sleep(0.1 * (number == 0))
        if number == 3:
            raise InputError("it is silent.")
        return 12 // (number - 7)

    items = recordings(70)
    items.insert(20, Problem.at(Path("lone.txt"), "it has no audio."))
    outcomes = list(run_corpus(job_that(act), items, **workers))
    assert outcomes == list(run_corpus(job_that(act), items, jobs=1))
    assert [outcome.item for outcome in outcomes] == items
    errors = [outcome.error for outcome in outcomes if outcome.error]
    assert [error[:27] for error in errors] == [
        "3.wav: it is silent.",
        "7.wav: phonograph failed on",
        "lone.txt: it has no audio.",
    ]


def test_the_model_loads_once_in_each_worker(workers, tmp_path):
    def make_job():
        with (tmp_path / str(os.getpid())).open("a") as loads:
            loads.write("loaded")
        return lambda recording: time.sleep(0.001) or os.getpid()

    pids = {outcome.value for outcome in run_corpus(make_job, recordings(200), **workers)}
    assert len(pids) == 2 and os.getpid() not in pids
    assert [path.read_text() for path in tmp_path.iterdir()] == ["loaded", "loaded"]


def test_a_model_that_cannot_load_ends_the_run_with_its_message(workers):
    def make_job():
        raise InputError("lexicon.txt, line 2")

    with pytest.raises(InputError, match="line 2"):
        list(run_corpus(make_job, recordings(50), **workers))


def test_a_killed_worker_loses_nothing(workers, tmp_path):
    def act(number):
        if number == 20 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os._exit(9)
        return number

    assert [outcome.value for outcome in run_corpus(job_that(act), recordings(60), **workers)] == list(range(60))
    assert (tmp_path / "killed").exists()


def test_a_file_that_kills_every_worker_fails_alone():
    outcomes = run_corpus(job_that(lambda number: os._exit(9) if number == 20 else number), recordings(60), jobs=2)
    assert {outcome.path: "died" in outcome.error for outcome in outcomes if outcome.value is None} == {"20.wav": True}


def test_a_run_stops_when_workers_die_on_every_file(monkeypatch):
    monkeypatch.setattr("phonograph.batch.runner._MOST_DEATHS_IN_A_ROW", 2)
    with pytest.raises(PhonographError, match="die on every file"):
        list(run_corpus(lambda: os._exit(9), recordings(20), jobs=2))


def test_an_endless_corpus_is_read_only_a_little_ahead():
    numbers = count()
    outcomes = run_corpus(job_that(str), (Recording(str(n), Path("a.wav")) for n in numbers), jobs=2)
    assert len(list(islice(outcomes, 100))) == 100
    outcomes.close()
    assert next(numbers) < 2500


def test_a_job_that_prints_or_reads_does_not_disturb_its_worker():
    outcomes = run_corpus(job_that(lambda n: print(n) or n + len(sys.stdin.read())), recordings(40), jobs=2)
    assert [outcome.value for outcome in outcomes] == list(range(40))


def run_script(folder, act):
    """Run a script that does something with each outcome of two workers. It ends only once they are gone too."""
    (script := folder / "script.py").write_text(
        "import os, time\nfrom phonograph.batch import run_corpus\nfrom phonograph.dataio import Recording\n"
        "for _ in run_corpus(lambda: lambda item: time.sleep(0.005), [Recording('a', 'a.wav')] * 80, jobs=2):\n"
        f"    {act}"
    )
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    return result.returncode, result.stdout, result.stderr


def test_a_script_needs_no_main_guard(tmp_path):
    assert run_script(tmp_path, "print(end='.')") == (0, "." * 80, "")


def test_workers_end_without_a_traceback_when_their_parent_is_killed(tmp_path):
    status, _, messages = run_script(tmp_path, "os._exit(9)")
    assert status == 9 and "Traceback" not in messages


@pytest.fixture
def deserted(start_cluster):
    with start_cluster(0) as cluster:
        yield cluster


def test_a_cluster_without_workers_is_an_error_not_a_hang(deserted, monkeypatch):
    monkeypatch.setattr("phonograph.batch.pools.dask.DESERTED_SECONDS", 0.1)
    with pytest.raises(PhonographError, match="no worker"):
        list(run_corpus(job_that(str), recordings(3), scheduler=deserted.scheduler_address))


def test_a_scheduler_that_goes_away_is_an_error_not_a_hang(deserted, monkeypatch):
    def then_close():
        yield from recordings(16)
        deserted.close()

    monkeypatch.setattr("phonograph.batch.pools.dask.CONNECT_SECONDS", 2)
    with pytest.raises(PhonographError, match="scheduler"):
        list(run_corpus(job_that(str), then_close(), scheduler=deserted.scheduler_address))
