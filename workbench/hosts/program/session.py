"""One run of a program, from its start to the `Run` that sums it up."""

import math
import os
import signal
import struct
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from workbench.backends.sim.bounds import with_multiply_adds
from workbench.chips import Chip
from workbench.hosts.program.device import LaunchFailed, Passed, ProgramDevice, RunPlan
from workbench.hosts.program.files import PrivateFiles, Use
from workbench.hosts.program.invocation import Invocation
from workbench.hosts.program.kernels import Kernels
from workbench.hosts.program.memory import BadAddress, is_on_device
from workbench.hosts.program.process import Child
from workbench.hosts.project.process import CAUSES, reason
from workbench.hosts.project.socs import platform_words
from workbench.launch import backends
from workbench.launch.findings import Waiver, finding, status_of, with_waivers
from workbench.launch.joining import joined
from workbench.launch.plan import MOST_BLOCKS, MOST_DYNAMIC_UB_BYTES, MOST_THREADS
from workbench.launch.run import Finding, Run
from workbench.toolchain.faults import check_exit

MOST_LAUNCHES = 1000
_HOST_FIX = "It is the program's host code, and not a kernel."


@dataclass(frozen=True)
class Surroundings:
    """Where a program's launches go, and what the space says of running them."""

    launcher: RunPlan
    backend: str
    chip: Chip
    l2: str
    timeout_s: float
    waive: Collection[Waiver] = ()

    @property
    def blank(self) -> Run:
        """A run in which nothing was launched."""
        return Run("ok", self.chip.name, self.backend, backends.get(self.backend).measured)


class _Stop(Exception):
    """The program is to be ended where it is. The arguments are a kind of finding, a message and a fix."""


