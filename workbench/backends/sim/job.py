"""Describing a plan to the engine (engine/io/job.cpp reads it), and running the engine on it."""

import contextlib
import ctypes
import json
import os
import selectors
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Any

from workbench.backends.sim.engine_build import Engine
from workbench.backends.sim.parts import Part
from workbench.launch.arena import Arena, Contents, is_writable, size_of
from workbench.launch.arguments import InOut, Workspace
from workbench.launch.binding import Binding
from workbench.launch.findings import kinds_of
from workbench.launch.plan import Launch, Options, tensors_of
from workbench.launch.tensor_list import ADDRESS_BYTES, TensorList
from workbench.toolchain.faults import check_exit

MOST_TIMELINE_SPANS = 200_000
# A heap in huge pages, where glibc can (from 2.35): the cores' state is spread over megabytes, and is read all over.
_TUNABLES = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608:glibc.malloc.mmap_threshold=8388608"
_OTHER_QUOTIENT = 4  # WhatIf::kOtherQuotient
_GRACE_S = 5  # for the engine to report its own deadline


@dataclass(frozen=True)
class WhatIf:
    """A change to one line. The kinds are those of `WhatIf` in engine/machine/what_if.h."""

    kind: int
    file: str
    line: int
    flags: Sequence[tuple[str, str]] = ()
    """What replaces a barrier: for each flag, the pipe that sets it and the pipe that waits."""


class EngineDied(Exception):
    """The engine gave no report. The arguments are the kind of finding and its message."""


