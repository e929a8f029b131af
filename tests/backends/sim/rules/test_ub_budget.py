"""UB is counted to the byte, by named buffer, with the scratch that calls take unseen."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.launch.run import MemoryUse

SOURCE = Path(__file__).with_name("budget.cpp")
ROWS_BYTES, TILE_BYTES = 8192, 65536
PLAIN, REDUCE, SELECT = range(3)


def declare(total_bytes, call=PLAIN, tile_bytes=TILE_BYTES, **options):
    rest_bytes = total_bytes - ROWS_BYTES - 2 * tile_bytes
    sizes = map(np.uint32, (tile_bytes, rest_bytes, call))
    return wb.Kernel(SOURCE).run(wb.Out(8, np.float32), *sizes, **options)


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    ("call", "capacity_bytes", "scratch_bytes", "value"),
    [(PLAIN, 196_352, 0, 1), (REDUCE, 196_352, 4096, 510), (SELECT, 188_416, 0, 1)],
)
def test_exactly_the_capacity_fits_and_one_block_more_does_not(call, capacity_bytes, scratch_bytes, value):
    fits = declare(capacity_bytes - scratch_bytes, call)
    assert (fits.status, fits.ub_capacity_bytes) == ("ok", capacity_bytes)
    assert (fits.ub_bytes, fits.scratch_bytes) == (capacity_bytes - scratch_bytes, scratch_bytes)
    assert fits.memories == {"UB": MemoryUse(capacity_bytes - scratch_bytes, scratch_bytes, capacity_bytes)}
    assert fits.outputs[0].tolist() == [value] * 8

    over = declare(capacity_bytes - scratch_bytes + 32, call)
    assert (over.status, over.latency_us) == ("ub_overflow", None)
    assert (over.ub_bytes, over.scratch_bytes) == (fits.ub_bytes + 32, scratch_bytes)
    [found] = over.findings
    assert f"needs {capacity_bytes + 32} B" in found.message
    assert f"has {capacity_bytes} B" in found.message


def test_overflow_lists_buffers_largest_first():
    [found] = declare(196_384).findings
    assert found.message.endswith("`tileQueue` 2 x 65536 B, `restBuf` 1 x 57120 B, `rowsBuf` 1 x 8192 B")
    assert (found.kind, found.buffer) == ("ub_overflow", "tileQueue")
    assert (found.file, found.line) == (str(SOURCE), line_of("last buffer"))


def test_overflow_names_hidden_scratch_and_the_call_that_takes_it():
    [found] = declare(196_352, REDUCE).findings
    assert found.message.endswith("`rowsBuf` 1 x 8192 B, hidden scratch 4096 B")
    assert found.line == line_of("takes scratch")


def test_overflow_far_past_the_end_counts_every_buffer():
    run = declare(5_000_000, tile_bytes=2_000_000)
    assert (run.status, run.ub_bytes, [item.kind for item in run.findings]) == (
        "ub_overflow",
        5_000_000,
        ["ub_overflow"],
    )


def test_buffers_are_rounded_up_to_blocks_and_placed_in_order():
    run = declare(ROWS_BYTES + 2 * 33 + 36, tile_bytes=33)
    placed = [(item.name, item.offset_bytes, item.slot_bytes, item.count) for item in run.buffers]
    assert placed == [("rowsBuf", 0, 8192, 1), ("tileQueue", 8192, 64, 2), ("restBuf", 8320, 64, 1)]
    assert run.ub_bytes == 8384


def test_the_bytes_that_the_host_query_holds_back_are_offered_only_where_they_suffice():
    assert 'wb.chip("910B3", ub_bytes=196608)' in declare(196_608).findings[0].fix
    assert declare(196_608, chip=wb.chip("910B3", ub_bytes=196608)).status == "ok"
    assert "wb.chip" not in declare(196_640).findings[0].fix + declare(196_608, SELECT).findings[0].fix


def test_a_waiver_gives_those_bytes_and_no_more():
    run = declare(196_608, waive="reserved_ub")
    [found] = run.findings
    assert (run.status, run.ub_bytes, run.outputs[0].tolist()) == ("ok", 196_608, [1] * 8)
    assert (found.kind, found.waived, found.buffer, found.line) == (
        "reserved_ub",
        True,
        "restBuf",
        line_of("last buffer"),
    )
    assert declare(196_352, waive="reserved_ub").findings == ()
    for total_bytes, call in ((196_640, PLAIN), (196_608, REDUCE), (196_608, SELECT)):
        assert declare(total_bytes, call, waive="reserved_ub").status == "ub_overflow"


def test_on_the_950_those_are_the_8_kib_for_spills():
    statuses = [declare(size, chip="950PR", waive="reserved_ub").status for size in (256 << 10, (256 << 10) + 32)]
    assert statuses == ["ok", "ub_overflow"]
    assert "waive reserved_ub" in declare((248 << 10) + 32, chip="950PR").findings[0].fix


def test_a_profile_that_gives_those_bytes_has_no_more_above_them():
    [found] = declare(260 << 10, chip=wb.chip("950PR", ub_bytes=256 << 10), waive="reserved_ub").findings
    assert (found.kind, "wb.chip" in found.fix) == ("ub_overflow", False)


def test_each_block_has_its_own_ub():
    assert declare(196_352, blocks=50, waive="core_race").ub_bytes == 196_352


def test_overflow_cannot_be_waived():
    with pytest.raises(wb.WorkbenchError, match="ub_overflow cannot be waived"):
        declare(196_384, waive="ub_overflow")


SHARED_TOP = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void k(uint32_t bytes) {
    TPipe pipe;
    TBuf<> all;
    pipe.InitBuffer(all, bytes);
    LocalTensor<float> x = all.Get<float>();
    Duplicate(x, 1.0f, 128);
    Select(x, x[64].ReinterpretCast<uint8_t>(), x, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    Sin(x[64], x, 64);
}"""