class Session:
    def __init__(self, invocation: Invocation, kernels: Kernels, files: Collection[Path], around: Surroundings) -> None:
        self._invocation, self._kernels, self._sources, self._around = invocation, kernels, files, around
        self._device, self._launches = ProgramDevice(around.launcher), 0
        self.inputs: set[Path] = set()
        """The user's files that the program read."""

    def run(self, executable: Path, name: str, told: Chip) -> Run:
        """`told` is the chip as the program is to see it."""
        around, invocation = self._around, self._invocation
        self._platform = " ".join(map(str, platform_words(told, None, None))).encode()
        with tempfile.TemporaryDirectory(prefix="workbench-program-") as scratch:
            self._files = files = PrivateFiles(Path(scratch).resolve(), invocation.cwd)
            self.inputs = files.inputs
            with Child(executable, name, invocation.args, files.working_folder, around.timeout_s) as child:
                ending = self._follow(child)
            written, printed = files.written(), child.printed.replace(str(Path(scratch).resolve()), "")
        found = [
            finding("missing_file", f"the program looks for {one}, which is not there") for one in files.never_found()
        ]
        found += self._verdict(ending, printed) if isinstance(ending, int) else ending
        run = joined(self._device.runs) if self._device.runs else around.blank
        findings = (*run.findings, *with_waivers(found, around.waive))
        run = replace(run, status=status_of(findings), findings=findings, log=run.log + printed, files=written)
        if not isinstance(ending, int) or not self._launches:
            run = replace(run, bound=None, past_error=None)
            return replace(run, latency_us=None, lower_bound_us=None, breakdown=None, measurement=None)
        return replace(run, outputs=self._device.outputs, lower_bound_us=self._lower_bound_us(run))

    def _follow(self, child: Child) -> int | list[Finding]:
        """The exit status, or why there is none."""
        try:
            try:
                ending = self._serve(child)
            except TimeoutError:
                message = f"the program's host code does not finish in {self._around.timeout_s:g} s"
                ending = [_at(child.stop(self._sources), "timeout", message, _HOST_FIX)]
            except BadAddress as error:
                ending = [_at(child.stop(self._sources), "crash", str(error), "Check the pointer and the size.")]
            except _Stop as stop:
                return [_at(child.stop(self._sources), *stop.args)]
            self._device.finish()
        except LaunchFailed:
            return []
        return ending

    def _serve(self, child: Child) -> int | list[Finding]:
        while request := child.request():
            name, *parts = request
            if name == b"signal":
                number, address = map(_number, parts[:2])
                return [_at(child.place(parts[2], self._sources), "crash", _crash(number, address), _HOST_FIX)]
            child.answer(self._answer(name.decode(), parts) or b"")
        if (status := child.exit_status()) < 0:
            check_exit("the program", status, "")
            return [finding("crash", _crash(-status, 0), fix=_HOST_FIX)]
        return status

    def _answer(self, name: str, parts: list[bytearray]) -> bytes | None:
        device = self._device
        match name:
            case "chip":
                return self._platform
            case "file":
                use, folder, path = (os.fsdecode(bytes(part)) for part in parts)
                return bytes(self._files.reach(cast(Use, use), folder, path))
            case "allocate":
                return struct.pack("Q", device.memory.allocate(_number(parts[0])))
            case "free":
                return b"1" * device.memory.free(_number(parts[0]))
            case "read":
                return device.read(*map(_number, parts))
            case "clock":
                device.finish()
                return struct.pack("d", sum(run.latency_us or 0 for run in device.runs))
            case "write":
                device.write(_number(parts[0]), parts[1])
            case "fill":
                device.fill(*map(_number, parts))
            case "copy":
                device.copy(*map(_number, parts))
            case "launch":
                self._launch(*parts)
            case _:
                fix = "docs/programs.md says what a program can do."
                raise _Stop("unsupported_call", f"the program calls {parts[0].decode()}, which is not supported", fix)
        return None

    def _launch(self, place: bytearray, unit: bytearray, sizes: bytearray, *described: bytearray) -> None:
        self._launches += 1
        if self._launches > MOST_LAUNCHES:
            message = f"the program makes more than {MOST_LAUNCHES:,} launches, which is the limit"
            raise _Stop("infeasible", message, "If it repeats a launch in order to time it, make it launch once.")
        dynamic_ub_bytes, *dims = memoryview(sizes).cast("Q")
        grid, threads = dims[:3], dims[3:] or None
        if "threads" not in self._around.chip.architecture.features:
            if threads:
                message = f"a launch is that of a SIMT kernel, and {self._around.chip.name} has no threads"
                raise _Stop("infeasible", message, "Choose a 950 as the chip.")
            dynamic_ub_bytes = 0
        for what, count, least, most in (
            ("blocks", math.prod(grid), 1, MOST_BLOCKS),
            ("threads", math.prod(threads or ()), 1, MOST_THREADS),
            ("B of dynamic UB", dynamic_ub_bytes, 0, MOST_DYNAMIC_UB_BYTES),
        ):
            if not least <= count <= most:
                raise _Stop("infeasible", f"a launch asks for {count} {what}", f"Give <<<>>> from {least} to {most}.")
        triples = zip(described[::3], described[1::3], described[2::3], strict=True)
        passed = [Passed(kind.decode(), dtype.decode(), bytes(data)) for kind, dtype, data in triples]
        kernel = self._kernels.named(place.decode(), Path(os.fsdecode(bytes(unit))))
        self._device.launch(kernel, grid, passed, threads, dynamic_ub_bytes)

    def _verdict(self, status: int, printed: str) -> list[Finding]:
        last_words, fix = reason(printed), "Read what it printed, which is the run's log."
        if not self._launches:
            message = f"the program launches no kernel, and exits with status {status}{last_words}"
            return [finding("infeasible", message, fix="Check its arguments, its working folder and its macros.")]
        if status:
            return [finding("wrong_result", f"the program exits with status {status}{last_words}", fix=fix)]
        if (expected := self._invocation.expect) not in printed:
            return [finding("wrong_result", f"the program does not print {expected!r}{last_words}", fix=fix)]
        return []

    def _lower_bound_us(self, run: Run) -> float:
        """A kernel need not touch the whole of an allocation."""
        read_bytes, written_bytes = self._device.essential_bytes
        if moved := run.breakdown:
            read_bytes, written_bytes = min(read_bytes, moved.read_bytes), min(written_bytes, moved.written_bytes)
        chip = self._around.chip
        return with_multiply_adds(chip.lower_bound_us(read_bytes, written_bytes, self._around.l2), moved, chip)


def _number(part: bytearray) -> int:
    return int.from_bytes(part, "little")


def _at(place: tuple[str, int], kind: str, message: str, fix: str) -> Finding:
    return finding(kind, message, file=place[0], line=place[1], fix=fix)


def _crash(number: int, address: int) -> str:
    name = signal.Signals(number)
    cause = "it dereferences a device pointer, which only a kernel can" if is_on_device(address) else CAUSES.get(name)
    return f"the program crashes with {name.name}" + (f" ({cause})" if cause else "")
