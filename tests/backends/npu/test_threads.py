"""SIMT kernels, on the stand-in card."""

import numpy as np
import pytest

import workbench as wb

pytestmark = pytest.mark.slow
PURE = """
#include "simt_api/asc_simt.h"
__global__ __launch_bounds__(64) void reverse(const float* x, float* y) {
    extern __ubuf__ float shared[];
    const uint32_t own = threadIdx.y * blockDim.x + threadIdx.x, first = (blockIdx.y * gridDim.x + blockIdx.x) * 64;
    shared[own] = x[first + own];
    asc_syncthreads();
    y[first + own] = shared[63 - own];
}"""
MIXED = """
#include "kernel_operator.h"
__simt_vf__ __aicore__ inline void Reverse(__gm__ float* x, __gm__ float* y, __ubuf__ float* shared) {
    shared[threadIdx.x] = x[blockIdx.x * 64 + threadIdx.x];
    asc_syncthreads();
    y[blockIdx.x * 64 + threadIdx.x] = shared[63 - threadIdx.x];
}
__global__ __aicore__ void reverse(__gm__ float* x, __gm__ float* y) {
    extern __ubuf__ float shared[];
    asc_vf_call<Reverse>(dim3(64), x, y, shared);
}"""


@pytest.mark.parametrize(
    ("source", "shape"), [(PURE, {"blocks": (3, 2), "threads": (16, 4)}), (MIXED, {"blocks": 6})], ids=["pure", "mixed"]
)
def test_a_simt_kernel_is_built_and_measured(card, source, shape):
    card.replace(soc="Ascend950PR_9599")
    x = np.arange(6 * 64, dtype=np.float32).reshape(6, 64)
    run = wb.Kernel.from_source(source).run(
        x, wb.Out(x.shape, x.dtype), **shape, dynamic_ub_bytes=256, chip="950PR", backend="npu"
    )
    assert (run.status, run.measured) == ("ok", True), run.findings
    np.testing.assert_array_equal(run.outputs[0], x[:, ::-1])
