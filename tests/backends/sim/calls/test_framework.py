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
    "SetSysWorkSpace(numbers); SetSysWorkspace(numbers); "
    "kept = GetUserWorkspace(numbers) == numbers && GetSysWorkSpacePtr()": 1,
    "auto t = buffers[1].GetWithOffset<T>(16, 32); kept = t.GetSize() * 10000 + t.GetLength() * 10 + t(1)": 160649,
    f"{QUEUE} q.EnQue(t); kept = {STATE}; q.FreeTensor(q.DeQue<T>())": 1100,
    f"{QUEUE} q.FreeTensor(t); q.FreeAllEvent(); kept = {STATE}": 11,
    "constexpr auto e = HardEvent::V_MTE2; auto id = pipe.AllocEventID<e>(); kept = 10 * pipe.FetchEventID(e);"
    "pipe.ReleaseEventID<e>(id); kept += pipe.FetchEventID(e)": 10,
    "LocalMemAllocator<> ub; ub.Alloc<T>(9); kept = ub.Alloc<T, 8>().GetSize() * 1000 + ub.GetCurAddr()": 8096,
    "if ASCEND_IS_AIV { kept += 1; } if ASCEND_IS_AIC { kept += 2; } if ASCEND_IS_NOT_AIC { kept += 4; }": 5,
    "kept = Std::is_floating_point_v<const half> * 10 + Std::is_floating_point<double(int)>::value": 10,
    "kept = Std::min(3, 4) * 100 + Std::max(3, 4) * 10 + sizeof(Conditional<false, T, half>::type)": 342,
    'assert(d.GetSize() > 1, "%d", 1); KERNEL_LOG(KERNEL_ERROR, "9"); kept = get_block_num() + get_block_idx()': 1,
    "LocalTensor<T> t; PopStackBuffer<T, TPosition::LCM>(t); kept = t.GetLength()": 196352 - 4 * BYTES,
    "void (*f)(const LocalTensor<T>&, const LocalTensor<T>&, const int32_t&) = Sqrt; f(d, a, 64); kept = d(9)": 3,
    "void (*f)(const LocalTensor<T>&, const LocalTensor<T>&, uint32_t) = Cos<T>; f(d, a, 8); kept = d(1) * 100": 54,
    "TBuf<> more; [&](TPipe copy) { copy.InitBuffer(more, 96); }(pipe); kept = more.Get<T>().GetSize()": 24,
    "d.SetBufferLen(64); kept = d.GetSize()": 16,
    "SetVectorMask<T>(1); ResetMask(); Adds<T, false>(d, a, T(1), MASK_PLACEHOLDER, 1, {}); kept = d(63)": 64,
    "AscendCUtils::SetMask<T>(2); Adds<T, false>(d, a, T(1), 0, 1, {}); kept = 10 * d(1) + d(2)": 20,
    "uint32_t sizes[] = {2, 3, 4}; d.SetShapeInfo({3, sizes, DataFormat::NZ}); global.SetShapeInfo({1, sizes});"
    "kept = GetShapeSize(d[8].GetShapeInfo()) * 100 + global.GetShapeInfo().shape[0] * 10 + "
    "a.GetShapeInfo().shapeDim": 2420,
    f"{QUEUE} t.SetUserTag(7); q.EnQue(t); t = q.DeQue<T>(); q.FreeTensor(t);"
    "kept = t.GetUserTag() * 100 + (t.GetPosition() == int(TPosition::VECIN)) * 10 + (a.GetPosition() == "
    "int(TPosition::LCM))": 711,
    "SetAtomicAdd<T>(); SetVectorMask<T>(1); pipe.Reset(); Adds<T, false>(d, a, T(1), 0, 1, {}); kept = d(63)": 64,
    "Barrier(); kept = sizeof(std::int8_t) + sizeof(std::uint64_t) + sizeof(std::size_t)": 17,
    "Async<EngineType::AIV, add_one>(&kept); Async<EngineType::AIC, add_one>(&kept)": 1,
    "uint32_t version; GetArchVersion(version); MetricsProfStart(); MetricsProfStop(); SetNextTaskStart(); "
    "WaitPreTaskEnd(); kept = version + (GetProgramCounter() > 0)": 221,
    "static constexpr TQueConfig one{.bufferNumber = 1}; TQue<TPosition::VECIN, 1, &one> q; "
    "pipe.InitBuffer(q, 1, 64); kept = q.HasIdleBuffer()": 1,
    "*(T*)get_imm(BYTES * 2) = 6; kept = b(0) + *AscendCUtils::GetTemporaryBufferAddr<T>(BYTES + 4, 1)": 7,
    "LocalTensor<T> t; t.SetAddrWithOffset(a, 8); kept = t(1)": 9,
    "LocalTensor<T> t; t.SetAddr(a[16].address_); kept = t(1)": 17,
    "global.SetGlobalBuffer((T*)aGm, 40); "
    "kept = global[8].GetSize() * 1000 + a@int4b_t[BYTES * 2 - 64].GetSize()": 40064,
    "kept = CountBitsCntSameAsSignBit(0x0100000000000020) * 10 - CountBitsCntSameAsSignBit(-1)": 61,
    "SetStoreAtomicConfig<AtomicDtype::ATOMIC_S32, AtomicOp::ATOMIC_SUM>(); uint16_t type, op; "
    "GetStoreAtomicConfig(type, op); kept = 10 * type + op": 40,
    "constexpr auto m = SaturationMode::FLOAT; kept = GetSaturationFlag<m>() + 10 * GetCtrlSpr<48, 48>();"
    "SetSaturationFlag<m>(true); kept += 100 * GetSaturationFlag<m>()": 110,
    "DataCachePreload(global@uint64_t, int64_t(0)); ICachePreLoad(2); DataSyncBarrier<MemDsbT::ALL>();"
    "kept = ReadGmByPassDCache((int32_t*)aGm + 2) == 0x40000000 && !GetICachePreloadStatus()": 1,
    "kept = GetScalarBitcodeValue<uint32_t, T>(F32_NEG_INF) < -1e38f && GetTaskRatio() && SupportType<T, half, "
    "float>()": 1,
    "Own own; pipe.InitBufPool(own, 256); TQue<TPosition::VECIN, 1> q; own.InitBuffer(q, 2, 64); "
    "auto t = q.AllocTensor<T>(), u = q.AllocTensor<T>();"
    "kept = uint32_t(u.GetPhyAddr()) * 10 + own.GetCurBufSize() + (own.GetCurAddr() != 4 * BYTES + 128);"
    "q.FreeTensor(t); q.FreeTensor(u)": (4 * BYTES + 64) * 10 + 2,
}
PRELUDE = """void add_one(uint64_t* count) { ++*count; }
struct Own {
    EXTERN_IMPL_BUFPOOL(Own, TPosition::VECCALC, 4);
    void InitBuffer(TQue<TPosition::VECIN, 1>& queue, uint8_t slots, uint32_t bytes) {
        queue.InitStartBufHandle(GetBufHandle(0), slots, bytes);
        for (int i = 0; i < slots; ++i) queue.InitBufHandle(this, i, GetBufHandle(0), GetCurAddr() + i * bytes, bytes);
        SetCurBufSize(slots);
        SetCurAddr(GetCurAddr() + slots * bytes);
    }
};"""
DUMPS = "DumpAccChkPoint(a, 1, 8, 2); DumpTensor(global, 2, 3, ShapeInfo()); PrintTimeStamp(7)"
ENDINGS = {
    f"DataCopy(b, global, 64); pipe.{call}(); Adds(d, b, T(1), 64)": status
    for call, status in (("Destroy", "ok"), ("DestroyWithoutPipeAll", "race"))
}
CLOCK = """kept = GetSystemCycle(); for (int i = 0; i < 200; ++i) Exp(d, a, 4096);
PipeBarrier<PIPE_ALL>(); kept = GetSystemCycle() - kept"""
LOAD, USE = "DataCopy(b, global, {1, 8, 0, 0}, {});", "Adds(d, b, T(1), 64)"
FLAGS = {
    "set_flag(PIPE_MTE2, PIPE_V, 0); wait_flag(PIPE_MTE2, PIPE_V, 0);": "ok",
    "TQueSync<PIPE_MTE2, PIPE_V> sync; sync.SetFlag(0); sync.WaitFlag(0);": "ok",
    "pipe_barrier(PIPE_ALL);": "ok",
    "pipe_barrier(PIPE_V);": "race",
}
TRAPS = ("Trap()", "assert(kept)")
BENCH = Bench(
    {
        **{case: case for case in (*CASES, *TRAPS, CLOCK, DUMPS, *ENDINGS)},
        **{flags: LOAD + flags + USE for flags in FLAGS},
    },
    PRELUDE,
)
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


