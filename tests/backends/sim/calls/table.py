"""Writes the table in docs/calls.md from the simulator's headers: `python -m tests.backends.sim.calls.table`."""

import re
import subprocess
import tempfile
from collections import defaultdict, namedtuple
from pathlib import Path

from tests.backends.sim.calls.behaviour import ROWS
from workbench.source.text import closing
from workbench.toolchain.compiler import INCLUDE, compiler

PAGE = Path(__file__).parents[4] / "docs" / "calls.md"
MARKER = "<!-- The rest is generated: python -m tests.backends.sim.calls.table -->\n"
# In the order of wbsim::Type.
TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "half", "bfloat16", "float")
# Where the limit is checked as the call runs, or depends on more than one type.
DESCRIBED = {
    "Cast": "the chip's pairs and modes",
    "BilinearInterpolation": "half",
    "MulAddDst": "half, float; float from half",
    "MulCast": "half to int8 or uint8",
    "AddDeqRelu": "int32 to half",
    **dict.fromkeys(("AddReluCast", "SubReluCast"), "float to half; half or int16 to int8"),
    **dict.fromkeys(("CastDeq", "CastDequant"), "int32 to half; int16 to int8 or uint8"),
    "Transpose": "16-bit types; with parameters, 8-, 16- and 32-bit types",
    "DataCachePreload": "",
    "ScalarCast": "float to half or int32",
    "Scatter": "none: A2 lacks it, and a run reports that",
    "Select": "half, float",
    **dict.fromkeys(("Compare", "CompareScalar", "Compares"), "half, float; int32 with EQ"),
}
ON_THE_CUBE_PAGE = ("cube", "matmul")
Function = namedtuple("Function", "scope name parameters body")


def functions(code, scope=()):
    """Every definition, with the namespaces and class that hold it."""
    start = position = 0
    while match := re.compile(r"[;{(]").search(code, position):
        position = match.end() if match[0] == ";" else closing(code, match.start()) + 1
        if match[0] == "(":
            continue
        head = re.sub(
            r"template\s*<.*?>\s*(?=class|struct|inline)|__attribute__\(\(.*?\)\)",
            "",
            code[start : match.start()],
            flags=re.S,
        )
        body, start = code[match.end() : position - 1], position
        if match[0] == ";":
            continue
        if holder := re.match(r"\s*(?:namespace|class|struct)\s+([\w:]+)", head):
            yield from functions(body, (*scope, holder[1]))
        elif "operator" not in head and (call := re.search(r"\binline\b[^(]*?(\w+)\s*\((.*)\)", head, re.S)):
            yield Function(scope, call[1], call[2], body)


def by_header(folder):
    text = compiler().run(["-std=c++17", "-E", "-I", INCLUDE, "-x", "c++", INCLUDE / "kernel_operator.h"], folder)
    parts, code = re.split(r'^# \d+ "(.*)".*', text, flags=re.M), defaultdict(str)
    for file, part in zip(parts[1::2], parts[2::2], strict=True):
        code[Path(file)] += re.sub(r'"(?:\\.|[^"\\\n])*"', '""', part)
    ours = [file for file in sorted(code) if INCLUDE / "ascendc" in file.parents]
    ours.remove(INCLUDE / "ascendc" / "addresses.h")  # It only repeats the names of other calls.
    return {file: list(functions(code[file])) for file in ours if file.parent.name not in ON_THE_CUBE_PAGE}


def is_high_level(file):
    """These have a page of their own, docs/high-level-calls.md."""
    return "composite" in file.relative_to(INCLUDE).parts and file.name != "whole_reduce.h"


def type_limit(name, bodies, seen):
    """The C++ set that a call's T must be in, or that of the first call that it makes."""
    seen.add(name)
    if limit := re.search(
        r"opcode<[^,]+, (.+?), (?:T|Lane)>\(|static_assert\((?:wbsim::)?is_in<T>\((.+?)\)(?:,| &&)", bodies[name]
    ):
        return limit[1] or limit[2]
    for called in re.findall(r"(\w+)[<(]", bodies[name]):
        if called in bodies and called not in seen and (found := type_limit(called, bodies, seen)):
            return found
    return None


