"""The host's C++ compiler, which builds the engine and links kernels."""

import contextlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.errors import MachineFault, WorkbenchError
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.faults import check_exit

FOLDER = Path(__file__).parents[1] / "backends" / "sim"
INCLUDE = FOLDER / "include"
COMPILE_TIMEOUT_S = 300
# Without contraction, results are the same to the bit on hosts with and without fused multiply-add.
COMMON_FLAGS = (
    "-std=c++17",
    "-fPIC",
    "-fvisibility=hidden",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-fwrapv",
    "-fsigned-char",
    "-pipe",
)


class CompileFailed(Exception):
    """The argument is the compiler's errors."""

    def __init__(self, errors: str, output: str = "") -> None:
        super().__init__(errors)
        self.output = output


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str

    def run(self, arguments: Sequence[str | Path], cwd: Path) -> str:
        """What the compiler prints on standard output. A failure is `CompileFailed` only if the source is why."""
        try:
            done = subprocess.run(
                [*self.command, *arguments],
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="surrogateescape",
                env={**os.environ, "LC_ALL": "C", "TMPDIR": str(cwd)},
                timeout=COMPILE_TIMEOUT_S,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise MachineFault(f"the compiler did not finish in {COMPILE_TIMEOUT_S} s", is_final=True) from None
        if done.returncode:
            printed = os.fsencode(done.stderr).decode(errors="replace")
            check_exit("the compiler", done.returncode, printed)
            if done.returncode < 0 or not printed.strip():
                raise MachineFault(f"the compiler ended with status {done.returncode}, and gave no result")
            raise CompileFailed(printed, done.stdout)
        return done.stdout


def compiler() -> Compiler:
    """`$CXX`, or else the first of g++, clang++ and c++ on the path."""
    return _find(os.environ.get("CXX", ""), os.environ.get("PATH", os.defpath))


@cache
def _find(chosen: str, path: str) -> Compiler:
    if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise WorkbenchError("The simulator needs Linux on x86-64 or AArch64. On Windows, use WSL.")
    for name, *flags in [shlex.split(chosen)] if chosen.strip() else [["g++"], ["clang++"], ["c++"]]:
        if program := shutil.which(name, path=path):
            with contextlib.suppress(CompileFailed):
                return _described((program, *flags))
    problem = f"CXX is set to {chosen!r}, which is not a working C++ compiler" if chosen else "No C++ compiler found"
    raise WorkbenchError(f"{problem}. The simulator needs one: install g++ (`apt install g++`), or point CXX at one.")


def _described(command: tuple[str, ...]) -> Compiler:
    """Its version is kept while its file stays the same, so that a run with nothing to build starts no compiler."""

    def ask(folder: Path) -> None:
        printed = subprocess.run([*command, "--version"], capture_output=True, text=True, check=False)
        if printed.returncode or not printed.stdout:
            check_exit("the compiler", printed.returncode, printed.stderr)
            raise CompileFailed(printed.stderr)
        (folder / "version").write_text(printed.stdout.splitlines()[0])

    file = Path(command[0]).stat()
    key = key_of(*command, platform.node(), f"{file.st_size} {file.st_mtime_ns}")
    return Compiler(command, (built("compilers", key, ask) / "version").read_text())


@cache
def digest_of(*folders: str) -> str:
    """A hash of the simulator's own C++ in these folders."""
    files = sorted(file for folder in folders for file in (FOLDER / folder).rglob("*") if file.is_file())
    return key_of(*(part for file in files for part in (file.name, file.read_bytes())))
