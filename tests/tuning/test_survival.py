"""Whatever ends a search, no finished trial is lost and the same command resumes."""

import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest

import workbench as wb


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=lambda ending: ending.name)
def test_a_signal_loses_nothing_and_leaves_no_worker(toy, request, ending):
    stall = "        if STALL.exists() and PLANNED.append(config) is None and len(set(PLANNED)) > 3:\n"
    toy.edit("host.py", "        fault = ", f"{stall}            STALL.unlink(); time.sleep(600)\n        fault = ")
    toy.edit("host.py", "KERNEL_FAULTS = ", "STALL, PLANNED = Path(__file__).with_name('stall'), []\nKERNEL_FAULTS = ")
    (toy.folder / "stall").touch()
    command = [sys.executable, "-m", "workbench", "tune", toy.file, "--trials", "6", "--jobs", "1", "--out", toy.out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as search:
        try:
            wait_until(lambda: not (toy.folder / "stall").exists() or search.poll() is not None)
            children = psutil.Process(search.pid).children(recursive=True)
            search.send_signal(ending)
            errors = search.communicate(timeout=60)[1]
        finally:
            search.kill()
    wait_until(lambda: all(map(has_ended, children)))
    if ending == signal.SIGINT:
        assert (search.returncode, "3 trials are kept" in errors, "Traceback" in errors) == (130, True, False)

    kept = wb.Study.open(toy.out).trials
    script = request.getfixturevalue("script")
    calls_so_far = []  # What follows the last trial weighs the winner's changes.
    resumed = toy.tune(6, on_trial=lambda _: calls_so_far.append(list(script.calls))).trials
    assert (len(kept), len(resumed)) == (3, 6)
    assert [trial.latency_us for trial in resumed[:3]] == [trial.latency_us for trial in kept]
    assert [call.size for call in calls_so_far[-1]].count(4096) == 3


@pytest.mark.slow
def test_a_full_disk_ends_the_search_with_a_message_and_loses_nothing(toy, script, monkeypatch):
    toy.tune(1)
    connect, reported = sqlite3.connect, []

    def connect_without_room(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the file's present size.
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_without_room)
        with pytest.raises(wb.WorkbenchError, match=r"disk is full. Finished trials are safe"):
            toy.tune(22, on_trial=reported.append)
    assert list(wb.Study.open(toy.out).trials[1:]) == reported
    assert len(toy.tune(22).trials) == 22


def test_a_full_disk_in_a_build_is_not_blamed_on_the_config(toy, script):
    def status(call):
        if call.blocks != 2:
            raise OSError(28, "No space left on device")
        return "ok"

    script.status = status
    with pytest.raises(OSError, match="No space left"):
        toy.tune(22)
    assert all(trial.status in ("ok", "pruned") for trial in wb.Study.open(toy.out).trials)
