"""Checking, piece by piece, that each backend can run here."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from workbench import chips
from workbench.backends.npu import probes
from workbench.backends.npu.bench import Bench
from workbench.backends.npu.settings import Settings
from workbench.backends.npu.toolchain import cann_home, find_bisheng, find_torch_npu
from workbench.errors import BackendError, WorkbenchError
from workbench.launch import backends
from workbench.launch.plan import Options
from workbench.toolchain.compiler import compiler

BLOCKS_TIMEOUT_S = 30
"""The device has started by then, and a barrier that hangs should not keep the user long."""


@dataclass(frozen=True)
class Diagnosis:
    backend: str
    name: str
    passed: bool
    detail: str
    required: bool = True
    """False for what this card or CANN is known to lack. The backend works without it."""


def examine() -> Iterator[Diagnosis]:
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
        yield from _examine_card(settings)


def _check(backend: str, name: str, attempt: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(backend, name, True, attempt())
    except WorkbenchError as error:
        return Diagnosis(backend, name, False, str(error))


def _simulate() -> str:
    probe = probes.one_block()
    run = backends.get("sim").run([probe.launch], Options(chips.chip()))
    if run.status != "ok" or not np.array_equal(run.outputs[0], probe.expected):
        raise BackendError(f"A correct test kernel fails: {run.findings[0] if run.findings else 'its output is wrong'}")
    return f"a tiny kernel is right, and takes {run.latency_us:.2f} us (simulated)"


def _examine_card(settings: Settings) -> Iterator[Diagnosis]:
    try:
        bench = Bench(settings, builds_afresh=True)
    except WorkbenchError as error:
        yield Diagnosis("npu", "Device", False, str(error))
        return
    with closing(bench):
        yield Diagnosis("npu", "Device", True, _described(bench))
        blocks = _check("npu", "Blocks and tiling", lambda: _try_blocks(bench, is_synced=False))
        yield blocks
        if lack := _lack_of_sync_all(bench):
            yield Diagnosis("npu", "SyncAll", False, f"{lack}. Kernels that do not call it can run.", required=False)
        elif blocks.passed:
            yield _check("npu", "SyncAll", lambda: _try_blocks(bench, is_synced=True))


def _lack_of_sync_all(bench: Bench) -> str:
    chip = bench.toolchain.chip
    if "hardware_sync_all" not in chip.architecture.features:
        return f"a {chip.family} has no hardware barrier"
    return "it needs -xasc, which came with CANN 8.3" if bench.toolchain.dialect == "cce" else ""


def _try_blocks(bench: Bench, is_synced: bool) -> str:
    blocks = bench.toolchain.chip.vector_cores
    time_us = bench.try_probe(probes.many_blocks(blocks, is_synced, bench.probe_defines), BLOCKS_TIMEOUT_S)
    what = "exchanges rows between" if is_synced else "reads its tiling data on"
    return f"a kernel that {what} {blocks} blocks is right, and takes {time_us:.2f} us (measured, with {bench.timer})"


def _described(bench: Bench) -> str:
    card, chip = bench.card, bench.toolchain.chip
    return (
        f"{card.soc} with {chip.vector_cores} vector cores, CANN {card.cann or 'unknown'}, torch_npu {card.torch_npu}: "
        f"a tiny kernel is right, and takes {bench.probe_us:.2f} us (measured, with {bench.timer})"
    )
