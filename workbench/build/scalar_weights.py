"""Making a kernel count the time of its plain C++, from clang's optimised IR, which is much the same on every host.

Each basic block is scheduled as a compiler would for an in-order pipe that issues two operations a cycle. Before each
call and at the block's end, code is inserted that adds the time so far to a `wbsim::ScalarWork`. What only serves the
host's calling convention is free: the stack, changes of width, and two words packed into one register.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

# CANN builds kernels at -O2 or -O3, for a scalar unit with no vector registers. Loops of a known, short length are
# unrolled. Partial unrolling is left out, as clang decides it by the host's processor.
OPTIMISATION = (
    *("-O2", "-fno-vectorize", "-fno-slp-vectorize"),
    *("-mllvm", "-unroll-runtime=0", "-mllvm", "-unroll-allow-partial=0"),
)
_ISSUE_WIDTH = 2
# What blocks are scheduled for. The engine charges the chip's own figures for an access, and for the wait after a load.
_ACCESS_CYCLES, _LOAD_CYCLES = 3, 12


class Step(Enum):
    FREE = auto()
    INTEGER = auto()
    FLOAT = auto()
    CONVERSION = auto()
    SELECT = auto()
    DIVIDE = auto()
    LOAD = auto()
    STORE = auto()
    CALL = auto()
    BRANCH = auto()
    JUMP = auto()


# A multiply and a subtract take 8.5 cycles on a 910B4 (community design note for stbsv). A conversion's figure is read
# off the published scalar loops of add, which has three, and where_scalar, which has one.
_LATENCY_CYCLES = {Step.FLOAT: 4, Step.CONVERSION: 2}

_CALL = r"(?:\w+ )?call [^@]*@"
# The first that matches decides.
_PATTERNS = {
    Step.FREE: r"(?:load|store|phi|alloca|[sz]ext|trunc|bitcast|ptrtoint|inttoptr|freeze) "
    r"|(?:(?:insert|extract)(?:value|element)|shufflevector) "
    r"|getelementptr [^,]*, ptr [^,]*(?:, i\d+ -?\d+)*$"
    r"|(?:shl|lshr|ashr) [a-z ]*i64 \S+ 32$|or disjoint i64 |and i64 \S+ (?:255|65535|4294967295|-4294967296)$"
    rf"|{_CALL}llvm\.(?:lifetime|mem|assume|experimental|invariant|stack)",
    Step.LOAD: rf"{_CALL}_ZN5wbsim7ub_readE",
    Step.STORE: rf"{_CALL}_ZN5wbsim8ub_writeE",
    Step.DIVIDE: rf"f(?:div|rem) |[su](?:div|rem) .*, %\S+$|{_CALL}llvm\.sqrt",
    # A division by a constant becomes a multiplication and some shifts.
    Step.FLOAT: r"(?:fadd|fsub|fmul|fcmp|fpto[su]i|[su]itofp|[su]div|[su]rem) "
    rf"|{_CALL}llvm\.(?!fabs|copysign)[\w.]+\.f\d+\(",
    # The device converts a 16-bit float in one instruction, where the host calls a function.
    Step.CONVERSION: rf"fpext |fptrunc |{_CALL}_ZN5wbsim\d+(?:widen|narrow)_(?:half|bfloat)",
    Step.SELECT: r"select ",
    Step.CALL: r"(?:\w+ )?call (?![^@]*@llvm\.)",
    Step.BRANCH: r"(?:br i1|switch|indirectbr|callbr) ",
    Step.JUMP: r"(?:br|ret|unreachable)\b",
}
_INSTRUCTION = re.compile(
    r"  (?:(?P<result>%\S+) = )?(?:" + "|".join(f"(?P<{kind.name}>{text})" for kind, text in _PATTERNS.items()) + "|)"
)
_STEPS: dict[str | None, Step] = {None: Step.INTEGER, "result": Step.INTEGER, **{step.name: step for step in Step}}
_VALUE = re.compile(r"%[\w.]+")
_UB_POINTER = "@_ZN5wbsim13local_pointerE"
_RAW_ACCESS = re.compile(r"  (?:\S+ = load|store) .*, ptr (\S+), align")
_EMULATION = re.compile(r"@_ZN5wbsim\d+((widen|narrow)_(half|bfloat)|half_to_float|float_to_half|float_to_bfloat)")


class Operation(NamedTuple):
    line: int
    kind: Step
    result: str | None
    operands: list[str]


class Work(NamedTuple):
    """The fields of `wbsim::ScalarWork`."""

    cycles: float
    load_waits: float
    divisions: float


def count_blocks(module: str) -> str:
    lines = module.split("\n")
    for block in _blocks(lines):
        for line, work in _charges(block):
            lines[line] = "".join(_addition(line, *field) for field in enumerate(work) if field[1]) + lines[line]
    return "\n".join(lines)


def _blocks(lines: Sequence[str]) -> Iterator[list[Operation]]:
    is_counted = False
    block: list[Operation] = []
    in_ub: set[str | None] = set()  # the function's values that point into UB
    for number, line in enumerate(lines):
        if line.startswith("define "):
            is_counted, in_ub = not _EMULATION.search(line), set()
        if not is_counted or line[2:3] in " ]" or not (match := _INSTRUCTION.match(line.partition(", !")[0])):
            continue
        kind, result = _STEPS[match.lastgroup], match["result"]
        operands = _VALUE.findall(line, max(match.end("result"), 0))
        if _UB_POINTER in line:
            in_ub.add(result)
        elif in_ub and kind in (Step.FREE, Step.INTEGER, Step.SELECT) and not in_ub.isdisjoint(operands):
            if not (access := _RAW_ACCESS.match(line)):
                in_ub.add(result)
            elif access[1] in in_ub:
                kind = Step.LOAD if result else Step.STORE
        block.append(Operation(number, kind, result, [] if " = phi " in line else operands))
        if kind in (Step.BRANCH, Step.JUMP):
            yield block
            block = []


def _charges(block: Sequence[Operation]) -> Iterator[tuple[int, Work]]:
    """What to add before each line that may reach the engine. The engine itself charges for issuing an access."""
    quick = slow = _schedule(block, 0)
    if any(operation.kind is Step.LOAD for operation in block):
        slow = _schedule(block, _LOAD_CYCLES)
    charged = waited = divisions = 0
    for operation in block:
        divisions += operation.kind is Step.DIVIDE
        if (line := operation.line) in quick:
            cycles, waits = max(quick[line] - charged, 0), max(slow[line] - quick[line] - waited, 0)
            yield line, Work(cycles, waits / _LOAD_CYCLES, divisions)
            charged += cycles + _ACCESS_CYCLES * (operation.kind in (Step.LOAD, Step.STORE))
            waited, divisions = waited + waits, 0


def _schedule(block: Sequence[Operation], load_cycles: int) -> dict[int, int]:
    """By line, the cycle in which each access and call issues, and that in which the block ends.

    An operation takes the first free slot after its operands are ready, as a compiler would move it there. Nothing
    moves up past a call, and accesses stay in order, since any two may overlap.
    """
    reloads = _choices_of_loads(block) if load_cycles else set()
    ready: dict[str | None, int] = {}
    slots: dict[int, int] = {}
    times = {}
    floor = issued = finished = access_free = 0
    for line, kind, result, operands in block:
        at = max([floor, *[ready.get(operand, 0) for operand in operands]])
        if kind is Step.FREE:
            ready[result] = at
            # A store to the stack may be how the next call gets an argument.
            issued = issued if result else max(issued, at)
        elif kind is Step.CALL:
            times[line] = floor = issued = max(at, issued)
        elif kind is Step.JUMP:
            times[line] = max(issued, finished)
        elif kind is Step.BRANCH:
            times[line] = max(at + 1, issued + (slots.get(issued - 1) == _ISSUE_WIDTH), finished)
        else:
            is_access = kind in (Step.LOAD, Step.STORE)
            at = max(at, access_free) if is_access else at
            while slots.get(at) == _ISSUE_WIDTH:
                at += 1
            slots[at] = slots.get(at, 0) + 1
            if is_access:
                times[line], access_free = at, at + _ACCESS_CYCLES
            latency = _LATENCY_CYCLES.get(kind, 1)
            ready[result] = at + (_ACCESS_CYCLES + load_cycles if kind is Step.LOAD or line in reloads else latency)
            issued, finished = max(issued, at + 1, access_free), max(finished, ready[result])
    return times


def _choices_of_loads(block: Sequence[Operation]) -> set[int]:
    """The lines that choose between two values which are loaded for nothing else.

    LLVM's code generators turn each into one load from the chosen address (SimplifySelectOps in its DAGCombiner), and
    that load cannot start until the condition is known.
    """
    uses = Counter(operand for operation in block for operand in operation.operands)
    loaded: set[str] = set()
    lines = set()
    for line, kind, result, operands in block:
        if kind is Step.SELECT and len(operands) == 3 and loaded.issuperset(operands[1:]):
            lines.add(line)
        is_loaded = kind is Step.LOAD or (kind is Step.FREE and len(operands) == 1 and operands[0] in loaded)
        if is_loaded and result and uses[result] == 1:
            loaded.add(result)
    return lines


def _addition(line: int, field: int, amount: float) -> str:
    name, address = f"%wb.{line}.{field}", f"ptr getelementptr (double, ptr @wb_scalar_work, i64 {field})"
    return (
        f"  {name} = load double, {address}\n"
        f"  {name}.sum = fadd double {name}, {amount:f}\n"
        f"  store double {name}.sum, {address}\n"
    )
