"""The host side of the probes that only the 950 runs: its register API and its SIMT threads."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.calibration.problem import LINE_BYTES, Family, Problem, numbers
from workbench.launch.arguments import Argument, InOut, Out
from workbench.launch.plan import Launch

_DIVISOR, _MAGIC, _SHIFT = 7, 2**32 // 7 + 1, 3


def _gelu(p: Problem) -> Launch:
    sizes: tuple[Argument, ...] = (*p.inputs(1), p.output(), p.count, p.tile_elements())
    if p.knob("tensor_calls"):
        return p.launch("elementwise", "gelu", *sizes)
    return p.launch("950/gelu", "gelu_in_registers", *sizes, p.knob("lanes", 64), p.knob("loops"))


def _softmax(p: Problem) -> Launch:
    knobs = (1 - p.knob("tensor_calls"), p.knob("rows_together"), p.knob("tail_mask"))
    return p.launch("950/softmax", "one_softmax", *p.inputs(1), p.output(), *p.shape, *knobs)


def _covering(p: Problem, each: int) -> Problem:
    """With no more blocks than the scaled work has parts for, where a block takes `each` elements at a time."""
    return replace(p, blocks=min(p.blocks, p.count // each))


def _empty(p: Problem) -> Launch:
    unused = np.zeros(LINE_BYTES, np.uint8)
    return p.launch("950/threads", "idle_threads", unused, p.knobs["threads"], p.knob("vf_calls", 1))


def _copy(p: Problem) -> Launch:
    return p.launch("950/threads", "thread_copy", *p.inputs(1), p.output(), p.knobs["threads"], p.count)


def _add(p: Problem) -> Launch:
    return p.launch("950/threads", "thread_add", *p.inputs(2), p.output(), p.knobs["threads"], p.count, p.knob("pairs"))


def _gather(p: Problem) -> Launch:
    size, threads = p.knobs["table"] // p.scale, p.knobs["threads"]
    places = np.random.default_rng(0).integers(size, size=p.count, dtype=np.uint32)
    tensors = (numbers(size, p.dtype), places, p.output())
    return _covering(p, threads).launch("950/threads", "thread_gather", *tensors, threads, size, p.count)


def _atomic(p: Problem) -> Launch:
    counters, threads = InOut(np.zeros(p.knobs["addresses"], p.dtype)), p.knobs["threads"]
    if p.knob("in_ub"):
        return p.launch("950/threads", "count_in_ub", counters, threads, p.knob("uses_result"), int(p.blocks > 1))
    knobs = (p.knobs["addresses"], p.knob("uses_result"), int(p.dtype == np.int64))
    return p.launch("950/threads", "count_in_gm", counters, threads, *knobs)


def _divide(p: Problem) -> Launch:
    x, threads = np.arange(p.count, dtype=np.uint32), p.knobs["threads"]
    by = (_MAGIC, _SHIFT) if p.knob("magic") else (_DIVISOR, 0)
    return _covering(p, threads).launch("950/tiles", "thread_divide", x, Out(p.count, np.uint32), threads, p.count, *by)


def _transpose(p: Problem) -> Launch:
    threads, entry = p.knobs["threads"], "copied_transpose" if p.knob("by_transfers") else "thread_transpose"
    sizes = (p.shape[0] // p.scale, p.shape[1], 32 + p.knob("pad"), p.knob("buffers"))
    return _covering(p, threads).launch("950/tiles", entry, *p.inputs(1), p.output(), threads, *sizes)


_REGISTERS = frozenset({"vf_forwarding_cycles", "vf_loop_cycles"})
_STREAM = _REGISTERS | {"hbm_gb_s", "hbm_write_cost"}
_LAUNCH = frozenset({"launch_ns", "launch_per_block_ns"})
_BLOCKS = frozenset({"launch_per_block_ns", "block_restart_ns", "simt_start_cycles"})
_IN_GM = frozenset({"simt_gm_latency_cycles", "simt_line_cycles", "hbm_latency_ns"})
_IN_UB = frozenset({"simt_issue_cycles", "simt_bank_cycles"})

FAMILIES_950: Mapping[str, Family] = {
    "reg_gelu": Family(_gelu, _STREAM),
    "reg_gelu_exp": Family(_gelu, _STREAM),
    "reg_softmax_1core": Family(_softmax, _REGISTERS | {"vf_barrier_cycles"}),
    "simt_empty": Family(_empty, _LAUNCH | _BLOCKS),
    "simt_copy": Family(_copy, _LAUNCH | _IN_GM),
    "simt_add": Family(_add, _IN_GM | {"hbm_gb_s"}),
    "simt_gather": Family(_gather, _LAUNCH | _IN_GM),
    "simt_atomic": Family(_atomic, _LAUNCH | {"simt_atomic_ns", "simt_merged_atomic_ns"}),
    "simt_div": Family(_divide, _BLOCKS | _IN_UB),
    "simt_transpose": Family(_transpose, _IN_GM | _IN_UB | {"block_restart_ns"}),
}
