"""Kernels with cube cores, on the stand-in card."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.backends.sim.cube.mixed import mixed_launch
from workbench.backends.npu.launcher import launcher_for
from workbench.launch.binding import bind
from workbench.launch.kernel import run_plan

SERVED = Path(__file__).with_name("served.cpp")


def served_launch(source, vector_cores):
    random = np.random.default_rng(0)
    a, b = (np.float16(random.integers(-8, 8, (rows, 16))) for rows in (2 * vector_cores * 16, 16))
    sizes = dict.fromkeys(("N", "Ka", "Kb", "singleCoreM", "singleCoreN", "singleCoreK", "baseM", "baseN", "baseK"), 16)
    ones = dict.fromkeys(("depthA1", "depthB1", "stepKa", "stepKb", "stepM", "stepN", "dbL0A", "dbL0B", "dbL0C"), 1)
    tiling = wb.Tiling("TCubeTiling", M=len(a), **sizes, **ones)
    arguments = (a, b, wb.Out(a.shape, a.dtype), wb.Workspace(a.nbytes), np.uint64(0), tiling)
    return wb.Launch(wb.Kernel(source), *arguments, blocks=2), a @ b


def check(launch, expected):
    run = run_plan(launch, backend="npu")
    assert (run.status, run.measured) == ("ok", True), run.findings
    np.testing.assert_array_equal(run.outputs[0], expected)


@pytest.mark.slow
def test_a_mixed_kernel_is_built_for_both_kinds_of_core_and_measured(card):
    check(*mixed_launch(3, 4))


@pytest.mark.slow
def test_a_kernel_for_the_cube_alone_is_measured_and_keeps_its_use_of_l1(card):
    run = wb.Space.load("matmul", backend="npu").run("ragged")
    assert (run.status, run.measured, "L1" in run.memories) == ("ok", True, True), run.findings


@pytest.mark.slow
@pytest.mark.parametrize("vector_cores", [1, 2])
def test_a_served_matmul_gets_a_system_workspace_beside_its_own(card, tmp_path, vector_cores):
    (source := tmp_path / "served.cpp").write_text(SERVED.read_text().replace("1_2", f"1_{vector_cores}"))
    check(*served_launch(source, vector_cores))


@pytest.mark.slow
def test_before_cann_8_3_a_cube_kernel_is_refused_at_its_line(card):
    card.replace(cann="8.2.RC1")
    run = wb.Space.load("matmul", backend="npu").run("ragged")
    assert (run.status, Path(run.findings[0].file).name) == ("compile_error", "matmul.cpp")
    assert "needs a task type with cube cores" in run.findings[0].message


def test_only_the_added_parameter_is_marked_and_the_kernel_sets_no_address():
    tree, unit = launcher_for(bind(served_launch(SERVED, 2)[0], wb.chip()), 0, wb.chip(), "asc")
    code = " ".join(tree.files[SERVED].decode().partition("__global__")[2].split())
    assert "TCubeTiling tiling, __kfc_workspace__ GM_ADDR wb_system_workspace)" in code
    assert (code.count("__kfc_workspace__"), code.count("WbAlreadySet"), "SetSy" in code) == (1, 2, False)
    assert "wb_tiling_5, wb_arguments[6]);" in unit


ROLL_CALL = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ QUALIFIER void roll_call(GM_ADDR present) {
    STATEMENT
    GlobalTensor<int32_t> line;
    line.SetGlobalBuffer((__gm__ int32_t*)present + (g_coreType == AIC ? 0 : 64) + GetBlockIdx() * 16);
    line.SetValue(0, 1);
    DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(line);
}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "cube_cores", "vector_cores"),
    [("MIX_AIC_1_0", 2, 0), ("__mix__(0, 1)", 0, 2), ("__mix__(1, 0)", 2, 0), ("__mix__(1, 1)", 2, 2)],
)
def test_the_other_kernel_types_start_their_own_cores(card, kind, cube_cores, vector_cores):
    stated = f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{kind});"
    qualifier, statement = (kind, "") if kind.startswith("__") else ("__aicore__", stated)
    kernel = wb.Kernel.from_source(ROLL_CALL.replace("QUALIFIER", qualifier).replace("STATEMENT", statement))
    run = kernel.run(wb.InOut(np.zeros((2, 64), np.int32)), blocks=2, backend="npu")
    assert (run.status, run.measured) == ("ok", True), run.findings
    assert run.outputs[0].sum(axis=1).tolist() == [cube_cores, vector_cores]
