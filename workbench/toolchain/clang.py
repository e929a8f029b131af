"""The clang that reads and builds kernels. `bisheng` is a clang too, and g++ refuses code that it takes.

It is pinned, as part of the package `ziglang`, so that simulated times do not depend on the machine. Only its bare
driver is used: `zig c++` would first spend minutes building a C++ library of its own. The host's compiler links.
"""

import platform
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import CompileFailed, Compiler, compiler


@dataclass(frozen=True)
class Clang(Compiler):
    host: Compiler
    """It links, and its standard library's headers are the ones in use."""

    @property
    def identity(self) -> tuple[str, ...]:
        """For the keys of what it builds."""
        return self.version, *self.host.command, self.host.version

    def run(self, arguments: Sequence[str | Path], cwd: Path) -> str:
        return super().run([*_system_headers(self), *arguments], cwd)

    def precompiled(self, text: str, flags: Sequence[str], digest: str) -> list[str]:
        """Arguments that stand for `text` at the top of a unit built with `flags`. `digest` covers what it includes."""

        def build(folder: Path) -> None:
            (folder / "headers.h").write_text(text)
            making = ["-Xclang", "-fno-pch-timestamp", "-Xclang", "-fmodules-embed-all-files", "-Xclang", "-emit-pch"]
            self.run(
                ["-x", "c++", *flags, *making, "-fpch-instantiate-templates", "-S", "headers.h", "-o", "pch"], folder
            )

        # The key vouches for it. Clang's own check goes by file dates, and by the folder in which it was built.
        folder = built("headers", key_of(*self.identity, *flags, text, digest), build)
        return ["-include-pch", str(folder / "pch"), "-Xclang", "-fno-validate-pch"]


def clang() -> Clang:
    return _pinned(compiler())


@cache
def _pinned(host: Compiler) -> Clang:
    try:
        package = metadata.distribution("ziglang")
    except metadata.PackageNotFoundError:
        raise WorkbenchError("The package ziglang, whose clang builds kernels, is missing. Install it again.") from None
    command = (str(package.locate_file("ziglang/zig")), "clang", f"--target={platform.machine()}-linux-gnu")
    return Clang(command, f"clang of ziglang {package.version}", host)


@cache
def _system_headers(pinned: Clang) -> list[str]:
    """The host compiler's search path, with clang's built-in headers in place of that compiler's own."""
    with tempfile.TemporaryDirectory() as scratch:
        # Compilers list the path among their errors, so this unit has one.
        Path(scratch, "fails.cpp").write_text("#error\n")
        try:
            printed = pinned.host.run(["-E", "-v", "fails.cpp"], Path(scratch))
        except CompileFailed as failure:
            printed = str(failure)
    listed = printed.partition("#include <...> search starts here:\n")[2].partition("End of search list.")[0]
    built_in = Path(pinned.command[0]).parent / "lib" / "include"
    folders = [Path(line.strip()) for line in listed.splitlines()]
    folders = [built_in if (folder / "stdarg.h").is_file() else folder for folder in folders]
    return ["-nostdinc", *(flag for folder in folders for flag in ("-isystem", str(folder)))]