def test_the_system_counter_follows_simulated_time():
    run, idle = BENCH.launch(CLOCK, np.float32), BENCH.launch(next(iter(CASES)), np.float32)
    assert int(run.log) / 50 == pytest.approx(run.latency_us - idle.latency_us, rel=0.02)


def test_dumps_go_to_the_log():
    lines = BENCH.launch(DUMPS, np.float32, a=A).log.splitlines()
    assert (lines[1], lines[3], lines[4].partition(",")[0]) == ("[8, 9]", "[0, 1, 2]", "descId is 7")


@pytest.mark.parametrize("ending", ENDINGS, ids=ENDINGS.values())
def test_only_one_way_to_end_a_pipe_drains_it(ending):
    assert BENCH.launch(ending, np.float32).status == ENDINGS[ending]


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


def test_cann_s_paths_lead_to_the_simulator_s_headers():
    paths = """kernel_operator_intf.h basic_api/kernel_vec_intf.h lib/math/kernel_operator_cos_intf.h
        adv_api/pad/broadcast.h op_kernel/math_util.h graph/c_types.h adv_api/reduce/sum_utils.h utils/std/cmath.h
        basic_api/kernel_operator_list_tensor_intf.h utils/tiling/template_argument.h"""
    source = "".join(f'#include "{path}"\n' for path in paths.split())
    source += """using namespace AscendC;
    __global__ __aicore__ void k() {
        AscendC::printf("%d ", Ops::Base::CeilAlign(9, 8) + C_DT_BF16 + FORMAT_ND);
        AscendC::printf("%d %d ", Std::ceil_division(9, 4), Std::ceil_align(9, 4));
        AscendC::printf("%d %d ", Std::abs(-2), int(Std::sqrt(49.f)));
        asc_prof_start(), asc_time_stamp(7), asc_prof_stop();
    }"""
    assert wb.Kernel.from_source(source).run().log.startswith("45 3 12 2 7 descId is 7")


