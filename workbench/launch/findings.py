"""Every kind of finding: how serious it is, the status that it gives a run, and how to fix it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from workbench.errors import WorkbenchError, unknown_name
from workbench.launch.run import Finding, Severity, Status


@dataclass(frozen=True)
class Kind:
    severity: Severity
    status: Status
    meaning: str
    fix: str
    is_waivable: bool = True


def _error(status: Status, meaning: str, fix: str) -> Kind:
    return Kind("error", status, meaning, fix)


def _fatal(status: Status, meaning: str, fix: str) -> Kind:
    return Kind("error", status, meaning, fix, is_waivable=False)


def _warning(meaning: str, fix: str) -> Kind:
    return Kind("warning", "ok", meaning, fix)


def _advice(meaning: str, fix: str) -> Kind:
    return Kind("advice", "ok", meaning, fix)


_TAIL = "Size the last tile to what is left, and move it with DataCopyPad."
_FIT = "Shorten the count, mask or strides, or give the buffer more bytes in InitBuffer."

# fmt: off
KINDS: Mapping[str, Kind] = {
    "infeasible": _fatal("infeasible", "The operator's host side refuses the config", "Choose other knob values."),
    "compile_error": _fatal("compile_error", "The source does not compile",
                            "Fix the source or the constants. docs/calls.md lists the calls that the simulator has."),
    "unsupported_call": _fatal("compile_error", "A call or header of CANN's that is not simulated yet",
                               "The source may be right. Run it on a card, or use the calls in docs/calls.md."),
    "missing_file": _warning("A program looks for a file that is not there",
                             "Make its inputs first, or give the folder that holds them as `cwd`."),
    "wrong_result": _fatal("wrong_result", "An output fails the precision rule",
                           "Compare the output with the reference at the elements named."),
    "crash": _fatal("crash", "The kernel faults or traps",
                    "Step through it with `workbench run --debug` under gdb."),
    "timeout": _fatal("timeout", "The run exceeds its deadline", "Look for an endless loop, or raise timeout_s."),
    "aborted": _fatal("aborted", "The compiler, the simulator or a worker is killed, or runs out of memory",
                      "It says nothing about the kernel. Free some memory or use fewer jobs, and run it again."),
    "computed_value": _fatal("illegal", "With values=False, the kernel reads a computed value back",
                             "The kernel may be right. Run it with values, on a smaller shape if need be."),

    "ub_overflow": _fatal("ub_overflow", "Buffers and hidden scratch need more UB than the chip has",
                          "Shrink the largest buffers, or use fewer copies of them."),
    "reserved_ub": _error("ub_overflow", "Buffers take the reserved top of UB. Unless waived, it is ub_overflow",
                          "Size the buffers from GetCoreMemSize. Accept it only if nothing else uses those bytes."),
    "cube_overflow": _fatal("ub_overflow", "Buffers need more of L1, L0A, L0B, L0C or a table than the chip has",
                            "Shrink the tile, or use fewer copies of it."),
    "pool_overflow": _error("illegal", "A TBufPool's buffers need more than the pool has",
                            "Give the pool more bytes in InitBufPool, or Reset it first."),
    "too_many_buffers": _error("illegal", "More buffers than a TPipe (64) or a pool can track",
                               "Merge small buffers into one TBuf, and divide it with GetWithOffset."),
    "empty_buffer": _error("illegal", "InitBuffer with a length of 0", "Skip the buffer, or give it at least 32 B."),
    "scratch_too_small": _error("illegal", "A call is given less scratch than it needs",
                                "Give the call a temporary tensor of at least the size named."),
    "unassigned_tensor": _fatal("illegal", "A tensor that has no memory",
                                "Call InitBuffer and Get, or SetGlobalBuffer, before using it."),
    "unsized_tensor": _warning("GetSize of a GlobalTensor that was given no size",
                               "Give SetGlobalBuffer the count of elements, or take it from the tiling."),

    "misaligned": _error("illegal", "An operand that does not start on a 32 B boundary, or on an element",
                         "Keep offsets to whole blocks (8 floats, 16 halves), padding each row to 32 B."),
    "misaligned_offset": _error("illegal", "A Gather or Scatter offset inside an element",
                                "Offsets are bytes: multiply each index by the element's size."),
    "ub_read_out_of_bounds": _error("illegal", "A read outside the tensor's own buffer in UB", _FIT),
    "ub_write_out_of_bounds": _error("illegal", "A write outside the tensor's own buffer in UB", _FIT),
    "view_out_of_bounds": _error("illegal", "Get or GetWithOffset asks for more than the buffer holds",
                                 "The length is in elements, and the offset in bytes."),
    "gm_read_out_of_bounds": _error("illegal", "A read outside an argument's allocation", _TAIL),
    "gm_write_out_of_bounds": _error("illegal", "A write outside an argument's allocation", _TAIL),
    "input_write": _error("illegal", "A write to an input",
                          "Write to an output, or pass the array as wb.InOut if the kernel works in place."),
    "truncated_copy": _error("illegal", "DataCopy of a size that is not a multiple of 32 B",
                             "Use DataCopyPad, which takes any number of bytes."),
    "uninitialised_read": _warning("An operand, or the target of an atomic, that nothing has written",
                                   "Copy data in, or fill it, first. Pass an output that the host clears as wb.InOut."),

    "illegal_cast": _error("illegal", "A Cast whose types or rounding mode the chip lacks",
                           "Use a mode that exists for the pair, or cast in two steps through half or float."),
    "illegal_compare": _error("illegal", "An ordering Compare on int32",
                              "Cast to float first, or test Min(a, b) or Max(a, b) for equality."),
    "truncated_compare": _error("illegal", "Compare of a size that is not a multiple of 256 B",
                                "Round the count and the buffers up to 256 B, and ignore the extra bits."),
    "wrong_lane_width": _error("illegal", "And or Or, in count form, on elements that are not 16 bits",
                               "ReinterpretCast to uint16_t, and count 16-bit lanes."),
    "overlap": _error("illegal", "Operands that overlap where the call forbids it",
                      "Write to a separate tensor, or exactly in place."),
    "parameter_wraps": _error("illegal", "A value too large for its parameter, such as 256 repeats",
                              "Loop over chunks that fit: at most 255 repeats, and strides of at most 255 blocks."),
    "parameter_range": _error("illegal", "A parameter outside its documented range",
                              "Keep to the range that is named, in several calls if need be."),
    "unsupported_type": _error("illegal", "An element type that the call does not take",
                               "Cast, or ReinterpretCast, to half or float."),
    "unsupported_on_chip": _error("illegal", "A call that this chip lacks",
                                  "Use another call on this chip, behind `#if __NPU_ARCH__`."),
    "division_by_zero": _warning("An integer division by zero whose result makes no difference to this run",
                                 "Skip it where the divisor is 0, since a compiler may assume that it is not."),
    "not_promised": _warning("A use that the docs do not promise will work on this chip",
                             "Confirm it on a card, or avoid it behind `#if __NPU_ARCH__`."),
    "atomic_type_mismatch": _error("illegal", "An atomic copy of another type than the mode was set for",
                                   "Set the mode for the tensor's type, or call SetAtomicNone before this copy."),
    "mode_left_on": _warning("Atomic, counter or loop mode is still on at the end",
                             "Call SetAtomicNone, SetMaskNorm or ResetLoopModePara when its work is done."),
    "tiling_field_unset": _warning("A field of the source's tiling struct is not given", "Give it in wb.Tiling."),
    "unused_constant": _warning("A constant is set that only host code, or another chip, type or key, uses",
                                "If it is meant to change this launch, set the constant that the kernel uses."),

    "wrong_core": _error("illegal", "A call or a memory of a kind of core that does not run it",
                         "Declare the kernel `__cube__` or `__mix__(1, 2)`, and guard each side with ASCEND_IS_AIC."),
    "cube_out_of_bounds": _error("illegal", "A write past its own buffer into another, in a cube core's memory",
                                 "Size buffers in whole fractals: 16 rows of 32 B, and in L0C 16 x 16 sums."),
    "cube_transpose": _error("illegal", "A load that cannot transpose this type",
                             "Use LoadDataWithTranspose, which takes every type."),
    "register_unset": _error("illegal", "A cube instruction uses a setting that the block has not made",
                             "Make the call that is named first: the register holds what the last kernel left."),
    "bias_dropped": _error("illegal", "Mmad with a bias starts from 0", "Set cmatrixInitVal to false."),
    "quant_mismatch": _error("illegal", "Fixpipe's quantPre does not fit its types",
                             "Set quantPre, which is never deduced: F322F16 for float to half, for example."),
    "operand_layout": _warning("Mmad reads A in another layout than it was loaded in",
                               "Pass m = 16 for one row in fractals, or kDirectionAlign for a transposed float A."),

    "queue_misuse": _error("illegal", "EnQue past the depth, a double free, or another queue's tensor",
                           "Take each tensor through AllocTensor, EnQue, DeQue and FreeTensor once, on one queue."),
    "empty_queue": _error("illegal", "DeQue on an empty queue", "EnQue once for each DeQue."),
    "use_after_free": _error("illegal", "A tensor used after FreeTensor", "Move FreeTensor after the last use."),
    "leaked_tensor": _warning("A tensor that is never freed", "Call FreeTensor after its last use."),
    "second_pipe": _error("illegal", "Two live TPipes", "Share one TPipe, or Destroy the first."),
    "event_misuse": _error("illegal", "An event id out of range, or a barrier on the scalar pipe",
                           "Take ids from FetchEventID, and order scalar work with flags."),
    "double_set": _error("illegal", "A flag set twice with no wait between",
                         "Wait before setting again, or take a second id from AllocEventID."),
    "reserved_event_id": _warning("Event id 6 or 7", "Use ids 0 to 5, or take one from FetchEventID."),
    "leaked_flag": _warning("A flag that is still set at the end", "Add the matching WaitFlag after the loop."),
    "unfinished_copy": _warning("A kernel with no TPipe ends before its copy to GM has",
                                "End the kernel with PipeBarrier<PIPE_ALL>()."),
    "dirty_sync_workspace": _error("illegal", "Software SyncAll on memory that is not zero",
                                   "Pass zeros: wb.InOut(np.zeros(8 * blocks, np.int32))."),

    "unmatched_wait": _fatal("deadlock", "A wait for a flag that is never set",
                             "Set the same event and id first, also where a loop runs zero times."),
    "no_free_buffer": _fatal("deadlock", "AllocTensor with every buffer in use",
                             "Call FreeTensor first, or give the queue more buffers in InitBuffer."),
    "too_many_queue_buffers": _error("deadlock", "Over 8 queue buffers in use at one position, or 28 in all on the 950",
                                     "Merge queues, or use a TBuf for what needs no queue."),
    "event_ids_exhausted": _fatal("deadlock", "All 8 ids of an event are taken",
                                  "Release ids with ReleaseEventID, or use fewer queue buffers."),
    "missing_scheduler": _warning("SyncAll or CrossCoreSetFlag under `__vector__` or `__cube__`, which the docs forbid",
                                  "Declare the kernel `__mix__(0, 1)`, or `__mix__(1, 0)`."),
    "unit_flag_hang": _fatal("deadlock", "Mmad or Fixpipe waits for a unit flag that never changes",
                             "Give unitFlag 3 to the last Mmad of a block and to its Fixpipe, and drain all of it."),
    "flag_overflow": _error("deadlock", "A flag between cores is set over 15 times ahead of its waiter",
                            "Have the waiter set a second flag in return, and wait for that at least every 15 sets."),
    "barrier_deadlock": _fatal("deadlock", "Cores wait for one that never arrives",
                               "Launch no more blocks than cores, and have every block reach every barrier. For a flag "
                               "between cores, set the same id once for each wait. A cube core waits for both of its "
                               "vector cores."),

    "pipe_race": _error("race", "Two pipes touch the same bytes with nothing ordering them",
                        "Put the flag or barrier that is named between the two lines, or use a queue."),
    "register_race": _error("race", "Two accesses in a vector function touch the same bytes with no order",
                            "Put the LocalMemBar that is named between the two lines."),
    "wrong_mem_bar": _warning("The LocalMemBar between two such accesses is of another direction",
                              "Name the earlier access first. The docs promise no order in the other direction."),
    "unaligned_carry": _error("illegal", "The carry register of an unaligned access is not filled, or not emptied",
                              "Call LoadUnAlignPre before the loads, and StoreUnAlignPost after the stores."),
    "vector_function_scope": _fatal("illegal", "A call of Reg outside a vector function, or other calls inside one",
                                    "Keep the calls of Reg, and only those, in __simd_vf__ or __VEC_SCOPE__."),
    "thread_race": _error("race", "Two threads of a block touch the same bytes with no barrier between",
                          "Put asc_syncthreads between the two lines, or use an atomic."),
    "repeated_store": _warning("Two blocks store the same values to the same bytes, with no barrier between",
                               "Give each block its own bytes, unless the values are equal for every input."),
    "thread_deadlock": _fatal("deadlock", "Threads wait at a barrier, or poll a value, for ever",
                              "Have every thread of the block reach every barrier, and every polled value be set."),
    "thread_count": _error("illegal", "A block has more threads than its launch bound or the chip allows, or none",
                           "Start fewer threads, or raise __launch_bounds__, which is 1024 unless it is given."),
    "thread_scope": _fatal("illegal", "A call for threads outside them, or one for the scalar unit inside them",
                           "Start threads with asc_vf_call, or launch a pure SIMT kernel with threads=."),
    "simt_cache": _error("ub_overflow", "Buffers leave less than 32 KiB of UB as the cache of SIMT threads",
                         "Keep the buffers of a kernel that starts threads within 216 KiB."),
    "core_race": _error("race", "Two cores touch the same bytes of GM with no barrier between",
                        "Give each block its own bytes, use an atomic mode, or put SyncAll between the two lines. "
                        "Between cube and vector cores, set a flag on the pipe that made the first access."),
    "cache_line_conflict": _error("race", "A scalar write shares its 64 B cache line with another writer",
                                  "Write through UB with DataCopyPad, or give each core whole 64 B lines."),
    "stale_cache": _error("race", "A scalar cache and GM disagree",
                          "Call DataCacheCleanAndInvalid after the scalar write, or before the scalar read."),

    "needless_barrier": _advice("A PIPE_ALL barrier that orders nothing", "Remove it."),
    "barrier_could_be_flag": _advice("A PIPE_ALL barrier that narrower synchronisation could replace",
                                     "Replace it with what is named."),
    "bank_conflict": _advice("Operands that collide in UB's banks",
                             "Put two sources an odd multiple of 256 B apart, by padding a buffer."),
    "unbalanced_cores": _advice("Some cores work much longer than others", "Split the work more evenly."),
    "tiny_transfers": _advice("Many transfers of less than a 512 B line",
                              "Move neighbouring data in one copy, or several rows in one strided copy."),
}
# fmt: on


def finding(kind: str, message: str, **fields: Any) -> Finding:
    return Finding(KINDS[kind].severity, kind, message, **{"fix": KINDS[kind].fix, **fields})


@dataclass(frozen=True)
class Spot:
    """What tells one finding from another of its kind."""

    kind: str
    buffer: str | None
    places: frozenset[tuple[str, int]]
    """Its file and line, and for a race those of the other access."""

    @classmethod
    def of(cls, item: Finding) -> "Spot":
        places = ((item.file, item.line), (item.other_file, item.other_line))
        return cls(item.kind, item.buffer, frozenset((file, line) for file, line in places if file and line))


Waiver = str | Spot
"""A whole kind of finding, or a single one."""
WAIVABLE_ERRORS = tuple(name for name, kind in KINDS.items() if kind.is_waivable and kind.severity == "error")


def kinds_of(waivers: Iterable[Waiver]) -> list[str]:
    return list(dict.fromkeys(waiver.kind if isinstance(waiver, Spot) else waiver for waiver in waivers))


def check_waivers(waivers: Iterable[Waiver]) -> None:
    for kind in kinds_of(waivers):
        if kind not in KINDS:
            raise unknown_name("kind of finding", kind, (name for name in KINDS if KINDS[name].is_waivable))
        if not KINDS[kind].is_waivable:
            raise WorkbenchError(f"{kind} cannot be waived: a run has no result after it.")


def with_waivers(findings: Iterable[Finding], waive: Iterable[Waiver]) -> tuple[Finding, ...]:
    """Waived errors stay in sight, as warnings."""
    waived = set(waive)
    return tuple(
        replace(item, waived=True, severity="warning" if item.severity == "error" else item.severity)
        if item.kind in waived or Spot.of(item) in waived
        else item
        for item in findings
    )


def is_fault(item: Finding) -> bool:
    """An error, whether or not it was waived."""
    return KINDS[item.kind].severity == "error"


def status_of(findings: Iterable[Finding]) -> Status:
    """The first error sets the status."""
    return next((KINDS[item.kind].status for item in findings if item.severity == "error"), "ok")
