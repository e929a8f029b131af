"""The whole simulator, built from a larger table of hardware, on blocks of three cores of two kinds."""

import re
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.backends.sim.engine.larger_chip import flags_for, larger_hardware
from workbench.backends.sim import backend, job
from workbench.backends.sim.engine_build import engine
from workbench.build import library
from workbench.launch.kernel import run_plan
from workbench.launch.run import MemoryUse

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).with_name("group.cpp")
FAULTS = re.search(r"enum Fault \{ (.*) \}", SOURCE.read_text())[1].split(", ")
BLOCKS = 5
X = np.random.default_rng(0).standard_normal((BLOCKS, 64), np.float32)


@pytest.fixture(autouse=True)
def larger_simulator(monkeypatch):
    """It takes a plan's two launches for the two parts of one."""
    flags, text_of = flags_for(larger_hardware()), job.Job._text

    def merged(*arguments):
        *lines, vector, _, cube = text_of(*arguments).splitlines()
        return "\n".join([*lines, vector.replace("vector 1", "vector 2", 1), cube.replace("vector", "cube", 1), ""])

    monkeypatch.setattr(job.Job, "_text", merged)
    monkeypatch.setattr(backend, "engine", lambda compiler: engine(compiler, flags))
    monkeypatch.setattr(library, "_FLAGS", (*flags, *library._FLAGS))


def run_group(fault):
    arguments = X, wb.Out((2 * BLOCKS, 64), np.float32), wb.Out(X.shape, np.float32), FAULTS.index(fault)
    launches = [wb.Launch(wb.Kernel(SOURCE, entry), *arguments, blocks=BLOCKS) for entry in ("on_vector", "on_cube")]
    return run_plan(launches, chip=wb.chip("910B3", vector_cores=4), explain=True)


def test_five_blocks_run_on_two_groups():
    run = run_group("NONE")
    assert [finding for finding in run.findings if finding.severity != "advice"] == []
    np.testing.assert_array_equal(run.outputs[0], np.arange(2 * BLOCKS).repeat(64).reshape(-1, 64))
    np.testing.assert_array_equal(run.outputs[1], X)

    cores = run.breakdown.cores
    assert [core.kind for core in cores] == ["vector"] * 4 + ["cube"] * 2
    assert list(cores[0].busy_us) == ["S", "V", "MTE2", "MTE3"]
    assert list(cores[4].busy_us) == ["S", "MTE2", "MTE3", "MTE1", "M", "FIX"]
    assert run.breakdown.busy_us["V"] == pytest.approx(np.mean([core.busy_us["V"] for core in cores[:4]]))


def test_use_is_given_by_memory():
    run = run_group("NONE")
    assert run.memories == {
        "UB": MemoryUse(256, 0, 196352),
        "L1": MemoryUse(512, 0, 512 << 10),
        "L0A": MemoryUse(1024, 0, 64 << 10),
        "L0C": MemoryUse(0, 0, 128 << 10),
    }
    assert run.ub_bytes == 256
    assert [(one.name, one.memory) for one in run.buffers] == [("inUb", "UB"), ("inL1", "L1"), ("inL0a", "L0A")]


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("NO_FLAG", "pipe_race", "MTE3 reads `inL1` while MTE2 may still be writing it"),
        ("OVERFLOW", "ub_overflow", "needs 66048 B of L0A, and 910B3 has 65536 B"),
        ("SAME_ROW", "core_race", "of `y`"),
        ("VECTOR_CALL_ON_L1", "parameter_range", "Abs needs a tensor in UB, and `inL1` is in L1"),
        ("UB_ON_CUBE", "unsupported_on_chip", "`missing` is in UB, which a cube core does not have"),
        ("NO_PATH", "unsupported_on_chip", "MTE3 cannot read `inL0a`, which is in L0A"),
    ],
)
def test_the_checks_reach_every_memory_and_core(fault, kind, words):
    finding = run_group(fault).findings[0]
    assert (finding.kind, words in finding.message) == (kind, True), finding
