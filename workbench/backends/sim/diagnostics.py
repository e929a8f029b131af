"""Turning a compiler's output into findings at the user's own lines."""

import re

from workbench.kernel.findings import finding
from workbench.kernel.run import Finding
from workbench.kernel.source import SourceTree, refused_calls

MOST_ERRORS = 20
_PLACE = re.compile(r"(?:In file included from |\s+(?:inlined )?from (?:'.*' at )?)?(?P<file>.+?):(?P<line>\d+)[:,]")
_ERROR = re.compile(r"(?:^|: )(?:fatal )?error: (.*)")


def compile_findings(output: str, tree: SourceTree) -> list[Finding]:
    """An error inside the simulator's headers is placed at the user's line that led there."""
    refused = [
        finding("unsupported_call", f"{name} is not a vector call, and is not supported", file=str(file), line=line)
        for name, file, line in refused_calls(tree)[:MOST_ERRORS]
    ]
    own = {str(path) for path in tree.files}
    lines = output.splitlines()
    places = [(match["file"], int(match["line"])) if (match := _PLACE.match(line)) else ("", 0) for line in lines]
    errors = [
        (number, match[1]) for number, line in enumerate(lines) if (match := _ERROR.search(line)) and line[0] != " "
    ]
    findings: dict[tuple[str, int, str], Finding] = {}
    for position, (number, message) in enumerate(errors[:MOST_ERRORS]):
        # g++ prints how it got there before the error, and clang after.
        earlier = range(number, errors[position - 1][0] if position else -1, -1)
        later = range(number, errors[position + 1][0] if position + 1 < len(errors) else len(lines))
        file, line = next((places[index] for index in (*earlier, *later) if places[index][0] in own), ("", 0))
        if "WB_TILING_STRUCT" in message:
            message = "GET_TILING_DATA needs a wb.Tiling among the arguments"
        findings.setdefault((file, line, message), finding("compile_error", message, file=file, line=line))
    return refused + (list(findings.values()) or [finding("compile_error", output.strip()[:2000] or "no message")])
