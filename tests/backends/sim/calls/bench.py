"""Runs one Ascend C statement on tensors in UB. All the statements of a bench share one build for each type."""

import re

import ml_dtypes
import numpy as np

import workbench as wb
from workbench.launch.kernel import run_plan

BYTES = 16384
CPP = {
    np.float32: "float",
    np.float16: "half",
    ml_dtypes.bfloat16: "bfloat16_t",
    **{np.dtype(f"{u}int{bits}").type: f"{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64)},
}

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
PRELUDE
extern "C" __global__ __aicore__ void bench(GM_ADDR dGm, GM_ADDR aGm, GM_ADDR bGm, GM_ADDR cGm, GM_ADDR numbers,
                                            int which) {
    TPipe pipe;
    TBuf<> buffers[4];
    GM_ADDR pointers[4] = {dGm, aGm, bGm, cGm};
    GlobalTensor<uint8_t> gm[4];
    for (int i = 0; i < 4; ++i) {
        pipe.InitBuffer(buffers[i], BYTES);
        gm[i].SetGlobalBuffer(pointers[i]);
        DataCopy(buffers[i].Get<uint8_t>(), gm[i], BYTES);
    }
    PipeBarrier<PIPE_ALL>();
    auto d = buffers[0].Get<T>(), a = buffers[1].Get<T>(), b = buffers[2].Get<T>(), c = buffers[3].Get<T>();
    auto global = gm[1].ReinterpretCast<T>();
    auto bytes = [](auto tensor) { return tensor.template ReinterpretCast<uint8_t>(); };
    uint64_t* p = reinterpret_cast<uint64_t*>(numbers);
    uint64_t kept = 0;
    switch (which) {
CASES
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm[0], buffers[0].Get<uint8_t>(), BYTES);
    printf("%d", kept);
}
"""


def padded(values=()):
    data = np.zeros(BYTES, np.uint8)
    given = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    data[: given.size] = given
    return data


class Bench:
    """Statements see the tensors `d`, `a`, `b` and `c`, `a`'s copy in GM as `global`, and the numbers `p[i]`.

    `a@half` is short for `a.ReinterpretCast<half>()`.
    """

    def __init__(self, statements, prelude=""):
        self.statements = dict(statements)
        cases = "\n".join(f"case {i}: {{ {text}; break; }}" for i, text in enumerate(self.statements.values()))
        self.source = SOURCE.replace("PRELUDE", prelude).replace(
            "CASES", re.sub(r"@(\w+)", r".ReinterpretCast<\1>()", cases)
        )

    def launch(self, name, dtype, a=(), b=(), c=(), d=(), p=(), chip="910B3"):
        kernel = wb.Kernel.from_source(self.source, defines={"T": CPP[dtype], "BYTES": BYTES})
        numbers = np.array([*map(int, p), 0], np.uint64)
        args = wb.InOut(padded(d)), padded(a), padded(b), padded(c), numbers, list(self.statements).index(name)
        return run_plan(wb.Launch(kernel, *args), chip=chip, advice=False)

    def __call__(self, name, dtype, *args, **kwargs):
        """What `d` holds afterwards, in a run with no findings."""
        run = self.launch(name, dtype, *args, **kwargs)
        assert not run.findings, "\n".join(map(str, run.findings))
        return run.outputs[0].view(dtype)


class Examples:
    """Statements that share one build, each with its inputs and what the start of `d` must hold afterwards."""

    def __init__(self):
        self.rows = {}

    def add(self, statement, expected, **inputs):
        self.rows[statement] = np.ascontiguousarray(expected).reshape(-1), inputs

    def check(self, statement):
        expected, inputs = self.rows[statement]
        result = Bench({text: text for text in self.rows})(statement, np.float32, **inputs).view(expected.dtype)
        np.testing.assert_array_equal(result[: expected.size], expected)
        assert not result[expected.size :].view(np.uint8).any(), "the call wrote past its result"


def random_values(rng, dtype, count=None):
    count = BYTES // np.dtype(dtype).itemsize if count is None else count
    if np.issubdtype(dtype, np.integer):
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)
    return (4 * rng.standard_normal(count)).astype(dtype)


def lane_indices(dtype, repeats, block_stride, repeat_stride):
    """The element that each lane of each repeat addresses."""
    in_block = 32 // np.dtype(dtype).itemsize
    lane = np.arange(8 * in_block)
    return (np.arange(repeats)[:, None] * repeat_stride + lane // in_block * block_stride) * in_block + lane % in_block


def random_mask(rng, lanes):
    """Active lanes, and the two words that say so."""
    active = rng.random(lanes) < rng.choice([0.1, 0.5, 0.95])
    active[rng.integers(lanes)] = True
    words = np.packbits(np.pad(active, (0, 128 - lanes)), bitorder="little").view(np.uint64)
    return active, words
