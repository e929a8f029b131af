"""Asking the host program one question, in a child process with a deadline."""

import json
import re
import signal
import subprocess
import tempfile
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.hosts.native import HostFailed
from workbench.hosts.operator import Infeasible
from workbench.toolchain.faults import check_exit, retried

DEADLINE_S = 10.0
_GRACE_S = 5  # The program's own alarm says where it was. This is for one that has turned the alarm off.
_MOST_LOG_BYTES = 64 << 10
_MOST_REASONS = 3
CAUSES = {
    signal.SIGSEGV: "a bad pointer or index, or a stack overflow",
    signal.SIGBUS: "a bad pointer",
    signal.SIGFPE: "an integer division by zero",
    signal.SIGABRT: "an assertion or an uncaught exception",
}
# The level, and the bracketed fields that CANN's logs put before the message.
_ERROR_PREFIX = re.compile(r"\W*error\w*\W*?[\]:]\s*(?:(?:\[[^\]]*\]\s*)+OpName:\[[^\]]*\]\s*)?", re.IGNORECASE)


def ask(program: Path, words: Iterable[object], files: Container[Path]) -> tuple[Mapping[str, Any], str]:
    """The answer and the log. `files` are the project's own, in which a crash is placed."""
    request = " ".join(map(str, words))
    answer, log = retried(lambda: _run(program, request))
    if "failed" in answer:
        raise Infeasible(f"{answer['step']} failed{reason(log) or ', and logged no reason.'}")
    if "refused" in answer:
        raise WorkbenchError(f"{answer['step']} uses {answer['refused']}, which is not supported.")
    if "signal" in answer:
        (file, line), number = place_of(program, answer["frames"], files), signal.Signals(answer["signal"])
        place = f" at {file}:{line}" if line else ""
        if number == signal.SIGALRM:
            raise HostFailed(f"{answer['step']} did not finish in {DEADLINE_S:g} s, and was stopped{place}.", "timeout")
        cause = f" ({CAUSES[number]})" if number in CAUSES else ""
        last = f" Its last words: {lines[-1].strip()}" if (lines := log.strip().splitlines()) else ""
        raise HostFailed(f"{answer['step']} crashed{place} with {number.name}{cause}.{last}")
    return answer, log


def reason(log: str) -> str:
    """The first errors in a log, or else its last line, after a colon. Empty for an empty log."""
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    errors = [line[prefix.end() :] for line in lines if (prefix := _ERROR_PREFIX.match(line))]
    shortened = [re.sub(r"^/.*?([^/]+:\d+: )", r"\1", line)[:500] for line in errors or lines[-1:]]
    return f": {' | '.join(list(dict.fromkeys(shortened))[:_MOST_REASONS])}" if shortened else ""


def _run(program: Path, request: str) -> tuple[Mapping[str, Any], str]:
    with tempfile.TemporaryDirectory(prefix="workbench-host-") as scratch, Path(scratch, "log").open("w+b") as output:
        Path(scratch, "request").write_text(request)
        try:
            code = subprocess.run(
                [program, "request", "answer", str(round(DEADLINE_S * 1000))],
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=DEADLINE_S + _GRACE_S,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            raise HostFailed(f"The host code did not finish in {DEADLINE_S:g} s.", "timeout") from None
        output.seek(0)
        log = output.read(_MOST_LOG_BYTES).decode(errors="replace")
        if not Path(scratch, "answer").is_file() or code < 0:
            check_exit("the host program", code, log)
        try:
            return json.loads(Path(scratch, "answer").read_text(encoding="utf-8", errors="replace")), log
        except (OSError, ValueError):
            raise HostFailed(f"The host code ended its process, with status {code}{reason(log) or '.'}") from None


def place_of(program: Path, frames: list[int], files: Container[Path]) -> tuple[str, int]:
    """The innermost line of the project's own on the stack. Its number is 0 if there is none."""
    command = ["addr2line", "--inlines", "-e", str(program), *map(hex, frames)]
    printed = subprocess.run(command, capture_output=True, text=True, errors="surrogateescape", check=False).stdout
    places = ((Path(file).resolve(), line) for file, line in re.findall(r"^(.+):([1-9]\d*)", printed, re.MULTILINE))
    return next(((str(file), int(line)) for file, line in places if file in files), ("", 0))
