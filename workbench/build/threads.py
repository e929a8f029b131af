"""Showing the engine what SIMT threads do, in clang's optimised LLVM code.

Each thread function gets its own copy of all that it calls. There, every basic block counts itself, every load, store,
atomic and division goes through the engine, and every warp call says where it lies. wbsim/simt.h has the tables.
"""

import re
from collections.abc import Iterable, Mapping
from enum import IntFlag

from workbench.build import divisions, ub_arrays
from workbench.build.control_flow import flow_of
from workbench.build.raw_pointers import Places, Pointers
from workbench.build.thread_work import Rounds, instructions_in
from workbench.build.ub_arrays import FUNCTION, GLOBAL

DEFAULT_LAUNCH_BOUND = 1024

_ROOT = re.compile(r'@"?_ZN5wbsim4simt11each_thread')  # LLVM quotes the names of some lambdas
_NAME = re.compile(GLOBAL)
_EMULATION = re.compile(r"@_ZN5wbsim\d+(?:widen_|narrow_|half_to_|float_to_)")
_WARP_CALL = re.compile(r"call .*@(?:_ZN5wbsim4simt8exchangeE|clock\(|wb_thread_clock\()")
_NEEDS_THREAD = re.compile(r"(?m)^  (?!.* = phi ).*@wb_(?:thread_index|block_dims)\b.*!dbg !(\d+).*")
_NOT_FOR_THREADS = re.compile(r"call .*@_ZN5wbsim(?!4simt|\d+(?:block_|print|trap|local_pointer|report_|cast_scalar))")
_POINTER = r"ptr [^,]*?(%[\w.$-]+|@[^,]+|null|getelementptr[^(]*\(.*?\))"
_PLAIN = re.compile(
    r"  (?:\S+ = load|(?P<store>store)) (?P<volatile>volatile )?(?:<(?P<lanes>\d+) x )?(?P<type>\w+)\b"
    r".*, ptr (?P<pointer>%[\w.$-]+), align (?P<align>\d+)"
)
_MOVE = re.compile(
    rf"  (?:tail )?call void @llvm\.mem\w+\.\S*\({_POINTER}, (?:{_POINTER}|(i8 [^,]+)), i64 ([^,]+), i1 (\w+)"
)
_UPDATE = re.compile(rf"  (\S+) = .*@wb_thread_update\({_POINTER}, (i32 [a-z ]*(\S+), i64 [^,]+, i64 [^,]+), ")
_BYTES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "ptr": 8}
_BYTES_OF_TYPE = (1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4)  # by wbsim::Type
_WIDEST_PIECE_BYTES = 16
_DECLARATIONS = """
@wb.nowhere = private constant i8 0
@wb_thread_counts = external global ptr
@wb_thread_position = external global i32
declare ptr @wb_thread_access(ptr, ptr, ptr)
declare void @wb_thread_move(ptr, ptr, ptr, ptr, ptr, ptr, i64)
declare void @wb_thread_fill(ptr, ptr, ptr, i8, i64)
declare void @wb_thread_rejoin(i32)
declare void @wb_needs_thread(ptr, i32)
declare void @wb_not_for_threads(ptr, i32)
"""


class _Use(IntFlag):
    READS = 1
    WRITES = 2
    VOLATILE = 4
    RESULT_USED = 8


def are_in(code: str) -> bool:
    return bool(_ROOT.search(code) or re.search(r"@wb_(?:thread_index|block_dims)\b", code))


def split(code: str) -> tuple[str, str]:
    """The code of the scalar unit, and that of threads. `code` was compiled with raw_pointers.FLAGS."""
    if not are_in(code):
        return code, ""
    places = Places(code, "wb.thread.file")
    bounds = {
        name: int(re.findall(r"i\d+ (-?\d+)", arguments)[0])
        for name, text, _, _, arguments in ub_arrays.annotations(code)
        if text == "wb_launch_bound"
    }
    code = ub_arrays.without_annotations(code)
    functions = {_NAME.findall(one[1])[0]: one for one in FUNCTION.finditer(code)}
    callees = {name: [one for one in _NAME.findall(found[2]) if one in functions] for name, found in functions.items()}
    roots = [name for name in functions if _ROOT.match(name)]
    for_threads, parts, choice = set[str](), [_DECLARATIONS], "null"
    lookup = "define internal ptr @wb_thread_code(ptr %body) {\n"
    for number, root in enumerate(roots):
        reached = _reach([root], callees, {name for name in functions if _EMULATION.match(name)})
        copy = _Copy(f"@wb.threads.{number}", {name: functions[name] for name in reached}, places)
        parts.append(copy.text(next((bounds[name] for name in reached[::-1] if name in bounds), DEFAULT_LAUNCH_BOUND)))
        lookup += f"  %is.{number} = icmp eq ptr %body, {root}\n"
        lookup += f"  %code.{number} = select i1 %is.{number}, ptr @wb.threads.{number}, ptr {choice}\n"
        for_threads, choice = for_threads | {*reached}, f"%code.{number}"
    in_tables = set(_NAME.findall("".join(re.findall(r"(?m)^@.*", code))))
    kept = set(_reach([name for name in functions if name not in for_threads or name in in_tables], callees, {*roots}))

    def of_scalar_unit(function: re.Match[str]) -> str:
        if _NAME.findall(function[1])[0] not in kept:
            return ""
        return _NEEDS_THREAD.sub(
            lambda use: (
                f"  call void @wb_needs_thread({places.arguments(use[1]) or 'ptr @wb.nowhere, i32 0'})\n{use[0]}"
            ),
            function[0],
        )

    code = re.sub(r"(?m)^declare .*@wb_thread_code\(.*\n", "", FUNCTION.sub(of_scalar_unit, code))
    return code, "".join([*parts, f"{lookup}  ret ptr {choice}\n}}\n", *places.definitions()])


