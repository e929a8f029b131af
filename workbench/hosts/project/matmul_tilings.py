"""The fields of a TCubeTiling as constants, which an edit fixes after the host's call of `GetTiling`.

A trial runs the same edit that a patch holds. It sets every field that divides the cube's memories, so the result is
legal whatever the tiler chose, CANN's as well as ours.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.project.constants import Constants, Contents, ProjectConstant
from workbench.hosts.project.texts import code_of, read

PREFIX = "TCubeTiling"
BY_TILER, FIXED = "tiler", "fixed"
_BASE = ("baseM", "baseN", "baseK")
_UNLESS_GIVEN = dict.fromkeys(("stepM", "stepN", "stepKa", "stepKb", "dbA1", "dbB1", "dbL0A", "dbL0B", "dbL0C"), 1)
_FIELDS = (*_BASE, *_UNLESS_GIVEN, "iterateOrder")
_CODE = (".asc", ".cc", ".cce", ".cpp", ".cxx", ".h", ".hpp")
_TILER = r"\b(?:MatmulApiTiling(?:Base)?|MultiCoreMatmulTiling|BatchMatmulTiling)\b"
_ASKS_TILER = re.compile(rf"{_TILER}|\bGetMatmulApiTiling\b")
_CALL = re.compile(
    rb'//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"'
    rb"|(?<![\w>.])(?:\w+\s*(?:\.|->)\s*)*(?P<tiler>\w+)\s*(?:\.|->)\s*GetTiling\s*"
    rb"\(\s*(?P<argument>[^();,]*?(?P<name>[A-Za-z_]\w*)(?:\[[^\]]*\])?)\s*\)",
    re.DOTALL,
)


def asks_tiler(files: Iterable[Path]) -> bool:
    """Whether the untouched source's tiling comes from our tiler, which stands in for CANN's."""
    return any(_ASKS_TILER.search(code_of(read(file))) for file in files if file.suffix in _CODE)


class WithTilings(Constants):
    """`TCubeTiling::cube` says whether the argument of `GetTiling(tiling.cube)` is fixed, and its fields follow it."""

    def __init__(self, operator: str, host: Contents, kernel: Contents) -> None:
        super().__init__(operator, host, kernel)
        self._code = "\n".join(map(code_of, self._files.values()))
        self._tilers = {name.encode() for name in re.findall(rf"{_TILER}[\s>&*]*(\w+)", self._code)}
        self._fields = [one for file, data in self._files.items() if self._tilers for one in self._found(file, data)]
        self.all = (*self.all, *self._fields)

    def find(self, given: str) -> tuple[ProjectConstant, ...]:
        if not given.startswith(f"{PREFIX}::"):
            return super().find(given)
        if not (found := tuple(one for one in self._fields if one.name == given)):
            raise unknown_name("field of a tiling that GetTiling fills", given, [one.name for one in self._fields])
        return found

    def edited(self, constants: Mapping[str, Any], with_proofs: bool = False) -> dict[Path, bytes]:
        tilings: dict[str, dict[str, Any]] = {}
        for given in (given for given in constants if given.startswith(f"{PREFIX}::")):
            name, _, field = self.find(given)[0].name.removeprefix(f"{PREFIX}::").partition("::")
            tilings.setdefault(name, {})[field] = constants[given]
        others = {given: value for given, value in constants.items() if not given.startswith(f"{PREFIX}::")}
        edits = super().edited(others, with_proofs)
        for name, given_fields in tilings.items():
            values = _completed(name, given_fields)
            for file in dict.fromkeys(one.file for one in self.find(f"{PREFIX}::{name}")):
                edits[file] = self._fixed(edits.get(file, self._files[file]), name, values, with_proofs)
        return edits

    def _calls(self, data: bytes) -> Iterator[re.Match[bytes]]:
        return (call for call in _CALL.finditer(data) if call["tiler"] in self._tilers)

    def _found(self, file: Path, data: bytes) -> Iterator[ProjectConstant]:
        for call in self._calls(data):
            name, line = f"{PREFIX}::{call['name'].decode()}", data.count(b"\n", 0, call.start()) + 1
            yield _Field(name, "host", file, line, BY_TILER, name, ())
            yield from (_Field(f"{name}::{one}", "host", file, line, None, f"{name}::{one}", ()) for one in _FIELDS)

    def _fixed(self, data: bytes, name: str, values: Mapping[str, int], keeps_lines: bool) -> bytes:
        function = f"Fix{name[0].upper()}{name[1:].rstrip('_')}"
        while re.search(rf"\b{function}\b", self._code):
            function += "Tuned"
        calls = [call for call in self._calls(data) if call["name"].decode() == name]
        for call in reversed(calls):
            start, end = _with_earlier_fixes(data, call)
            wrapped = b"%b(%b, %b)" % (function.encode(), b" ".join(call["argument"].split()), data[start:end])
            data = data[:start] + wrapped + data[end:]
        # A host's TCubeTiling has setters and a kernel's has fields. Only some declarations say which this one is.
        has_setters = re.search(rf"(?:_STRUCT\s*\(\s*{PREFIX}\s*,|optiling::{PREFIX}[\s&*]+)\s*{name}\b", self._code)
        lines = ["", "// Tuned: this base block and these depths replace what GetTiling chose, for every shape."]
        for form in ("tiling.set_{}({})", "tiling.{} = {}")[: 1 if has_setters else 2]:
            result = "Status" if has_setters else "auto"
            only_if = "" if has_setters else f" -> decltype({form.format('baseM', 0)}, Status())"
            lines += ["template <typename Tiling, typename Status>"]
            lines += [f"static {result} {function}(Tiling& tiling, Status status){only_if}", "{"]
            lines += [*(f"    {form.format(*field)};" for field in values.items()), "    return status;", "}"]
        start = _after_includes(data[: calls[0].start()])
        lines += [f"#line {len(data[:start].splitlines()) + 1}"] * keeps_lines
        line_end = "\r\n" if b"\r\n" in data else "\n"
        return data[:start] + line_end.join([*lines, ""]).encode() + data[start:]


class _Field(ProjectConstant):
    def is_named(self, given: str) -> bool:
        return given == self.name


def constants_in(operator: str, host_files: Iterable[Path], kernel_files: Iterable[Path]) -> Constants:
    """Of the files as they are now."""
    host, kernel = (tuple((file, read(file)) for file in files) for files in (host_files, kernel_files))
    return _constants(operator, host, kernel)


_constants = lru_cache(maxsize=16)(WithTilings)


def _completed(name: str, given: Mapping[str, Any]) -> dict[str, int]:
    """The TCubeTiling's own fields. `dbA1` and `dbB1` count the packets in L1, and give the depths."""
    fields = _UNLESS_GIVEN | {field: value for field, value in given.items() if field}
    if given.get("", FIXED) != FIXED:
        raise WorkbenchError(f"{PREFIX}::{name} is {BY_TILER!r} or {FIXED!r}, and not {given['']!r}.")
    if missing := [f"{PREFIX}::{name}::{field}" for field in _BASE if field not in fields]:
        raise WorkbenchError(f"A fixed tiling needs its whole base block. Give a knob for {' and '.join(missing)}.")
    for field, value in fields.items():
        allowed = (0, 1) if field == "iterateOrder" else (1, 2) if field.startswith("db") else range(1, 1 << 16)
        if type(value) is not int or value not in allowed:
            raise WorkbenchError(
                f"{PREFIX}::{name}::{field} is a whole number from {allowed[0]} to {allowed[-1]}, and not {value!r}."
            )
    depths = {
        "depthA1": fields["stepM"] * fields["stepKa"] * fields.pop("dbA1"),
        "depthB1": fields["stepN"] * fields["stepKb"] * fields.pop("dbB1"),
    }
    return {field: fields[field] for field in _FIELDS if field in fields} | depths


def _with_earlier_fixes(data: bytes, call: re.Match[bytes]) -> tuple[int, int]:
    """The call's span, with what earlier patches put around it. The outermost has the last word."""
    start, end = call.span()
    opening = re.compile(rb"\bFix\w+\s*\(\s*%b\s*,\s*\Z" % re.escape(call["argument"]))
    while (before := opening.search(data, 0, start)) and (after := re.compile(rb"\s*\)").match(data, end)):
        start, end = before.start(), after.end()
    return start, end


def _after_includes(head: bytes) -> int:
    """The start of the line after the directives that a file opens with."""
    place = len(head) - len(head.removeprefix(b"\xef\xbb\xbf"))
    code = re.sub(rb"//[^\r\n]*|/\*.*?\*/", lambda comment: re.sub(rb"[^\n]", b" ", comment[0]), head, flags=re.DOTALL)
    opening = re.compile(rb"(?:\s*#(?:\\\r?\n|[^\n])*\n)*").match(code, place)
    return opening.end() if opening else place
