"""`wb.Kernel`: arguments, overrides, the cache, and bad input."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import workbench as wb
from workbench.launch.kernel import run_plan
from workbench.toolchain.compiler import Compiler

SCALE = """#include "kernel_operator.h"
#include "factor.h"
using namespace AscendC;
constexpr uint32_t TILE = 64;
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, 2, TILE * sizeof(DTYPE_X));
    pipe.InitBuffer(out, 2, TILE * sizeof(DTYPE_X));
    GlobalTensor<DTYPE_X> from, to;
    from.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    to.SetGlobalBuffer((__gm__ DTYPE_X*)y);
    for (uint32_t at = GetBlockIdx() * TILE; at < data.total; at += GetBlockNum() * TILE) {
        auto a = in.AllocTensor<DTYPE_X>();
        DataCopy(a, from[at], TILE);
        in.EnQue(a);
        a = in.DeQue<DTYPE_X>();
        auto b = out.AllocTensor<DTYPE_X>();
        Muls(b, a, DTYPE_X(FACTOR), TILE);
        out.EnQue(b);
        in.FreeTensor(a);
        b = out.DeQue<DTYPE_X>();
        DataCopy(to[at], b, TILE);
        out.FreeTensor(b);
    }
}
"""
ECHO = """#include "kernel_operator.h"
struct Own { uint16_t small; float ratio; int32_t list[3]; };
__global__ __aicore__ void echo(Own own, int64_t number, half scale, GM_ADDR absent) {
    printf("%d %.1f %d %d %.2f %d", own.small, own.ratio, own.list[1], number, scale, absent == nullptr);
}
"""
X = np.arange(1024, dtype=np.float32)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale")
    (folder / "factor.h").write_text("#define FACTOR 2\n")
    (folder / "scale.cpp").write_text(SCALE)
    return folder / "scale.cpp"


def arguments(x=X, y=None):
    tiling = wb.Tiling("ScaleTilingData", total=np.uint32(x.nbytes // x.dtype.itemsize))
    return x, y or wb.Out(x.shape, x.dtype), wb.Workspace(4096), tiling


def test_the_fixed_interface(path):
    kernel = wb.Kernel(path, entry="scale", constants={"TILE": 128, "FACTOR": 3}, defines={"DTYPE_X": "float"})
    run = pickle.loads(pickle.dumps(kernel)).run(*arguments(), blocks=4, chip="910B3", l2="cold", timeout_s=60)
    assert (run.status, run.ub_bytes, run.measured, run.findings) == ("ok", 4 * 128 * 4, False, ())
    assert np.array_equal(run.outputs[0], 3 * X)
    assert run.lower_bound_us < run.latency_us


def test_runs_repeat_to_the_bit_from_any_thread_and_keep_their_outputs(path):
    inputs = [X + step for step in range(4)]
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda x: wb.Kernel(path).run(*arguments(x), blocks=4), inputs))
    assert all(np.array_equal(run.outputs[0], 2 * x) for run, x in zip(runs, inputs, strict=True))
    assert len({run.latency_us for run in runs}) == 1


def test_strided_inputs_and_in_place_outputs_leave_the_callers_arrays(path):
    strided, held = np.arange(2048, dtype=np.float32)[::2], np.ones(1030, np.float32)
    run = wb.Kernel(path).run(*arguments(strided, wb.InOut(held)))
    assert np.array_equal(run.outputs[0], np.r_[2 * strided, np.ones(6)])
    assert (held == 1).all()


def test_launches_of_a_plan_share_buffers_and_l2(path):
    kernel, middle = wb.Kernel(path), wb.Out(X.shape, np.float32)
    one = kernel.run(*arguments())
    both = run_plan([wb.Launch(kernel, *arguments(X, middle)), wb.Launch(kernel, *arguments(middle))])
    assert [output[1] for output in both.outputs] == [2, 4]
    assert one.latency_us < both.latency_us < 2 * one.latency_us


def test_only_what_affects_the_binary_rebuilds_it(tmp_path, monkeypatch):
    (tmp_path / "factor.h").write_text("#define FACTOR 5\n")
    (tmp_path / "scale.cpp").write_text(SCALE)
    kernel = wb.Kernel(tmp_path / "scale.cpp")
    assert kernel.run(*arguments()).outputs[0][1] == 5
    (tmp_path / "factor.h").write_text("#define FACTOR 7\n")
    assert kernel.run(*arguments()).outputs[0][1] == 7
    monkeypatch.setattr(Compiler, "run", lambda *_: pytest.fail("rebuilt"))
    assert kernel.run(*arguments(X[:512]), blocks=3, chip="910B4").outputs[0][1] == 7


@pytest.mark.slow
def test_values_reach_the_sources_own_struct_and_scalars():
    kernel = wb.Kernel.from_source(ECHO)
    run = kernel.run(wb.Tiling("Own", ratio=1.5, small=7, list=[1, -2, 3]), 1 << 40, np.float16(0.25), None)
    assert (run.log, run.findings) == (f"7 1.5 -2 {1 << 40} 0.25 1", ())
    (unset,) = kernel.run(wb.Tiling("Own", ratio=1.5, list=[1, -2, 3]), 0, 0.0, None).findings
    assert (unset.kind, "small" in unset.message) == ("tiling_field_unset", True)
    for fields, message in [({"small": 70000}, "cannot hold 70000"), ({"smal": 1}, "Did you mean 'small'")]:
        with pytest.raises(wb.WorkbenchError, match=message):
            kernel.run(wb.Tiling("Own", **fields), 0, 0.0, None)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda k: k.run(X), r"takes 4 arguments \(x, y, workspace, tiling\)"),
        (lambda k: k.run(np.float32(1), *arguments()[1:]), "is a pointer"),
        (lambda k: k.run([1.0], *arguments()[1:]), "Argument 1 is a list"),
        (lambda k: k.run(*arguments()[:3], wb.Tiling("T", total=5)), r"np.uint32\(5\)"),
        (lambda k: k.run(*arguments(), blocks=0), "from 1 to 65535"),
        (lambda k: k.run(*arguments(), l2="hot"), "cold, warm"),
        (lambda k: k.run(*arguments(), timeout_s=0), "positive"),
        (lambda k: k.run(*arguments(), backend="gpu"), "Unknown backend"),
        (lambda k: k.run(*arguments(), waive=["pipe_rase"]), "Did you mean 'pipe_race'"),
        (lambda k: k.run(*arguments(X, wb.Out(1 << 40, np.float32))), "limit is 16 GiB"),
        (lambda k: wb.Out((2, -1), np.float32), "negative"),
        (lambda k: wb.Kernel(k.path, defines={"A": "1\n#include <x>"}), "one line"),
    ],
)
def test_misuse_says_what_to_change(path, call, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        call(wb.Kernel(path))


def test_a_missing_compiler_is_one_clear_error(path, monkeypatch, tmp_path):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(wb.WorkbenchError, match=r"No C\+\+ compiler found.*install g\+\+"):
        wb.Kernel(path).run(*arguments())


def test_a_piped_script_runs_kernels(path):
    script = f"""
import numpy as np, workbench as wb
x = np.ones(64, np.float32)
run = wb.Kernel({str(path)!r}).run(x, wb.Out(64, np.float32), None, wb.Tiling("T", total=np.uint32(64)))
print(run.outputs[0].sum())
"""
    assert (
        subprocess.run([sys.executable], input=script, text=True, capture_output=True, check=True).stdout == "128.0\n"
    )
