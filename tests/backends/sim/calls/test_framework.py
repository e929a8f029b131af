"""The calls around the arithmetic: scalar helpers, queries of queues and allocators, and the raw spellings of flags."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import workbench as wb
from tests.backends.sim.calls.bench import BYTES, Bench

QUEUE = "TQue<TPosition::VECIN, 1> q; pipe.InitBuffer(q, 1, 64); auto t = q.AllocTensor<T>();"
STATE = "q.GetTensorCountInQue() * 1000 + q.HasTensorInQue() * 100 + q.VacantInQue() * 10 + q.HasIdleBuffer()"
# A statement, and what it leaves in `kept`.
CASES = {
    "kept = CeilDivision(65, 8) * 100 + GetDataBlockSizeInBytes()": 932,
    "kept = AscendCUtils::GetBitSize(4) + AscendCUtils::GetC0Size() + AscendCUtils::GetC0Count(2)": 80,
    "kept = ScalarCountLeadingZero(5) * 100 + ScalarGetCountOfValue<0>(5)": 6162,
    "kept = 4 * ToFloat(ToBfloat16(1.251f))": 5,
    "kept = GetSubBlockIdx() * 100 + GetSubBlockNum() * 10 + GetTaskRation()": 11,
    "SetSysWorkspace(numbers); kept = GetUserWorkspace(numbers) == numbers && GetSysWorkSpacePtr()": 1,
    "auto t = buffers[1].GetWithOffset<T>(16, 32); kept = t.GetSize() * 10000 + t.GetLength() * 10 + t(1)": 160649,
    f"{QUEUE} q.EnQue(t); kept = {STATE}; q.FreeTensor(q.DeQue<T>())": 1100,
    f"{QUEUE} q.FreeTensor(t); q.FreeAllEvent(); kept = {STATE}": 11,
    "constexpr auto e = HardEvent::V_MTE2; auto id = pipe.AllocEventID<e>(); kept = 10 * pipe.FetchEventID(e);"
    "pipe.ReleaseEventID<e>(id); kept += pipe.FetchEventID(e)": 10,
    "LocalMemAllocator<> ub; ub.Alloc<T>(9); kept = ub.Alloc<T, 8>().GetSize() * 1000 + ub.GetCurAddr()": 8096,
    "if ASCEND_IS_AIV { kept += 1; } if ASCEND_IS_AIC { kept += 2; } if ASCEND_IS_NOT_AIC { kept += 4; }": 5,
    "kept = Std::min(3, 4) * 100 + Std::max(3, 4) * 10 + sizeof(Conditional<false, T, half>::type)": 342,
    'assert(d.GetSize() > 1, "%d", 1); KERNEL_LOG(KERNEL_ERROR, "9"); kept = get_block_num() + get_block_idx()': 1,
    "LocalTensor<T> t; PopStackBuffer<T, TPosition::LCM>(t); kept = t.GetLength()": 196352 - 4 * BYTES,
    "d.SetBufferLen(64); kept = d.GetSize()": 16,
    "SetVectorMask<T>(1); ResetMask(); Adds<T, false>(d, a, T(1), MASK_PLACEHOLDER, 1, {}); kept = d(63)": 64,
}
LOAD, USE = "DataCopy(b, global, {1, 8, 0, 0}, {});", "Adds(d, b, T(1), 64)"
FLAGS = {
    "set_flag(PIPE_MTE2, PIPE_V, 0); wait_flag(PIPE_MTE2, PIPE_V, 0);": "ok",
    "TQueSync<PIPE_MTE2, PIPE_V> sync; sync.SetFlag(0); sync.WaitFlag(0);": "ok",
    "pipe_barrier(PIPE_ALL);": "ok",
    "pipe_barrier(PIPE_V);": "race",
}
TRAPS = ("Trap()", "assert(kept)")
BENCH = Bench({**{case: case for case in (*CASES, *TRAPS)}, **{flags: LOAD + flags + USE for flags in FLAGS}})
A = np.arange(64, dtype=np.float32)


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_helpers_and_queries(case):
    run = BENCH.launch(case, np.float32, a=A)
    assert (run.findings, int(run.log)) == ((), CASES[case])


@pytest.mark.parametrize("flags", FLAGS, ids=range(len(FLAGS)))
def test_every_spelling_of_a_flag_orders_the_pipes(flags):
    run = BENCH.launch(flags, np.float32, a=A)
    assert run.status == FLAGS[flags]
    assert_array_equal(run.outputs[0].view(np.float32)[:64], A + 1)


@pytest.mark.parametrize("trap", TRAPS)
def test_a_trap_ends_the_run(trap):
    assert BENCH.launch(trap, np.float32).status == "crash"


def test_what_is_not_supported_does_not_compile():
    calls = ["Gatherb(x, x, x, 1, {})", "Interleave(x, x, x, x, 8)", "Sin(n, n, 8)", "TopK(x, x)"]
    source = "\n".join(
        [
            '#include "kernel_operator.h"',
            "using namespace AscendC; __global__ __aicore__ void k() { LocalTensor<float> x; LocalTensor<int> n;",
            *(f"{call};" for call in calls),
            "}",
        ]
    )
    run = wb.Kernel.from_source(source).run()
    assert run.status == "compile_error"
    assert {finding.line for finding in run.findings} >= {3, 4, 5, 6}
