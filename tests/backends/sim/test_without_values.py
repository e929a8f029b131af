"""values=False gives the same findings and times as a whole run, or refuses the kernel."""

import os
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.backends.sim.cube import test_matmul_object as matmul
from workbench.launch.arena import Arena

SOURCE = Path(__file__).with_name("without_values.cpp")
WORKING = ["kInput", "kThroughUb", "kThroughGm", "kFilled", "kOverwritten", "kReduces"]
REFUSED = ["kSum", "kSumInGm", "kRaw", "kOffsets", "kMoved", "kAtomic", "kRegister"]
each_size = pytest.mark.parametrize("size", [64, 1 << 19], ids=["small", "left out at first"])


def steered(way, size, values):
    tensors = np.full(size, 4, np.int32), wb.Workspace(4 * size), wb.Out(size * 8, np.int32)
    return wb.Kernel(SOURCE).run(*tensors, [*WORKING, *REFUSED].index(way), values=values)


def check_same(without, whole):
    assert (without.status, without.latency_us, without.findings) == (whole.status, whole.latency_us, whole.findings)
    assert without.breakdown.instructions == whole.breakdown.instructions
    assert (without.outputs, without.has_values, whole.has_values) == ((), False, True)


@each_size
@pytest.mark.parametrize("way", WORKING)
def test_what_is_only_copied_can_steer_the_kernel(way, size):
    whole = steered(way, size, True)
    assert whole.status == "ok"
    check_same(steered(way, size, False), whole)


@each_size
@pytest.mark.parametrize("way", REFUSED)
def test_a_computed_value_is_refused_at_its_line(way, size):
    run = steered(way, size, False)
    (refusal,) = (one for one in run.findings if one.severity == "error")
    assert (run.status, refusal.kind, run.latency_us) == ("illegal", "computed_value", None)
    assert SOURCE.read_text().splitlines()[refusal.line - 1].endswith(f"// {way}")


@pytest.mark.parametrize("way", [matmul.ALL, matmul.NEVER_WAITS])
def test_a_product_has_the_same_time_and_races(way, monkeypatch):
    whole, _ = matmul.multiply(matmul.SERVER, way=way, transposeB=1, hasBias=1)
    run = wb.Kernel.run
    monkeypatch.setattr(wb.Kernel, "run", lambda *args, **options: run(*args, **options, values=False))
    check_same(matmul.multiply(matmul.SERVER, way=way, transposeB=1, hasBias=1)[0], whole)


def test_large_tensors_take_no_memory():
    arena = Arena([np.broadcast_to(np.float32(1), 1 << 28), wb.Out(1 << 28, np.float32)], has_values=False)
    arena.fill()
    assert arena.outputs() == ()
    assert os.fstat(arena.fd).st_blocks * 512 < 16 << 20


OPERATOR = '''
import numpy as np
import workbench as wb

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void double_it(GM_ADDR x, GM_ADDR y, int32_t adds) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 256);
    const auto ub = buffer.Get<float>();
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x), out.SetGlobalBuffer((__gm__ float*)y);
    DataCopy(ub, in, 64);
    PipeBarrier<PIPE_ALL>();
    for (int32_t add = 0; add < adds; ++add) add ? Adds(ub, ub, 0.f, 64) : Add(ub, ub, ub, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, ub, 64);
}"""

class Double(wb.Operator):
    def inputs(self, workload, rng):
        return {"x": rng.random(64, np.float32)}

    def reference(self, inputs):
        return 2 * inputs["x"]

    def precision(self, inputs):
        return wb.precision.Tolerance(atol=0, rtol=1e-6)

    def plan(self, inputs, config, chip):
        return wb.Launch(wb.Kernel.from_source(SOURCE), inputs["x"], wb.Out(64, np.float32), config["adds"])
'''
SAMPLE = Path(__file__).parents[2] / "space" / "samples" / "format1_without_values.toml"


@pytest.fixture
def space(tmp_path):
    (tmp_path / "double.py").write_text(OPERATOR)
    (tmp_path / "double.toml").write_text(SAMPLE.read_text())
    return wb.Space.load(tmp_path / "double.toml")


def test_a_space_runs_without_values_unless_told_otherwise(space):
    assert (space.run("one", adds=0).status, space.run("one").has_values) == ("ok", False)
    assert space.narrow(values=True).run("one", adds=0).status == "wrong_result"


@pytest.mark.slow
def test_a_winner_is_verified_with_values(space, tmp_path):
    seen = []
    wb.tune(space, jobs=1, out=tmp_path / "study", on_trial=seen.append)
    study = wb.Study.open(tmp_path / "study")
    assert [trial.status for trial in seen] == ["ok"] * 3
    assert {trial.knobs["adds"]: trial.status for trial in study.trials} == {0: "wrong_result", 1: "ok", 9: "ok"}
    assert (study.best.knobs["adds"], study.best.confirmed, study.space.file.values) == (1, True, False)
    assert any("without values" in remark for remark in study.remarks)
    with pytest.raises(wb.WorkbenchError, match="values was removed"):
        wb.tune(space, jobs=1, out=tmp_path / "study", values=True)
