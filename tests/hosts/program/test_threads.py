"""A program with SIMT kernels, pure and mixed, and the C calls that go with them."""

import numpy as np
import pytest

import workbench as wb

pytestmark = pytest.mark.slow
PROGRAM = """
#include "acl/acl.h"
#include "c_api/asc_simd.h"
#include "simt_api/asc_simt.h"

__global__ void number(int32_t* y) {
    const uint32_t own = (blockIdx.y * gridDim.x + blockIdx.x) * 16 + threadIdx.y * blockDim.x + threadIdx.x;
#pragma unroll
    for (uint32_t part = 0; part < 2; ++part) y[2 * own + part] = 2 * own + part;
}

__simt_vf__ inline void negate(__ubuf__ int32_t* held) { held[threadIdx.x] = -held[threadIdx.x]; }

__simd_vf__ inline void add_seven(__ubuf__ int32_t* held, uint32_t count) {
    vector_int32_t value;
    const vector_bool mask = asc_update_mask_b32(count);
    asc_loadalign(value, held);
    asc_add_scalar(value, value, 7, mask);
    asc_storealign(held, value, mask);
}

// The first 8 columns of 8 rows of 16.
__global__ __vector__ void change(__gm__ int32_t* y) {
    extern __ubuf__ int32_t held[];
    asc_init();
    asc_copy_gm2ub_align(held, y, 8, 32, 0, 0, false, asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM, 64, 32);
    asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0);
    asc_sync_wait(PIPE_MTE2, PIPE_V, EVENT_ID0);
    asc_vf_call<negate>(dim3(64), held);
    asc_vf_call<add_seven>(held, 64);
    asc_sync_notify(PIPE_V, PIPE_MTE3, EVENT_ID0);
    asc_sync_wait(PIPE_V, PIPE_MTE3, EVENT_ID0);
    asc_copy_ub2gm_align(y, held, 8, 32, 0, 64, 32);
    uint32_t magic, shift;
    AscendC::GetUintDivMagicAndShift(magic, shift, 8u);
    AscendC::AtomicAdd(y + 127, int32_t(shift));
}

int main() {
    int32_t *y, back[128];
    aclrtMalloc((void**)&y, sizeof back, ACL_MEM_MALLOC_HUGE_FIRST);
    number<<<dim3(2, 2), dim3(4, 4), 0, nullptr>>>(y);
    change<<<1, 256, nullptr>>>(y);
    return aclrtMemcpy(back, sizeof back, y, sizeof back, ACL_MEMCPY_DEVICE_TO_HOST);
}
"""


def test_both_forms_run_in_one_program(tmp_path):
    (tmp_path / "both.asc").write_text(PROGRAM)
    (tmp_path / "both.toml").write_text('operator = "both.asc"\nchip = "950PR"\n[[workloads]]\nname = "only"\n')
    run = wb.Space.load(tmp_path / "both.toml").run("only")
    assert (run.status, [one for one in run.findings if one.severity != "advice"]) == ("ok", [])
    expected = np.arange(128).reshape(8, 16)
    expected[:, :8] = 7 - expected[:, :8]
    expected[7, 15] += 3
    assert np.array_equal(np.concatenate(run.outputs).view(np.int32), expected.ravel())
