"""Configs that are `static constexpr` locals of a template. Clang crashes if our headers read those at run time."""

import numpy as np
import pytest

import workbench as wb
from workbench.launch.kernel import run_plan

SOURCE = """
using namespace AscendC;
template <class T>
__aicore__ void Work(LocalTensor<float> a, LocalTensor<float> b) {
    static constexpr Reg::RegTrait one = {1};
    static constexpr Reg::DivSpecificMode exact = {Reg::MaskMergeMode::ZEROING, true};
    static constexpr Reg::CastTrait plain = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                             RoundMode::CAST_RINT};
    static constexpr SqrtConfig root = {SqrtAlgo::PRECISION_0ULP_FTZ_FALSE};
    static constexpr SortConfig falling = {SortType::RADIX_SORT, true};
    __ubuf__ float* to = (__ubuf__ float*)a.GetPhyAddr();
    __VEC_SCOPE__ {
        Reg::RegTensor<int32_t> lanes;
        Reg::RegTensor<float, one> x, four;
        Reg::MaskReg all = Reg::CreateMask<float, Reg::MaskPattern::ALL, one>();
        Reg::Arange(lanes, 0), Reg::Duplicate(four, 4.0f);
        Reg::Cast<float, int32_t, plain>(x, lanes, all);
        Reg::Div<float, &exact>(x, x, four, all);
        Reg::StoreAlign(to, x, all);
    }
    Sqrt<float, root>(a, a, 64);
    Sort<float, false, falling>(b, a, 64);
}
__global__ __aicore__ void k(__gm__ float* y) {
    LocalTensor<float> a(TPosition::VECCALC, 0, 64), b(TPosition::VECCALC, 256, 64);
    GlobalTensor<float> out;
    out.SetGlobalBuffer(y);
    Work<int>(a, b);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, b, 64);
}"""


@pytest.mark.slow
@pytest.mark.parametrize("debug", [False, True])
def test_each_call_takes_its_config(debug):
    run = run_plan(wb.Launch(wb.Kernel.from_source(SOURCE), wb.Out(64, np.float32)), chip="950PR", debug=debug)
    assert run.status == "ok", run.findings
    assert np.array_equal(run.outputs[0], np.sqrt(np.arange(64, dtype=np.float32) / 4)[::-1])