def with_built_ins(code: str) -> str:
    """blockIdx and gridDim are the running core's, and `clock` is the device's, whichever header declared it."""
    if "@wb_this_block" in code:
        code = (
            ub_arrays.found_by(code, "@wb_this_block", "call ptr @wb_block_place()") + "declare ptr @wb_block_place()\n"
        )
    if "@clock(" in code and _ROOT.search(code):
        code = re.sub(r"(?m)^declare .*@wb_thread_clock\(.*\n", "", code).replace("@clock(", "@wb_thread_clock(")
    return code


def _reach(roots: Iterable[str], callees: Mapping[str, list[str]], barred: set[str]) -> list[str]:
    """Each function after those that it calls."""
    seen, order = set(barred), []

    def visit(name: str) -> None:
        if name not in seen:
            seen.add(name)
            for callee in callees[name]:
                visit(callee)
            order.append(name)

    for root in roots:
        visit(root)
    return order


class _Copy:
    """One thread function, which is the last of `functions`, and what it calls."""

    def __init__(self, name: str, functions: Mapping[str, re.Match[str]], places: Places) -> None:
        self._name, self._functions, self._places = name, functions, places
        self._instructions: list[int] = []
        self._accesses: list[str] = []
        self._rounds, self._position = Rounds(), 0
        self._meeting: set[str] = set()  # the functions in which lanes meet
        self._place = "ptr @wb.nowhere, i32 0"

    def text(self, launch_bound: int) -> str:
        renamed = {name: f"{self._name}.{number}" for number, name in enumerate([*self._functions][:-1])}
        code = "".join(self._function(name, *found.groups()) for name, found in self._functions.items())
        code = _NAME.sub(lambda name: renamed.get(name[0], name[0]), code)
        counts = ", ".join(f"float {count}.0" for count in self._instructions)
        sizes = (launch_bound, len(self._instructions), len(self._accesses), self._rounds.count)
        return (
            f"{code}{''.join(self._accesses)}"
            f"{self._name}.blocks = private constant [{len(self._instructions)} x float] [{counts}]\n"
            f"{self._name} = private constant {{ i32, i32, i32, i32, ptr }} "
            f"{{ {''.join(f'i32 {size}, ' for size in sizes)}ptr {self._name}.blocks }}\n"
        )

    def _function(self, name: str, head: str, body: str) -> str:
        head, _, first = head.partition("\n")
        pointers = Pointers(head, body, owns_objects=False)
        entry, *rest = re.split(r"(?m)^([\w.$-]+):.*\n", body)
        blocks = {"": entry, **dict(zip(rest[::2], rest[1::2], strict=True))}
        flow = flow_of({label: re.findall(r"label %([\w.$-]+)", text) for label, text in blocks.items()})
        meeting = {
            label for label, text in blocks.items() if _WARP_CALL.search(text) or self._meeting & {*_NAME.findall(text)}
        }
        self._meeting |= {name} if meeting else set()
        done, ends = {}, {}
        for label in flow.order:
            loop = name, [header for header, inside in flow.loops.items() if label in inside]
            done[label] = self._block(blocks[label].rstrip("\n").split("\n"), pointers, body, loop)
            ends[label] = self._position = self._position + 2
        for header, inside in flow.loops.items():
            if inside & meeting:
                phis = sum(" = phi " in line for line in done[header])
                done[header].insert(phis, f"  call void @wb_thread_rejoin(i32 {max(map(ends.__getitem__, inside))})")
        done[""].insert(0, "  %wb.counts = load ptr, ptr @wb_thread_counts")
        lines = [
            line for label, text in blocks.items() for line in (*[f"{label}:"] * bool(label), *done.get(label, [text]))
        ]
        head = re.sub(
            r"^define (?:(?:linkonce_odr|weak_odr|internal|private|dso_local|hidden) )*", "define internal ", head
        )
        head = re.sub(r' comdat(?:\([^)]*\))?| !\w+ !\d+| section "[^"]*"', "", head)
        return re.sub(r"(?m), ![\w.]+ !\d+.*$", "", f"{head}\n{first}" + "\n".join(lines)) + "\n}\n"

    def _block(self, lines: list[str], pointers: Pointers, body: str, loop: object) -> list[str]:
        found = {
            number: _PLAIN.match(line) or _MOVE.match(line) or _UPDATE.match(line) for number, line in enumerate(lines)
        }
        shared = {number: one for number, one in found.items() if one and self._is_shared(one, pointers)}
        stores = {number for number, one in shared.items() if one.re is not _PLAIN or one["store"]}
        rounds = self._rounds.of(
            lines, {number for number, one in shared.items() if not one[0].startswith("  store")}, stores, loop
        )
        own = {
            number for number, line in enumerate(lines) if re.match(r"  (?:\S+ = load|store) ", line) or found[number]
        }
        block, result = len(self._instructions), []
        self._instructions.append(instructions_in(lines, own - shared.keys()))
        for number, line in enumerate(lines):
            if (place := self._place_of(line)) and not place.endswith(" 0"):
                self._place = place
            if number in shared:
                result += self._checked(shared[number], pointers, rounds[number], body)
                continue
            if division := divisions.DIVISION.match(line):
                result.append(divisions.checked(division, self._place))
                continue
            if _WARP_CALL.search(line):
                self._position += 1
                result.append(f"  store i32 {self._position}, ptr @wb_thread_position")
            elif _NOT_FOR_THREADS.search(line) and not _EMULATION.search(line) and not self._is_copied(line):
                result.append(f"  call void @wb_not_for_threads({self._place})")
            result.append(line)
        if self._instructions[block]:
            count, phis = f"%wb.count.{block}", sum(" = phi " in line for line in lines)
            result[phis:phis] = [
                f"  {count} = getelementptr i32, ptr %wb.counts, i64 {block}",
                f"  {count}.before = load i32, ptr {count}",
                f"  {count}.after = add i32 {count}.before, 1",
                f"  store i32 {count}.after, ptr {count}",
            ]
        return result

    def _is_copied(self, line: str) -> bool:
        return _NAME.findall(line)[0] in self._functions

    def _place_of(self, line: str) -> str:
        node = re.search(r"!dbg !(\d+)", line)
        return self._places.arguments(node[1]) if node else ""

    def _is_shared(self, access: re.Match[str], pointers: Pointers) -> bool:
        used = [access["pointer"]] if access.re is _PLAIN else access.group(1, 2) if access.re is _MOVE else [access[2]]
        if access.re is _UPDATE:
            return True
        if "!dbg" in access.string and not self._place_of(access.string):  # The launcher fetches an argument.
            return False
        return not all(pointers.is_own(pointer) for pointer in used if pointer)

    def _access(self, size_bytes: int, alignment: int, use: _Use, round_: int) -> str:
        name, self._position = f"{self._name}.access.{len(self._accesses)}", self._position + 1
        fields = (len(self._accesses), round_, self._position, size_bytes, alignment, int(use))
        self._accesses.append(
            f"{name} = private constant {{ ptr, i32{', i32' * len(fields)} }} "
            f"{{ {self._place}{''.join(f', i32 {field}' for field in fields)} }}\n"
        )
        return f"ptr {name}"

    def _checked(self, access: re.Match[str], pointers: Pointers, round_: int, body: str) -> list[str]:
        line = access.string
        if access.re is _UPDATE:
            result, pointer, operands, how = access.groups()
            size = (int(how) >> 16) * _BYTES_OF_TYPE[int(how) >> 8 & 255]
            is_used = len(re.findall(rf"{re.escape(result)}\b", body)) > 1
            table = self._access(size, size, _Use.READS | _Use.WRITES | _Use.RESULT_USED * is_used, round_)
            arguments = f"ptr {pointer}, {operands}, ptr {pointers.base(pointer)}, {table}"
            return [f"  {result} = call i64 @wb_thread_update({arguments})"]
        if access.re is _MOVE:
            to, source, byte, length, is_volatile = access.groups()
            stated = [int(one) for one in re.findall(r"\balign (\d+)", access[0])] or [1]
            alignment = min(*stated, _WIDEST_PIECE_BYTES, int(length) & -int(length) if length.isdecimal() else 1) or 1
            volatile = _Use(_Use.VOLATILE * (is_volatile == "true"))
            store = f"{pointers.with_base(to)}, {self._access(alignment, alignment, _Use.WRITES | volatile, round_)}"
            if byte:
                return [f"  call void @wb_thread_fill({store}, {byte}, i64 {length})"]
            load = f"{pointers.with_base(source)}, {self._access(alignment, alignment, _Use.READS | volatile, round_)}"
            return [f"  call void @wb_thread_move({store}, {load}, i64 {length})"]
        size = int(access["lanes"] or 1) * (_BYTES.get(access["type"]) or (int(access["type"][1:]) + 7) // 8)
        use = (_Use.WRITES if access["store"] else _Use.READS) | _Use.VOLATILE * bool(access["volatile"])
        name, (start, end) = f"%wb.access.{len(self._accesses)}", access.span("pointer")
        table = self._access(size, min(int(access["align"]), size & -size), use, round_)
        return [
            f"  {name} = call ptr @wb_thread_access({pointers.with_base(access['pointer'])}, {table})",
            f"{line[:start]}{name}{line[end:]}",
        ]
