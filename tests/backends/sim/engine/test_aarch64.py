"""The engine and some kernels, built for AArch64 and run under qemu, against the same on this machine."""

import platform
import shlex
from dataclasses import replace
from functools import partial

import pytest

import workbench as wb
from workbench.backends.sim import backend
from workbench.backends.sim.engine_build import engine
from workbench.build import library
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import Compiler

pytestmark = [pytest.mark.slow, pytest.mark.needs_aarch64]

CROSS = Compiler(("aarch64-linux-gnu-g++",), "g++ for AArch64")
CASES = [
    ("activations", "tanh_small", {"sync": "barriers"}),
    ("fused_bias_softmax", "s100", {}),
    ("fused_bias_softmax", "s7", {"softmax": "plain"}),
    ("graph_softmax", "reference_1112", {}),
    ("softmax", "1x256", {"variant": "scalar"}),
    ("spmm", "mostly_empty", {}),
]


def emulate(monkeypatch, folder):
    built, script = engine(CROSS, ["-O3"]), folder / "wbsim"
    script.write_text(f"#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu {shlex.quote(str(built.runner))}\n")
    script.chmod(0o755)
    command = tuple(word.replace(f"={platform.machine()}", "=aarch64") for word in clang().command)
    monkeypatch.setattr(backend, "engine", lambda _: replace(built, runner=script))
    monkeypatch.setattr(library, "clang", partial(replace, clang(), command=command, host=CROSS))


@pytest.mark.parametrize(("name", "workload", "knobs"), CASES)
def test_results_are_those_of_this_machine(name, workload, knobs, monkeypatch, tmp_path):
    """Plain C++ is costed from IR that follows the host's calling convention, so times are equal where it is free."""
    usual = wb.Space.load(name)
    spaces = (
        usual,
        wb.Space.load(name, wb.chip(usual.chip, scalar_op_cycles=0, scalar_divide_cycles=0, ub_load_latency_cycles=0)),
    )
    here, free_here = (space.run(workload, **knobs) for space in spaces)
    emulate(monkeypatch, tmp_path)
    there, free_there = (space.run(workload, **knobs) for space in spaces)

    assert (here.status, there.status) == ("ok", "ok"), there.findings
    assert [output.tobytes() for output in free_there.outputs] == [output.tobytes() for output in free_here.outputs]
    for field in ("latency_us", "memories", "buffers", "findings", "breakdown"):
        assert getattr(free_there, field) == getattr(free_here, field), field
    print(f"{name}: {there.latency_us / here.latency_us:.3f} of this machine's simulated time")
    assert there.latency_us > free_there.latency_us
    assert there.latency_us == pytest.approx(here.latency_us, rel=0.15)
