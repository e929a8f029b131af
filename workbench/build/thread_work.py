"""What one basic block of SIMT code costs a warp: its instructions, and how many times it waits for loads.

No count is published. These are assumed, from how such operations are usually made on hardware of this kind.
"""

import re
from collections.abc import Sequence

_CALL = r"(?:\w+ )?call [^@]*@(?:llvm\.)?"
# The first that matches decides. Anything else is one instruction.
_INSTRUCTIONS = {
    r"(?:phi|alloca|zext|trunc|bitcast|ptrtoint|inttoptr|freeze|ret|unreachable|br label)\b": 0,
    r"(?:(?:insert|extract)(?:value|element)|shufflevector) |getelementptr [^,]*, ptr [^,]*(?:, i\d+ -?\d+)*$": 0,
    rf"{_CALL}(?:lifetime|assume|experimental|invariant|stack|wb_ub_array|_ZN5wbsim\d+widen_)": 0,
    r"[su](?:div|rem) (?:exact )?i64 .*, %": 80,
    r"[su](?:div|rem) .*, %": 22,
    r"[su](?:div|rem) ": 4,
    r"mul [a-z ]*i64 ": 3,
    rf"fdiv |{_CALL}(?:sqrt|exp2?|log2?)f?[.(]": 4,
    rf"frem |{_CALL}(?:a?(?:sin|cos|tan)h?|atan2|sincos|pow|exp10|expm1|log1[0p]|erfc?|cbrt|hypot)f?[.(]": 30,
    rf"{_CALL}(?:fmod|remainder|remquo)f?\(": 30,
    rf"{_CALL}(?:[tl]gamma|[jy][01n]|_ZN5wbsim4simt(?:7special|6bessel)\w+)f?\(": 100,
}
_PATTERNS = [(re.compile(pattern), count) for pattern, count in _INSTRUCTIONS.items()]
_STATEMENT = re.compile(r"  (?:(%\S+) = )?(\w.*?)(?:, !.*)?$")
_VALUE = re.compile(r"%[\w.]+")


def instructions_in(lines: Sequence[str], free: set[int]) -> int:
    """`free` are the lines that load or store a thread's own variables, which the device keeps in registers."""
    total = 0
    for number, line in enumerate(lines):
        if number not in free and (statement := _STATEMENT.match(line)):
            count = next((count for pattern, count in _PATTERNS if pattern.match(statement[2])), 1)
            elements = re.match(r"(?!load|store)\w+ [a-z ]*<(\d+) x ", statement[2])
            total += count * int(elements[1] if elements else 1)
    return total


class Rounds:
    """Numbers the accesses of a thread function. Loads of one round are all issued before any result is needed.

    Inside a basic block the compiler moves loads up, though not past a store, which may overlap them. A round goes on
    into the next block of its loop if nothing has needed its results yet.
    """

    def __init__(self) -> None:
        self.count = 0
        self._awaited: set[str] = set()
        self._loop: object = None

    def of(self, lines: Sequence[str], loads: set[int], stores: set[int], loop: object) -> dict[int, int]:
        """By line. Blocks come in the order of the code."""
        after = dict.fromkeys(self._awaited if loop == self._loop else (), 1)  # how many rounds each value waits for
        first, rounds, floor, needed = self.count - bool(after), {}, 0, 0
        for number, line in enumerate(lines):
            if not (statement := _STATEMENT.match(line)):
                continue
            depth = max((after.get(operand, 0) for operand in _VALUE.findall(statement[2])), default=0)
            needed = needed if statement[2].startswith("phi ") else max(needed, depth)
            if number in loads or number in stores:
                depth = max(depth, floor)
                rounds[number] = first + depth
            if statement[1]:
                after[statement[1]] = depth + (number in loads)
            floor = depth if number in stores else floor
        self.count = max(self.count, max(rounds.values(), default=-1) + 1)
        last = self.count - first
        self._awaited, self._loop = {value for value, depth in after.items() if depth == last > needed}, loop
        return rounds