@pytest.mark.parametrize(("declared", "status"), [(184 * 1024, "ok"), (184 * 1024 + 32, "ub_overflow")])
def test_hidden_scratch_may_use_the_top_that_select_keeps_from_buffers(declared, status):
    assert wb.Kernel.from_source(SHARED_TOP).run(np.uint32(declared)).status == status


@pytest.mark.parametrize(("size", "status"), [(192 * 1024, "ok"), (192 * 1024 + 32, "ub_overflow")])
def test_a_pool_may_take_the_whole_of_ub(size, status):
    source = """#include "kernel_operator.h"
    __global__ __aicore__ void k(uint32_t bytes) {
        AscendC::TPipe pipe;
        AscendC::TBufPool<AscendC::TPosition::VECCALC> pool;
        pipe.InitBufPool(pool, bytes);
    }"""
    assert wb.Kernel.from_source(source).run(np.uint32(size)).status == status


RESIZED = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void k(uint32_t resizes, uint32_t count, uint32_t other) {
    if (other) LocalTensor<float> unused(TPosition::VECCALC, other, 8);
    constexpr uint32_t BYTES = 64 << 10;
    for (uint32_t turn = 0; turn < 4; ++turn) {
        LocalTensor<float> tile(TPosition::VECCALC, turn % 2 * BYTES, BYTES);
        if (resizes) tile.SetBufferLen(BYTES / sizeof(float));
        Duplicate(tile, 0.0f, count);
    }
}
"""


def test_a_static_tensor_whose_size_is_taken_back_uses_what_it_reaches():
    def run(resizes, count, other=0, **options):
        return wb.Kernel.from_source(RESIZED).run(*map(np.uint32, (resizes, count, other)), **options)

    fits = run(True, 16384)
    assert (fits.status, fits.findings, fits.ub_bytes) == ("ok", (), 128 << 10)
    assert run(False, 16384).status == "ub_overflow"
    assert run(True, 40_000).status == "crash"
    assert [one.line for one in run(True, 8, other=200 << 10).findings if one.kind == "ub_overflow"] == [4]
    assert [run(True, kib << 8, chip="950PR").status for kib in (184, 186)] == ["ok", "ub_overflow"]
