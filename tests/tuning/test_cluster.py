"""A Dask cluster on the loopback interface, with no dashboard."""

import os
import signal
import sys
from unittest.mock import Mock

import distributed
import psutil
import pytest

import workbench as wb
from workbench.tuning.workers.cluster import MOST_LOSSES, ClusterWorkers
from workbench.tuning.workers.evaluation import Task


@pytest.fixture
def cluster(tmp_path):
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        local_directory=str(tmp_path / "dask"),
        scheduler_kwargs=scheduler,
        **settings,
    ) as running:
        processes = [psutil.Process(), *psutil.Process().children()]
        listeners = [link for one in processes for link in one.net_connections() if link.status == psutil.CONN_LISTEN]
        assert {listener.laddr.ip for listener in listeners} == {"127.0.0.1"}
        yield running


@pytest.mark.slow
def test_a_sweep_survives_a_killed_worker_and_reads_none_of_the_coordinators_files(toy, cluster):
    knobs = {"blocks": [2, 1, 4, 8], "fault": ["none", "crash"]}
    (toy.folder / "factor.txt").write_text("2")
    toy.edit("host.py", "return 2 *", 'return int(Path(__file__).with_name("factor.txt").read_text()) *')
    space = toy.space(knobs=knobs, constraints=["fault == 'none' or blocks == 2"], files=["factor.txt"])
    out, away = toy.folder.parent / "study", toy.folder.with_name("away")

    def on_trial(trial):
        if trial.number == 0:
            toy.folder.rename(away)
        if trial.number == 1:
            for nanny in cluster.workers.values():
                os.kill(nanny.pid, signal.SIGKILL)

    study = wb.tune(space, 5, out=out, scheduler=cluster.scheduler_address, on_trial=on_trial)
    away.rename(toy.folder)
    failed = [trial for trial in study.trials if trial.status not in ("ok", "pruned")]
    assert (len(study.trials), [trial.knobs["fault"] for trial in failed]) == (5, ["crash"])
    assert {finding.file for finding in failed[0].results["small"].findings} <= {"", str(toy.folder / "double.cpp")}
    assert study.best.confirmed
    assert study.rerun(workload="small").latency_us == study.best.results["small"].latency_us


def test_a_task_that_keeps_losing_its_worker_is_aborted_and_not_blamed(toy, monkeypatch):
    client = Mock(status="running")
    client.nthreads.return_value = {"worker": 1}
    client.submit.return_value.result.side_effect = distributed.KilledWorker("task", None, 0)
    monkeypatch.setattr(distributed, "Client", lambda *_, **__: client)
    space = toy.space()
    workers, task = ClusterWorkers("scheduler", space, None), Task(space, {}, ("small",))
    workers.submit(task)
    *retries, [(lost, outcome)], after = [workers.collect(0) for _ in range(MOST_LOSSES + 1)]
    assert (any(retries), lost, outcome.aborted, after) == (False, task, True, [])
    assert client.submit.call_count == MOST_LOSSES


def test_without_dask_the_message_names_the_extra(toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(wb.WorkbenchError, match=r"ascend-workbench\[dask\]"):
        toy.tune(1, scheduler="tcp://127.0.0.1:1")