def evaluated(limits, folder):
    lines = [f'__builtin_printf("%u ", {limit});' for limit in limits.values()]
    source = '#include "kernel_operator.h"\nusing namespace wbsim;\nint main() {' + "".join(lines) + "}"
    (folder / "limits.cpp").write_text(source)
    compiler().run(["-std=c++17", "-I", INCLUDE, "limits.cpp", "-o", "limits"], folder)
    masks = map(int, subprocess.check_output([folder / "limits"]).split())
    return {
        name: ", ".join(TYPES[bit] for bit in (8, 10, 9, 1, 0, 3, 2, 5, 4, 7, 6) if mask >> bit & 1)
        for name, mask in zip(limits, masks, strict=True)
    }


def forms(overloads):
    parameters = " ".join(function.parameters for function in overloads)
    signs = {"count": r"(?<!is_counted, uint32)_t count\b", "repeat": r"Mask mask\b"}
    return ", ".join(form for form, sign in signs.items() if re.search(sign, parameters))


def vector_calls():
    """The basic calls that work on tensors in the vector pipe."""
    stems = ("cast", "compare", "elementwise", "reduce", "shuffle", "transpose", "vec_index", "whole_reduce")
    with tempfile.TemporaryDirectory() as folder:
        headers = by_header(Path(folder))
    found = [one for file in headers if file.stem in stems and not is_high_level(file) for one in headers[file]]
    return {one.name for one in found if one.scope == ("AscendC",) and "LocalTensor<" in one.parameters}


def behaviour():
    lines = [
        "",
        "### What each basic call does on A2",
        "",
        "| Calls | Form | The mask afterwards | Steps, waits and limits | Confirmed in |",
        "|---|---|---|---|---|",
    ]
    for row in ROWS:
        lines.append(
            f"| {quoted(row.calls.split())} | {row.form} | {row.mask} | {row.notes} | {quoted(row.source.split())} |"
        )
    return lines


def table():
    with tempfile.TemporaryDirectory() as folder:
        headers, bodies = by_header(Path(folder)), defaultdict(str)
        calls, members, homes = defaultdict(list), defaultdict(dict), {}
        for file, found in headers.items():
            for function in () if is_high_level(file) else found:
                bodies[function.name] += " ".join(function.body.split())
                if function.scope in ((), ("AscendC",)):
                    calls[function.name].append(function)
                    homes.setdefault(function.name, file)
                elif function.name[0].isupper() and function.name != function.scope[-1]:
                    members[function.scope[-1]][function.name] = None
        limits = {name: limit for name in calls if (limit := type_limit(name, bodies, set()))}
        types = evaluated(limits, Path(folder)) | DESCRIBED

    kinds = defaultdict(lambda: defaultdict(list))
    for name, overloads in sorted(calls.items(), key=lambda item: item[0].lower()):
        on_tensors = any("Tensor<" in function.parameters for function in overloads)
        is_other = not on_tensors or homes[name].stem in ("between_cores", "cache", "sync", "debug")
        if homes[name].parent.name == "intrinsics" or homes[name].stem == "internals":
            kinds["The compiler's own instructions, and internal functions"]["", ""].append(name)
            continue
        kinds["Scalars, synchronisation and debugging" if is_other else "Basic instructions"][
            forms(overloads) * (not is_other), types.get(name, "")
        ].append(name)
    lines = behaviour()
    for kind, rows in sorted(kinds.items()):
        lines += ["", f"### {kind}", "", "| Calls | Forms | Element types on A2, where limited |", "|---|---|---|"]
        lines += [f"| {quoted(names)} | {form} | {limit} |" for (form, limit), names in rows.items()]
    members["LocalTensor"] |= members["Shaped"]
    members["GlobalTensor"] |= members.pop("Shaped")
    members["TPipe"] |= members["Allocator"]
    members["TBufPool"], members["TQue, TQueBind"] = members.pop("Allocator"), members.pop("TQueBind")
    lines += ["", "### Classes", "", "| Class | Members |", "|---|---|"]
    lines += [f"| {quoted(name.split(', '))} | {quoted(sorted(names))} |" for name, names in sorted(members.items())]
    return "\n".join(lines) + "\n"


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def page():
    return PAGE.read_text().partition(MARKER)[0] + MARKER + table()


if __name__ == "__main__":
    PAGE.write_text(page())