def test_a_missing_name_is_blamed_on_whoever_lacks_it():
    lines = {
        "AscendC::Interleave(x, x, x, x, 8);": ("unsupported_call", "not simulated yet"),
        "x.ToFile(0);": ("unsupported_call", "only under ASCENDC_CPU_DEBUG"),
        "x.Print();": ("unsupported_call", "only under ASCENDC_CPU_DEBUG"),
        "GetTPipePtr()->GetBaseAddr(0);": ("unsupported_call", "only under ASCENDC_CPU_DEBUG"),
        "AscendC::BroadCastVecToMM(x, x, 1, 1, 0, 0);": ("unsupported_call", "not simulated yet"),
        "TRACE_START(1);": ("unsupported_call", "not simulated yet"),
        "vbitsort(0);": ("unsupported_call", "not simulated yet"),
        "AscendC::Interleaf(x);": ("compile_error", "the source"),
        "Brcb<float>(0);": ("compile_error", "the source"),
        "int n = SCENARIO_NUM;": ("compile_error", "-D"),
    }
    source = [
        '#include "kernel_operator.h"',
        "__global__ __aicore__ void k() { AscendC::LocalTensor<float> x;",
        *lines,
        "}",
    ]
    findings = {item.line: item for item in wb.Kernel.from_source("\n".join(source)).run().findings}
    for line, (kind, words) in enumerate(lines.values(), 3):
        assert findings[line].kind == kind
        assert words in findings[line].message + findings[line].fix
