"""Blocks that store equal bytes are a warning, and every one of those stores still races with what follows."""

import numpy as np
import pytest

import workbench as wb
from workbench.launch.kernel import run_plan

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void k(GM_ADDR out, GM_ADDR flags, uint32_t then) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buf;
    pipe.InitBuffer(buf, 1024);
    LocalTensor<float> a = buf.Get<float>();
    GlobalTensor<float> y;
    GlobalTensor<int32_t> words;
    y.SetGlobalBuffer((__gm__ float*)out);
    words.SetGlobalBuffer((__gm__ int32_t*)flags);
    const int block = GetBlockIdx();
    Duplicate(a, 1.0f, 8);
    Duplicate(a[8], 2.0f, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, a, 8);
    PipeBarrier<PIPE_ALL>();
    if (then == 1) SyncAll();
    if (then == 6 && block == 1) IBSet(words, a[64].ReinterpretCast<int32_t>(), 1, 0);
    if (block != 2) return;
    if (then == 6) IBWait(words, a[64].ReinterpretCast<int32_t>(), 1, 0);
    if (then == 2) DataCopy(a[16], y, 8);
    if (then == 3) a.SetValue(16, y.GetValue(0));
    if (then == 4) SetAtomicMax<float>(), DataCopy(y, a, 8), SetAtomicNone();
    if (then == 1 || then >= 5) DataCopy(y, a[8], 8);
}"""
THEN = ("nothing", "a barrier", "a load", "a scalar read", "an atomic", "other bytes", "a wait for only one block")


def run(then, **options):
    arguments = wb.Out(8, np.float32), wb.InOut(np.zeros(256, np.int32)), np.uint32(THEN.index(then))
    return run_plan(wb.Launch(wb.Kernel.from_source(SOURCE), *arguments, blocks=3), advice=False, **options)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_what_follows_equal_stores_must_follow_them_all(seed):
    for then in THEN:
        ran, is_safe = run(then, schedule_seed=seed), then in THEN[:2]
        assert {item.kind for item in ran.findings} - {"repeated_store"} == (set() if is_safe else {"core_race"}), then
        assert ran.status == ("ok" if is_safe else "race"), then


@pytest.mark.slow
def test_without_values_the_stores_are_not_known_to_be_equal():
    assert [item.kind for item in run("nothing").findings] == ["repeated_store"]
    assert [item.kind for item in run("nothing", values=False).findings] == ["core_race"]
