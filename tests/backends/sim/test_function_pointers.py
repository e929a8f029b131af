"""A vector call that is passed as a function pointer, as Huawei's foreach operators do."""

import numpy as np
import pytest

import workbench as wb
from workbench.launch.kernel import run_plan

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
using Tensor = const LocalTensor<float>&;
template <void (*first)(Tensor, Tensor, const int32_t&), void (*second)(Tensor, Tensor, const float&, const int32_t&)>
__aicore__ void Apply(Tensor data, int32_t count) {
    first(data, data, count);
    second(data, data, 3.0f, count);
}
extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR y, int32_t count) {
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x), to.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> dataBuf;
    pipe.InitBuffer(dataBuf, 32);
    const auto data = dataBuf.Get<float>();
    DataCopy(data, from, 8);
    PipeBarrier<PIPE_ALL>();
    Apply<Abs, Muls>(data, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, data, 8);
}
"""
X = np.arange(-4, 4, dtype=np.float32)


@pytest.mark.parametrize("debug", [False, True])
def test_it_computes(debug):
    run = run_plan(wb.Launch(wb.Kernel.from_source(SOURCE), X, wb.Out(8, np.float32), np.int32(8)), debug=debug)
    assert (run.status, run.outputs[0].tolist()) == ("ok", (3 * abs(X)).tolist())


def test_a_finding_is_at_the_line_that_calls_the_pointer():
    kernel = wb.Kernel.from_source(SOURCE)
    run = kernel.run(X, wb.Out(8, np.float32), np.int32(16))
    overruns = [(one.file, one.line) for one in run.findings if one.kind == "ub_write_out_of_bounds"]
    assert overruns == [(str(kernel.path), 6), (str(kernel.path), 7)]
