"""Turning a compiler's output into findings at the user's own lines."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.build.vendor_names import not_simulated, of_cpu_debugging
from workbench.launch.findings import finding
from workbench.launch.run import Finding
from workbench.source import SourceTree
from workbench.source.names import guarding_macros, refused_calls

MOST_ERRORS = 20
_PLACE = re.compile(r"(?:In file included from |\s+(?:inlined )?from (?:'.*' at )?)?(?P<file>.+?):(?P<line>\d+)[:,]")
_ERROR = re.compile(r"(?:^|: )(?:fatal )?error: (.*)")
_UNKNOWN = (
    r"(?:'(?P<a>{0})' (?:was not|has not been|does not name)|(?:undeclared identifier|unknown type name) '(?P<b>{0})')"
)
_OF_950 = re.compile(
    _UNKNOWN.format("MicroAPI|Reg|Simt|__VEC_SCOPE__|__sim[dt]_(?:vf|callee)__|asc_vf_call|threadIdx|__launch_bounds__")
    + "|no member named '(?:MicroAPI|Reg|Simt)' in"
)
# What to do about errors that come from how the kernel was launched, and not from its source.
_FIXES = {
    _UNKNOWN.format("WB_TILING_STRUCT"): "GET_TILING_DATA needs a wb.Tiling among the arguments.",
    _UNKNOWN.format(r"DTYPE_\w+"): "No array's parameter has that name, so give the type with defines= or -D.",
    _UNKNOWN.format(r"[A-Z][A-Z\d_]+"): "If it is a macro that your build sets, give it with defines= or -D.",
    _UNKNOWN.format(r"\w*Tiling\w*"): "If it is the tiling struct, give wb.Tiling that name as its first argument.",
    r"Tiling\w*' has no member named|no member named '\w+' in '\w*Tiling": "Give wb.Tiling a field of that name.",
    r"No such file|file not found": "If the header is your own, name its folder with include_dirs= or -I.",
}


def compile_findings(output: str, tree: SourceTree) -> list[Finding]:
    """Calls that are refused by name come first, since the compiler's errors only follow from them."""
    # A name that the compiler never met is in a branch for another chip. A missing header hides the rest of the file.
    refused = [
        finding("unsupported_call", f"{name} is not supported", file=str(file), line=line)
        for name, file, line in refused_calls(tree)
        if f"{file}:{line}:" in output or re.search(r"fatal error: \S*(matmul|reg_|conv)", output)
    ]
    found = []
    for file, line, message in errors(output, tree):
        if name := of_cpu_debugging(message):
            message = f"{name} exists only under ASCENDC_CPU_DEBUG, and is not simulated: a card's build lacks it too"
            fix = "Put it inside #ifdef ASCENDC_CPU_DEBUG. DumpTensor prints a tensor, here and on a card."
            refused.append(finding("unsupported_call", message, file=file, line=line, fix=fix))
            continue
        if name := not_simulated(message):
            if all((item.file, item.line) != (file, line) for item in refused):
                refused.append(
                    finding("unsupported_call", f"{name} is CANN's, and is not simulated yet", file=file, line=line)
                )
            continue
        fixes = [{"fix": fix} for pattern, fix in _FIXES.items() if re.search(pattern, message)]
        if advice := build_advice(message, file, line):
            fixes.append({"fix": advice})
        message = "GET_TILING_DATA has no struct to read" if "WB_TILING_STRUCT" in message else message
        message = re.sub(r"static assertion failed.*?: (?=the type of .* cannot hold)", "", message)
        message = re.sub(r"wbsim::Float16<wbsim::(\w+), [\w:]+> ?", _float16_name, message)
        found.append(finding("compile_error", message, file=file, line=line, **next(iter(fixes), {})))
    return refused[:MOST_ERRORS] + (
        found if found or refused else [finding("compile_error", output.strip()[:2000] or "no message")]
    )


def build_advice(message: str, file: str, line: int) -> str:
    """What to do about an unknown name that another chip, or a macro of the user's build, would supply."""
    if _OF_950.search(message):
        return "Only the 950 has the register API and SIMT. Choose it with --chip 950PR, or chip= in Python."
    unknown = re.search(_UNKNOWN.format(r"\w+"), message)
    if not unknown or not Path(file).is_file():
        return ""
    macros = ", ".join(guarding_macros(Path(file).read_bytes(), unknown["a"] or unknown["b"], line))
    return macros and f"It first appears under #if on {macros}. If your build sets that, give it with defines= or -D."


def _float16_name(spelt_out: re.Match[str]) -> str:
    return "half" if "half" in spelt_out[1] else "bfloat16_t"


def errors(output: str, tree: SourceTree) -> Iterator[tuple[str, int, str]]:
    """Each error once. One inside the simulator's headers is placed at the user's line that led there."""
    own = {str(path) for path in tree.files}
    lines = output.splitlines()
    places = [(match["file"], int(match["line"])) if (match := _PLACE.match(line)) else ("", 0) for line in lines]
    found = [
        (number, match[1]) for number, line in enumerate(lines) if (match := _ERROR.search(line)) and line[0] != " "
    ]
    seen = set()
    for position, (number, message) in enumerate(found[:MOST_ERRORS]):
        # g++ prints the templates that led there before the error. Macros, and everything in clang, come after.
        earlier = range(number, found[position - 1][0] if position else -1, -1)
        later = range(number, found[position + 1][0] if position + 1 < len(found) else len(lines))
        order = [number, *(index for index in earlier if "required from" in lines[index]), *later, *earlier]
        file, line = next((places[index] for index in order if places[index][0] in own), ("", 0))
        if (file, line, message) not in seen:
            seen.add((file, line, message))
            yield file, line, message
