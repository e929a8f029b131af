"""Checking, piece by piece, that each backend can run here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from workbench import chips
from workbench.backends.npu.bench import PROBE, Bench
from workbench.backends.npu.settings import Settings
from workbench.backends.npu.toolchain import cann_home, find_bisheng, find_torch_npu
from workbench.errors import BackendError, WorkbenchError
from workbench.launch import backends
from workbench.launch.arguments import Out
from workbench.launch.plan import Launch, Options
from workbench.launch.program import Program
from workbench.toolchain.compiler import compiler


@dataclass(frozen=True)
class Check:
    backend: str
    name: str
    passed: bool
    detail: str


def examine() -> Iterator[Check]:
    """A step that rests on one which failed is not tried."""
    settings = Settings.from_environment()
    host = _check("sim", "C++ compiler", lambda: compiler().version)
    yield host
    if host.passed:
        yield _check("sim", "Simulator", _simulate)
    parts = [
        _check("npu", "CANN", lambda: str(cann_home(settings))),
        _check("npu", "bisheng", lambda: find_bisheng(settings).version),
        _check("npu", "torch_npu", find_torch_npu),
    ]
    yield from parts
    if all(part.passed for part in parts):
        yield _check("npu", "Device", lambda: _measure(settings))


def _check(backend: str, name: str, attempt: Callable[[], str]) -> Check:
    try:
        return Check(backend, name, True, attempt())
    except WorkbenchError as error:
        return Check(backend, name, False, str(error))


def _simulate() -> str:
    x = np.arange(64, dtype=np.float32)
    run = backends.get("sim").run([Launch(Program(PROBE), x, Out(x.shape, x.dtype))], Options(chips.chip()))
    if run.status != "ok" or not np.array_equal(run.outputs[0], x + 1):
        raise BackendError(f"A known-good kernel fails: {run.findings[0] if run.findings else 'its output is wrong'}")
    return f"a tiny kernel is right, and takes {run.latency_us:.2f} us (simulated)"


def _measure(settings: Settings) -> str:
    bench = Bench(settings, builds_afresh=True)
    bench.close()
    card, chip = bench.card, bench.toolchain.chip
    return (
        f"{card.soc} with {chip.vector_cores} vector cores, CANN {card.cann or 'unknown'}, torch_npu {card.torch_npu}: "
        f"a tiny kernel is right, and takes {bench.probe_us:.2f} us (measured, with {bench.timer})"
    )
