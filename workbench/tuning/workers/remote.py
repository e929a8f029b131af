"""What runs on a Dask worker. Arguments and results travel pickled, so that Dask does not look inside them."""

import pickle
import threading
from dataclasses import replace
from functools import cache

from workbench.launch import backends
from workbench.toolchain.cache import built
from workbench.tuning.trial import Result
from workbench.tuning.workers.evaluation import Task
from workbench.tuning.workers.local import LocalWorkers, Workers
from workbench.tuning.workers.project import Shipment, under
from workbench.tuning.workers.threads import ThreadWorkers

_one_at_a_time = threading.Lock()


def versions(backend: str) -> dict[str, str]:
    return backends.get(backend).versions()


def run_task(pickled: bytes) -> bytes:
    """Run in a child process, as on one machine: a Dask worker cannot be made to give up a task that hangs."""
    task: Task
    project: Shipment
    task, project = pickle.loads(pickled)
    root = built("projects", project.key, project.unpack).resolve()
    with _one_at_a_time:
        child = _child(task.space.backend)
        child.submit(replace(task, space=replace(task.space, path=under(root, task.space.path))))
        while not (finished := child.collect(1)):
            pass
    outcome = finished[0][1]
    results = {name: _at_home(result, str(root)) for name, result in outcome.results.items()}
    return pickle.dumps((replace(outcome, results=results), versions(task.space.backend)))


@cache
def _child(backend: str) -> Workers:
    return (ThreadWorkers if backends.get(backend).measured else LocalWorkers)(backend, 1)


def _at_home(result: Result, root: str) -> Result:
    """The result with its findings in the user's own files, not in this machine's copies."""
    findings = tuple(
        replace(
            finding,
            message=finding.message.replace(root, ""),
            file=finding.file.removeprefix(root),
            other_file=finding.other_file and finding.other_file.removeprefix(root),
        )
        for finding in result.findings
    )
    return replace(result, findings=findings)
