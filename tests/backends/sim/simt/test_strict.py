"""The strict pass lets threads do what the scalar unit cannot."""

import numpy as np
import pytest

import workbench as wb
from workbench.backends.sim.check import check_launch

pytestmark = pytest.mark.slow
WORK = """
    __ubuf__ half tile[32];
    extern __ubuf__ float more[];
    tile[threadIdx.x] = y[0] * y[1];
    asc_syncthreads();
    more[0] = expf(float(count)) + asc_reduce_add(float(tile[0]));
    asc_atomic_add((%s half2*)y, __haddx2(make_half2(tile[1], tile[2]), ((%s half2*)y)[blockIdx.x]));
"""
PURE = "__global__ void k(half* y, uint32_t count) {" + WORK % ("", "") + "}"
MIXED = (
    "__simt_vf__ LAUNCH_BOUND(32) inline void Work(__gm__ half* y, uint32_t count) {"
    + WORK % ("__gm__", "__gm__")
    + "}"
    """__global__ __aicore__ void k(__gm__ half* y, uint32_t count) {
        asc_vf_call<Work>(dim3(32), y, count);
        y[0] = y[1] * y[2];
    }"""
)


@pytest.mark.parametrize(
    ("source", "refused"), [(PURE, []), (MIXED, ["bisheng would refuse scalar `*` on half"])], ids=["pure", "mixed"]
)
def test_only_scalar_code_is_refused_arithmetic_on_half(source, refused):
    launch = wb.Launch(wb.Kernel.from_source(source), wb.Out(4, np.float16), np.uint32(1))
    assert [one.message for one in check_launch(launch, wb.chip("950PR"), True)] == refused


def test_small_floats_move_through_gm_as_built_in_types_do():
    source = """__simt_vf__ void Move(__gm__ fp8_e5m2_t* y) {
        const fp8_e5m2_t first = y[0];
        y[1] = first;
        ((__gm__ float8_e5m2x2_t*)y)[1] = ((__gm__ float8_e5m2x2_t*)y)[0];
        fp8_e5m2_t* plain = y;
    }
    __global__ __aicore__ void k(__gm__ fp8_e5m2_t* y) { asc_vf_call<Move>(dim3(1), y); }"""
    launch = wb.Launch(wb.Kernel.from_source(source), wb.Out(4, np.uint8))
    assert [one.line for one in check_launch(launch, wb.chip("950PR"), True)] == [5]
