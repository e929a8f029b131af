"""Runs a high-level call as an operator would: its host helpers size the scratch and make the tiling for its kernel."""

import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

import workbench as wb
from tests.backends.sim.calls.bench import CPP
from workbench.hosts import headers
from workbench.launch.kernel import run_plan
from workbench.toolchain.clang import clang

SLOTS, SLOT_BYTES, SCRATCH_BYTES = 9, 12288, 65536

KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
DECLARATIONS
extern "C" __global__ __aicore__ void stage(GM_ADDR slotsGm, GM_ADDR numbers, GM_ADDR tilingGm, int which, int bytes) {
    TPipe pipe;
    TBuf<> slots[SLOTS], spare;
    GlobalTensor<uint8_t> gm;
    gm.SetGlobalBuffer(slotsGm);
    LocalTensor<T> t[SLOTS];
    LocalTensor<float> f[SLOTS];
    for (int i = 0; i < SLOTS; ++i) {
        pipe.InitBuffer(slots[i], SLOT_BYTES);
        DataCopy(slots[i].Get<uint8_t>(), gm[i * SLOT_BYTES], SLOT_BYTES);
        t[i] = slots[i].Get<T>(), f[i] = slots[i].Get<float>();
    }
    pipe.InitBuffer(spare, bytes ? bytes : 32);
    auto tmp = spare.Get<uint8_t>();
    tmp.SetSize(bytes);
    const uint32_t* p = reinterpret_cast<uint32_t*>(numbers);
    const auto as = [&](auto type, int slot, uint32_t count = 0) {
        auto tensor = slots[slot].Get<decltype(type)>();
        if (count) tensor.SetSize(count);
        return tensor;
    };
    const auto load = [&](auto tiling) { return __builtin_memcpy(&tiling, tilingGm, sizeof tiling), tiling; };
    PipeBarrier<PIPE_ALL>();
    switch (which) {
CASES
    }
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < SLOTS; ++i) DataCopy(gm[i * SLOT_BYTES], slots[i].Get<uint8_t>(), SLOT_BYTES);
}
"""

HOST = """
#include "tiling/tiling_api.h"
using namespace AscendC;
void wbhost::refuse(const std::string&) { abort(); }
int main(int count, char** words) {
    uint32_t p[16] = {}, most = 0, least = 0;
    for (int i = 4; i < count; ++i) p[i - 4] = atoi(words[i]);
    const uint32_t size = atoi(words[2]);
    const auto shape = [&](auto... sizes) { return ge::Shape({int64_t(sizes)...}); };
    const double share = atof(words[3]);
    const auto bytes = [&] { return uint32_t(least + share * (std::max(most, least) - least) + 31) / 32 * 32; };
    const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
    char saved[256] = {};
    const auto save = [&](const auto& tiling) { memcpy(saved, &tiling, sizeof tiling); };
    switch (atoi(words[1])) {
CASES
    }
    const uint32_t sizes[] = {bytes(), least, most};
    fwrite(sizes, sizeof sizes, 1, stdout);
    fwrite(saved, sizeof saved, 1, stdout);
}
"""


def switch(statements):
    return "\n".join(f"case {i}: {{ {text}; break; }}" for i, text in enumerate(statements))


@dataclass
class Result:
    run: wb.Run
    dtype: type

    def __call__(self, slot, *shape, dtype=None):
        """The start of a slot, after a run with no findings."""
        assert not self.run.findings, "\n".join(map(str, self.run.findings))
        return self.run.outputs[0][slot].view(dtype or self.dtype)[: int(np.prod(shape))].reshape(shape)

    @property
    def kinds(self):
        return [finding.kind for finding in self.run.findings]


class Stage:
    """Each call is a host statement and a kernel statement. All share one build for each type.

    Both see the numbers `p[i]`. The host sets `most` and `least`, and may `save` a tiling made for `bytes()`. The
    kernel has the slots `t[i]`, which are `f[i]` as floats, the scratch `tmp`, and can `load` the tiling.
    """

    def __init__(self, calls, declarations=""):
        self.calls = dict(calls)
        self.source = KERNEL.replace("DECLARATIONS", declarations)
        self.source = self.source.replace("CASES", switch(kernel for _, kernel in self.calls.values()))

    @cached_property
    def host(self):
        self.folder = tempfile.TemporaryDirectory()
        folder = Path(self.folder.name)
        runner = headers.INCLUDE.parent / "project" / "runner" / "tiling_data.cpp"
        (folder / "host.cpp").write_text(HOST.replace("CASES", switch(host for host, _ in self.calls.values())))
        clang().run(
            [
                "-std=gnu++17",
                "-w",
                "-fPIC",
                "-ffunction-sections",
                f"-I{headers.INCLUDE}",
                "-c",
                "host.cpp",
                str(runner),
            ],
            folder,
        )
        clang().host.run(["host.o", "tiling_data.o", "-Wl,--gc-sections", "-o", "host"], folder)
        return folder / "host"

    def plan(self, name, dtype, p, scratch=0):
        """The scratch to give, the least, the most, and the tiling."""
        words = list(self.calls).index(name), np.dtype(dtype).itemsize, scratch, *map(int, p)
        output = np.frombuffer(subprocess.check_output([self.host, *map(str, words)]), np.uint8)
        return *map(int, output[:12].view(np.uint32)), output[12:].copy()

    def __call__(self, name, dtype, p=(), scratch=0, short_by=0, **inputs):
        """`scratch` runs from 0, the host's least, to 1, its most. `t1=x` fills slot 1."""
        size, _, _, tiling = self.plan(name, dtype, p, scratch)
        slots = np.zeros((SLOTS, SLOT_BYTES), np.uint8)
        for slot, values in inputs.items():
            given = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
            slots[int(slot[1:]), : given.size] = given
        assert size <= SCRATCH_BYTES
        kernel = wb.Kernel.from_source(self.source, defines={"T": CPP[dtype], "SLOTS": SLOTS, "SLOT_BYTES": SLOT_BYTES})
        numbers = np.array([*map(int, p), 0], np.uint32)
        launch = wb.Launch(kernel, wb.InOut(slots), numbers, tiling, list(self.calls).index(name), size - short_by)
        return Result(run_plan(launch, chip="910B3", advice=False), dtype)


def normal(seed, dtype, *shape, scale=1):
    return (scale * np.random.default_rng(seed).standard_normal(shape)).astype(dtype)


def padded(rows, dtype=None, fill=0):
    """Rows padded to 32 B."""
    return np.pad(
        rows, ((0, 0), (0, -rows.shape[1] % (32 // np.dtype(dtype or rows.dtype).itemsize))), constant_values=fill
    )


def assert_near(result, expected, steps=4, floor=1):
    """Within so many steps of the result's type, of the value or of `floor`, whichever is larger."""
    eps = 2.0**-7 if result.dtype.name == "bfloat16" else float(np.finfo(result.dtype).eps)
    np.testing.assert_allclose(result.astype(float), expected, rtol=steps * eps, atol=steps * eps * floor)
