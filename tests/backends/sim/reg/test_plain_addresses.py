"""A vector function that is given UB's addresses as numbers."""

import numpy as np
import pytest

import workbench as wb

pytestmark = pytest.mark.slow
SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
using namespace AscendC::Reg;
extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x), yGm.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> in(TPosition::VECCALC, 256, 64), out(TPosition::VECCALC, 512, 64);
    DataCopy(in, xGm, 64);
    PipeBarrier<PIPE_ALL>();
    __VEC_SCOPE__ {
        RegTensor<float> r;
        MaskReg all = CreateMask<float>();
        LoadAlign(r, (__ubuf__ float*)256);
        Add(r, r, r, all);
        StoreAlign((__ubuf__ float*)512, r, all);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, out, 64);
    PipeBarrier<PIPE_ALL>();
}
"""


def test_it_sees_what_a_small_copy_has_just_loaded():
    x = np.arange(64, dtype=np.float32)
    run = wb.Kernel.from_source(SOURCE).run(x, wb.Out(64, np.float32), chip="950PR")
    assert run.status == "ok", run.findings
    np.testing.assert_array_equal(run.outputs[0], 2 * x)
