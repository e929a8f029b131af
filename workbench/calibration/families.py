"""The host side of each family of probes: from a problem and its knobs to a launch."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from workbench.calibration.cube_families import CUBE_FAMILIES
from workbench.calibration.families_950 import FAMILIES_950
from workbench.calibration.problem import LINE_BYTES, Family, Problem, numbers, strided_read
from workbench.launch.arguments import Argument, InOut, Out
from workbench.launch.plan import Launch


def _add(p: Problem) -> Launch:
    buffers, gap = p.knob("buffers", 1), 128 * p.knob("bank_offset")
    # The published double buffers fill all of UB, of which TPipe keeps a little back.
    fitting_bytes = (p.ub_bytes // 3 - 2 * gap) // buffers // LINE_BYTES * LINE_BYTES
    tile = min(p.tile_elements(), fitting_bytes // 2)
    flags = map(p.knob, ("l2_bypass", "store_bypass", "scalar"))
    return p.launch("elementwise", "add", *p.inputs(2), p.output(), p.count, tile, buffers, gap, *flags)


def _gelu(p: Problem) -> Launch:
    return p.launch("elementwise", "gelu", *p.inputs(1), p.output(), p.count, p.tile_elements())


def _lerp(p: Problem) -> Launch:
    tile = p.tile_elements()
    buffers = 2 if 8 * tile * p.dtype.itemsize + (48 << 10) <= p.ub_bytes else 1
    is_half = int(p.dtype == np.float16)
    return p.launch("elementwise", "lerp", *p.inputs(3), p.output(), p.count, tile, buffers, is_half)


def _copy(p: Problem) -> Launch:
    size = p.dtype.itemsize
    return p.launch("transfers", "copy_through", *p.inputs(1), p.output(), p.count * size, p.tile_elements() * size)


def _read_only(p: Problem) -> Launch:
    sizes = (p.count * p.dtype.itemsize, p.knobs["tile_bytes"], p.knob("flat"))
    return p.launch("transfers", "read_only", *p.inputs(1), InOut(np.zeros(p.blocks * LINE_BYTES, np.uint8)), *sizes)


def _tiny_store(p: Problem) -> Launch:
    floats = p.count * p.dtype.itemsize // 4
    return p.launch("transfers", "tiny_store", Out(floats, np.float32), floats, p.knobs["store_bytes"] // 4)


def _empty(p: Problem) -> Launch:
    return p.launch("transfers", "tiny_store", Out(p.blocks, np.float32), p.blocks, 1)


def _queued(entry: str, inputs: int) -> Callable[[Problem], Launch]:
    return lambda p: p.queued("queued", entry, p.count, p.tile_elements(), *p.inputs(inputs), p.output())


def _where_scalar(p: Problem) -> Launch:
    # Its time is all in the loop over a tile, so the tiles shrink and each block keeps its number of them.
    tensors: tuple[Argument, ...] = (numbers(p.count, np.uint8, 2), *p.inputs(2), p.output())
    return p.queued("queued", "where_scalar", p.count, p.tile_elements() // p.scale, *tensors)


def _by_rows(entry: str) -> Callable[[Problem], Launch]:
    return lambda p: p.queued(
        "rows", entry, p.shape[0] // p.scale, p.tile_elements() // p.shape[1], *p.inputs(1), p.output()
    )


def _group_norm(p: Problem) -> Launch:
    return p.launch("reductions", "group_norm", *p.inputs(1), p.output(), p.count, p.shape[1], p.tile_elements())


def _row_max(p: Problem) -> Launch:
    rows, columns = p.shape[0] // p.scale, p.shape[1]
    knobs = (p.knobs["rows_per_tile"], p.knob("one_store_per_core"), int(p.dtype == np.float16))
    return p.launch("reductions", "row_max", *p.inputs(1), Out(rows, p.dtype), rows, columns, *knobs)


def _row_div(p: Problem) -> Launch:
    rows, columns = p.shape[0] // p.scale, p.shape[1]
    tensors: tuple[Argument, ...] = (*p.inputs(1), numbers(rows, p.dtype, 1), p.output())
    return p.queued("rows", "row_div", rows, p.tile_elements() // columns, *tensors)


def _row_sum(p: Problem) -> Launch:
    rows = p.shape[0] // p.scale
    return p.queued("rows", "row_sum", rows, 1, *p.inputs(1), Out(rows, p.dtype))


def _atomic_add(p: Problem) -> Launch:
    floats = p.count * LINE_BYTES // 4
    pitch = 0 if p.knob("shared") else floats
    sums = InOut(np.zeros(floats + pitch * (p.blocks - 1), np.float32))
    return p.launch("isolated", "atomic_add", sums, p.count, pitch)


def _scalar_read(p: Problem) -> Launch:
    order = np.random.default_rng(0).permutation(p.knobs["table_bytes"] // 4)
    chain = np.empty(order.size, np.uint32)
    chain[order] = np.roll(order, -1)
    return p.launch("isolated", "scalar_read", chain, InOut(np.zeros((p.blocks, LINE_BYTES // 4), np.uint32)), p.count)


def _repeated(file: str, entry: str, *knobs: str) -> Callable[[Problem], Launch]:
    def launch(p: Problem) -> Launch:
        memory = InOut(np.zeros(p.knob("bytes", LINE_BYTES), np.uint8))
        return p.launch(file, entry, memory, p.count, *map(p.knob, knobs))

    return launch


_LAUNCH = frozenset({"launch_ns", "launch_per_block_ns"})
_LOADS = _LAUNCH | {"hbm_gb_s", "core_hbm_gb_s", "hbm_latency_ns", "hbm_queue_ns", "load_latency_ns"}
_STORES = _LAUNCH | {"core_store_gb_s", "store_latency_ns"}
_STREAM = _LOADS | _STORES | {"hbm_write_cost", "hbm_write_wait_ns"}
_LINES = {"l2_gb_s", "core_l2_gb_s", "transfer_issue_ns", "misaligned_burst_bytes", "shared_line_read_ns"}
_SCALAR = frozenset({"scalar_op_cycles", "ub_load_latency_cycles"})
_ISSUE = {"call_cycles", "flag_latency_cycles", "vector_latency_cycles"}
_QUEUED = _STORES | _SCALAR | _ISSUE | {"l2_gb_s", "core_l2_gb_s", "load_latency_ns", "queue_call_cycles"}
_SHARED_STORES = _STORES | {"shared_line_write_ns"}

FAMILIES: Mapping[str, Family] = {
    "add": Family(_add, _STREAM | _SCALAR),
    # Its loads overwrite one another in UB, on purpose.
    "strided_read": Family(partial(strided_read, "transfers", "strided_read"), _LOADS | _LINES, waive=("pipe_race",)),
    "gelu": Family(_gelu, _STREAM),
    "relu": Family(_queued("relu", 1), _QUEUED),
    "mul": Family(_queued("mul", 2), _QUEUED),
    "logical_not": Family(_queued("logical_not", 1), _QUEUED),
    "row_div": Family(_row_div, _QUEUED),
    "row_sum": Family(_row_sum, _QUEUED | _SHARED_STORES),
    "add4": Family(_queued("add4", 4), _QUEUED),
    "logical_or": Family(_queued("logical_or", 2), _QUEUED),
    "where_scalar": Family(_where_scalar, _SCALAR),
    "layernorm_tile": Family(_by_rows("layernorm_tile"), _LAUNCH | _SCALAR | _ISSUE | {"scalar_divide_cycles"}),
    "softmax": Family(_by_rows("softmax"), _STREAM | _SCALAR | _ISSUE),
    "group_norm": Family(_group_norm, _LOADS | _STORES | {"vector_latency_cycles"}),
    "row_max": Family(_row_max, _LOADS | _SHARED_STORES | {"vector_latency_cycles"}),
    "copy": Family(_copy, _LOADS | _STORES),
    "lerp": Family(_lerp, _STREAM),
    "read_only": Family(_read_only, _LOADS),
    "tiny_store": Family(_tiny_store, _SHARED_STORES),
    "empty": Family(_empty, _SHARED_STORES),
    "atomic_add": Family(_atomic_add, _SHARED_STORES | {"atomic_ns", "transfer_issue_ns"}),
    "scalar_read": Family(_scalar_read, _LAUNCH | {"gm_hit_cycles", "gm_miss_ns", "load_latency_ns"}),
    "sync_all": Family(_repeated("sync", "sync_all"), _LAUNCH | {"sync_all_ns"}),
    "lone_transfer": Family(
        _repeated("isolated", "lone_transfer", "bytes", "stores"),
        _STORES | {"core_l2_gb_s", "load_latency_ns", "transfer_issue_ns"},
    ),
    "vector_add": Family(
        _repeated("isolated", "vector_add", "lanes", "source_at", "result_at"),
        _LAUNCH | {"vector_latency_cycles", "vector_repeat_cycles", "bank_write_conflict_cycles"},
    ),
    **CUBE_FAMILIES,
    **FAMILIES_950,
}