class Job:
    def __init__(
        self, launches: Sequence[Launch], bindings: Sequence[Binding], parts: Sequence[Sequence[Part]], options: Options
    ) -> None:
        self.options = options
        buffers: list[Contents] = list(tensors_of(launches))
        indices = {id(tensor): index for index, tensor in enumerate(buffers)}
        self.buffer_names: dict[int, str] = {}
        self.links: list[tuple[int, int, int, int]] = []
        """Addresses that the engine writes: into which buffer and where, and of which buffer and where."""
        self._launches = []
        for launch, binding, builds in zip(launches, bindings, parts, strict=True):
            arguments = []
            for argument, slot, value in zip(launch.args, binding.slots, binding.values, strict=True):
                if isinstance(argument, TensorList):
                    header = argument.header
                    value = header + bytes(ADDRESS_BYTES * len(argument.members))
                    for place, member in enumerate(argument.members):
                        self.links.append((len(buffers), len(header) + ADDRESS_BYTES * place, indices[id(member)], 0))
                        self.buffer_names.setdefault(indices[id(member)], f"{slot.name}[{place}]")
                if value is not None:
                    buffers.append(value)
                arguments.append(indices.get(id(argument), -1) if value is None else len(buffers) - 1)
                self.buffer_names.setdefault(arguments[-1], slot.name)
            for link in launch.links:
                holder = arguments[link.holder] if isinstance(link.holder, int) else indices[id(link.holder)]
                self.links.append((holder, link.at, indices[id(link.target)], link.offset))
            if len(builds) > 1 and (staging_bytes := launch.blocks * builds[-1].staging_bytes):
                buffers.append(Workspace(staging_bytes))
                arguments.append(len(buffers) - 1)
                self.buffer_names[arguments[-1]] = "system workspace"
            numbers = (launch.blocks, int(launch.kernel.auto_sync), len(arguments), *arguments)
            self._launches += [f"launch {' '.join(map(str, numbers))}"]
            self._launches += [f"part {one.kind} {one.cores} {_quoted(str(one.library))}" for one in builds]
            shape = (*launch.grid, *launch.threads) if launch.threads else (0,) * 6
            self._launches += [f"shape {' '.join(map(str, shape))} {launch.dynamic_ub_bytes}"]
            self._launches += [f"offset {position} {offset}" for position, offset in launch.offsets.items()]
        for holder, at, target, _ in self.links:
            self.buffer_names.setdefault(target, f"the pointer at byte {at} of {self.buffer_names[holder]}")
        self.arena = Arena(buffers, options.values)

    def run(self, engine: Engine, what_if: WhatIf | None = None) -> dict[str, Any]:
        """The engine's report, as engine/io/report.cpp writes it. The outputs are left in the arena."""
        text = os.fsencode(self._text(what_if))
        if self.options.debug:
            self.arena.fill()
            printed, stray = _in_this_process(engine, text), b""
        else:
            printed, stray = self._in_child(engine, text)
        report: dict[str, Any] = json.loads(os.fsdecode(printed))
        if not all(self.arena.is_filled) and any(kind == "computed_value" for kind, *_ in report["findings"]):
            # The value may only have come from a tensor that was left out.
            self.arena.is_filled = [True] * len(self.arena.buffers)
            return self.run(engine, what_if)
        report["log"] = (os.fsencode(report["log"]) + stray).decode(errors="replace")
        return report if what_if else self._with_divisions_judged(engine, report)

    def _with_divisions_judged(self, engine: Engine, report: dict[str, Any]) -> dict[str, Any]:
        """A division by zero is a crash if another result of it changes the run. What follows from it is left out."""

        def outcome(of: dict[str, Any]) -> object:
            is_cut_off = any(kind == "timeout" for kind, *_ in of["findings"])  # At no fixed place.
            return is_cut_off or (of["latency_ns"], of["findings"], self.arena.checksum())

        findings = report["findings"]
        places = [place for place, (kind, *_) in enumerate(findings) if kind == "division_by_zero"]
        first = outcome(report) if places else None
        for place in places:
            _, message, count, site, *rest = findings[place]
            if outcome(self.run(engine, WhatIf(_OTHER_QUOTIENT, *report["sites"][site][:2]))) != first:
                crash = ["crash", f"{message}, and uses the result", count, site, *rest]
                return {**report, "finished": False, "findings": [*findings[:place], crash]}
        return report

    def _text(self, what_if: WhatIf | None) -> str:
        options, arena = self.options, self.arena
        spans = MOST_TIMELINE_SPANS if options.explain and what_if is None else 0
        seed = options.schedule_seed and (options.schedule_seed - 1) % (2**32 - 1) + 1
        lines = [f"{name} {value!r}" for name, value in options.chip.parameters().items()]
        lines += [f"arch {options.chip.arch}", f"arena {arena.fd} {arena.size} {int(arena.has_values)}"]
        lines.append(f"options {int(options.l2 == 'warm')} {seed} {spans} {float(options.timeout_s)!r}")
        lines += [f"waive {kind}" for kind in kinds_of(options.waive)]
        for contents, offset, is_filled in zip(arena.buffers, arena.offsets, arena.is_filled, strict=True):
            is_poisoned = is_writable(contents) and not isinstance(contents, InOut)
            lines.append(f"buffer {offset} {size_of(contents)} {is_writable(contents):d} {is_poisoned:d} {is_filled:d}")
        lines += [f"link {' '.join(map(str, link))}" for link in dict.fromkeys(self.links)]
        if what_if:
            lines.append(f"what_if {what_if.kind} {what_if.line} {_quoted(what_if.file)}")
            lines += [f"what_if_flag {setter} {waiter}" for setter, waiter in what_if.flags]
        return "\n".join([*lines, *self._launches]) + "\n"

    def _in_child(self, engine: Engine, text: bytes) -> tuple[bytes, bytes]:
        timeout_s, pipe = self.options.timeout_s, subprocess.PIPE
        # A session of its own keeps Ctrl-C from looking like a crash. It still dies with this process.
        child = subprocess.Popen(
            [engine.runner],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            pass_fds=[self.arena.fd],
            start_new_session=True,
            env={"GLIBC_TUNABLES": _TUNABLES, **os.environ},
        )
        assert child.stdin and child.stdout and child.stderr
        printed = b""
        try:
            with child.stdout, child.stderr:
                # The engine loads and maps the arena while it fills.
                with contextlib.suppress(BrokenPipeError), child.stdin:
                    child.stdin.write(text + b"\0")
                    child.stdin.flush()
                    self.arena.fill()
                self.arena.prepare_outputs()
                printed, stray = _read_all(child.stdout, child.stderr, timeout_s=timeout_s + _GRACE_S)
                if not printed.endswith(b"}"):
                    child.wait(_GRACE_S)  # For its own exit status, which the kill below would hide.
        except (TimeoutError, subprocess.TimeoutExpired):
            raise EngineDied("timeout", f"the run exceeds its deadline of {timeout_s:g} s") from None
        finally:
            if not printed.endswith(b"}"):
                child.kill()
            threading.Thread(target=child.wait, daemon=True).start()
        if not printed.endswith(b"}"):
            message = stray.decode(errors="replace").strip()[-2000:]
            check_exit("the simulator", child.wait(), message)
            raise _death(message or f"the simulator ended with no report (status {child.wait()})")
        return printed, stray


def _read_all(*pipes: IO[bytes], timeout_s: float) -> list[bytes]:
    """Until each is closed. `Popen.communicate` would also wait for the process to be taken apart."""
    deadline, read = time.monotonic() + timeout_s, {pipe.fileno(): bytearray() for pipe in pipes}
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            if (left_s := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            for key, _ in selector.select(min(left_s, 3600)):
                if data := os.read(key.fd, 1 << 20):
                    read[key.fd] += data
                else:
                    selector.unregister(key.fd)
    return [bytes(data) for data in read.values()]


def _in_this_process(engine: Engine, text: bytes) -> bytes:
    simulate = ctypes.CDLL(str(engine.library), ctypes.RTLD_GLOBAL).wb_simulate
    simulate.restype = ctypes.c_char_p
    printed: bytes = simulate(text)
    if not printed.startswith(b"{"):
        raise _death(printed.decode(errors="replace"))
    return printed


def _death(message: str) -> EngineDied:
    _, is_unlinked, symbol = message.partition("undefined symbol: ")
    if is_unlinked:
        return EngineDied("compile_error", f"{symbol} is declared and used, but never defined")
    return EngineDied("crash", message or "the simulator ended without a report")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
