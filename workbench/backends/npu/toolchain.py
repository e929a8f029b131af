"""Finding bisheng, choosing its flags, and building a launcher with it."""

import logging
import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from workbench.backends.npu.card import Card
from workbench.backends.npu.launcher import HEADER, Dialect, launcher_for
from workbench.backends.npu.places import at_origins
from workbench.backends.npu.settings import DEFAULT_FLAGS, Settings
from workbench.backends.sim.parts import settled_type
from workbench.build.library import require_proofs
from workbench.build.unit import LAUNCHER
from workbench.chips import Chip
from workbench.errors import BackendError
from workbench.launch.binding import Binding
from workbench.launch.program import Program
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import CompileFailed, Compiler
from workbench.toolchain.copies import copy_sources, identity

commands = logging.getLogger("workbench.npu.commands")

_INCLUDES = ("include", "include/experiment/msprof", "include/experiment/runtime")
_INCLUDES_OF_PACKAGE = ("pkg_inc", "pkg_inc/runtime", "pkg_inc/profiling")
_LIBRARIES = ("runtime", "ascendcl", "m", "tiling_api", "platform", "c_sec", "dl")
_CCE_INCLUDES = ("", "/tikcfw", "/tikcfw/impl", "/tikcfw/interface")
_CCE_OPTIONS = (
    "stack-size=0x8000",
    "function-stack-size=0x8000",
    "record-overflow=true",
    "addr-transform",
    "dcci-insert-for-scalar=false",
)


def cann_home(settings: Settings) -> Path:
    if not settings.cann_home or not Path(settings.cann_home).is_dir():
        problem = f"is {settings.cann_home}, which is not a folder" if settings.cann_home else "is not set"
        raise BackendError(f"ASCEND_HOME_PATH {problem}. Install the CANN toolkit, and source its set_env.sh.")
    return Path(settings.cann_home).absolute()


def find_bisheng(settings: Settings) -> Compiler:
    folders = ("bin", "compiler/ccec_compiler/bin") if settings.cann_home else ()
    places = ["bisheng", *(f"{settings.cann_home}/{folder}/bisheng" for folder in folders)]
    program = next(filter(None, map(shutil.which, [settings.compiler] if settings.compiler else places)), None)
    if program is None and settings.compiler:
        raise BackendError(f"WORKBENCH_BISHENG is {settings.compiler!r}, which is not a program.")
    if program is None:
        raise BackendError("bisheng is not on the path, nor under ASCEND_HOME_PATH. It comes with the CANN toolkit.")
    printed = subprocess.run([program, "--version"], capture_output=True, text=True, errors="replace", check=False)
    if printed.returncode:
        raise BackendError(f"{program} --version fails: {printed.stderr.strip()[-500:]}")
    return Compiler((str(Path(program).absolute()),), " ".join(printed.stdout.splitlines()[:2]))


def find_torch_npu() -> str:
    """Its place. Importing it is left to the device's worker."""
    if (spec := find_spec("torch_npu")) is None:
        raise BackendError(
            "The npu backend needs torch_npu, which is not installed. Install the release that goes with your CANN, "
            "or the newest with `pip install 'ascend-workbench[npu]'`."
        )
    return str(Path(spec.origin or "").parent)


@dataclass
class Toolchain:
    bisheng: Compiler
    settings: Settings
    card: Card
    # The middle of <<<blocks, nullptr, stream>>> becomes a size after CANN 9.1. The one that last built comes first.
    _middles: tuple[str, ...] = field(default=("nullptr", "0"), init=False)

    @cached_property
    def chip(self) -> Chip:
        return self.card.chip

    @property
    def dialect(self) -> Dialect:
        """`-xasc` came with CANN 8.3. A language among the user's flags decides."""
        bisheng = self.chip.architecture.bisheng
        if "-xasc" in self.settings.flags or bisheng.cce_arch is None:
            return "asc"
        release = re.match(r"(\d+)\.(\d+)", self.card.cann)
        is_old = release is not None and (int(release[1]), int(release[2])) < (8, 3)
        return "cce" if "-xcce" in self.settings.flags or is_old or bisheng.task_type is None else "asc"

    def flags(self, auto_sync: bool = True, is_pure_simt: bool = False) -> list[str]:
        """The lines that tile-ai/tilelang-ascend builds with, before and after CANN 8.3."""
        home, arch, cce_arch = cann_home(self.settings), self.chip.arch, self.chip.architecture.bisheng.cce_arch
        if self.dialect == "asc":
            ours = [f"--npu-arch=dav-{arch}", "-xasc", *([] if auto_sync else ["--cce-auto-sync=off"])]
            ours += ["--enable-simt"] * is_pure_simt
        else:
            ours = [f"--cce-aicore-arch={cce_arch}", "-xcce", *(["--cce-auto-sync"] * auto_sync)]
            ours += [word for option in _CCE_OPTIONS for word in ("-mllvm", f"-cce-aicore-{option}")]
            ours += ["-DL2_CACHE_HINT", *(f"-I{home}/compiler/tikcpp{folder}" for folder in _CCE_INCLUDES), "-lstdc++"]
        ours += ["-O2", "-std=c++17", *(f"-I{home}/{folder}" for folder in (*_INCLUDES, *_INCLUDES_OF_PACKAGE))]
        ours += [f"-L{home}/lib64", "-Wno-macro-redefined", "-Wno-ignored-attributes"]
        ours += [*(f"-l{library}" for library in _LIBRARIES), "-fPIC", "--shared"]
        return [word for flag in self.settings.flags for word in (ours if flag == DEFAULT_FLAGS else [flag])]

    def build(self, binding: Binding, kernel: Program) -> Path:
        """Raises `CompileFailed`. Each build has a path of its own, since dlopen goes by the path."""
        with suppress(CompileFailed):  # with calls that the simulator lacks, the type is the compiler's 1:2
            binding = replace(binding, kernel_type=settled_type(binding, kernel.tiling_key, self.chip))
        tree, unit = launcher_for(binding, kernel.tiling_key, self.chip, self.dialect)
        flags, header = self.flags(kernel.auto_sync, bool(binding.threads)), HEADER.read_bytes()
        versions = (*self.bisheng.command, self.bisheng.version, self.card.cann)
        key = key_of(*versions, *flags, header, unit, *identity(tree))

        def compile_with(middle: str, folder: Path) -> None:
            sources = copy_sources(tree.without_line_marks(), unit, folder)
            arguments = [*flags, f"-DWB_LAUNCH_MIDDLE={middle}", *sources, "-o", "kernel.so"]
            command = shlex.join([*self.bisheng.command, *arguments])
            commands.info(command)
            (folder / "command.txt").write_text(command + "\n", errors="surrogateescape")
            try:
                self.bisheng.run(arguments, folder)
            except CompileFailed as failure:
                raise CompileFailed(at_origins(str(failure), tree, folder)) from None

        def build(folder: Path) -> None:
            require_proofs(binding, kernel.tiling_key, self.chip)
            (folder / HEADER.name).write_bytes(header)
            first, second = self._middles
            try:
                compile_with(first, folder)
            except CompileFailed as failure:
                if LAUNCHER not in str(failure):
                    raise
                try:
                    compile_with(second, folder)
                except CompileFailed:
                    raise failure from None
                self._middles = (second, first)

        return built("npu", key, build) / "kernel.so"
