"""The engine makes a kernel's divisions, so their results are checked for each width and sign."""

import numpy as np

import workbench as wb

SOURCE = """
#include "kernel_operator.h"
template <class T>
__aicore__ void Divide(__gm__ int64_t* pair, __gm__ int64_t* out) {
    volatile T a = T(pair[0]), b = T(pair[1]);
    out[0] = T(a / b), out[1] = T(a % b);
}
extern "C" __global__ __aicore__ void divide(GM_ADDR pairs, GM_ADDR results) {
    auto *in = (__gm__ int64_t*)pairs, *out = (__gm__ int64_t*)results;
    Divide<int32_t>(in, out), Divide<uint32_t>(in + 2, out + 2), Divide<uint8_t>(in + 4, out + 4);
    Divide<int64_t>(in + 6, out + 6), Divide<uint64_t>(in + 8, out + 8), Divide<int64_t>(in + 10, out + 10);
    AscendC::GlobalTensor<int64_t> all;
    all.SetGlobalBuffer(out);
    AscendC::DataCacheCleanAndInvalid<int64_t, AscendC::CacheLine::ENTIRE_DATA_CACHE>(all);
}
"""


def test_each_width_and_sign(tmp_path):
    (source := tmp_path / "divide.cpp").write_text(SOURCE)
    pairs = np.array([[-7, 2], [2**32 - 1, 2], [250, 7], [7 << 40, -3], [-1, 4], [-(2**63), -1]])
    run = wb.Kernel(source).run(pairs, wb.Out(pairs.shape, np.int64), blocks=1)
    assert (run.status, run.findings) == ("ok", ())
    expected = [[-3, -1], [2**31 - 1, 1], [35, 5], [-((7 << 40) // 3), 1], [2**62 - 1, 3], [-(2**63), 0]]
    assert run.outputs[0].tolist() == expected
