"""Measuring several plans on one device, in one profiler session, since even a small one takes seconds to parse."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from numpy.typing import NDArray

from workbench.backends.npu.attribution import marked_rows, with_samples
from workbench.backends.npu.device import PROFILER_S, Device
from workbench.backends.npu.request import Call, Reply, Request, StartProfiler, StopProfiler, calls_of, regions_of
from workbench.errors import MachineFault
from workbench.launch.arena import Arena
from workbench.launch.binding import Binding
from workbench.launch.plan import Launch, tensors_of
from workbench.toolchain.cache import cache_folder


@dataclass(frozen=True)
class Built:
    """A plan that is ready to launch."""

    launches: Sequence[Launch]
    bindings: Sequence[Binding]
    libraries: Sequence[Path]

    @property
    def calls(self) -> tuple[Call, ...]:
        return calls_of(self.launches, self.bindings, self.libraries)


@dataclass(frozen=True)
class Order:
    plan: Built
    repeats: int
    flush_bytes: int
    timeout_s: float


@dataclass(frozen=True)
class Answer:
    reply: Reply
    outputs: tuple[NDArray[Any], ...] = ()
    log: str = ""


@dataclass
class Faulted(Exception):
    """The worker was lost during this order, and with it the times of those before."""

    index: int
    outcome: Answer | MachineFault


def measure(device: Device, orders: Sequence[Order], marker: Call | None) -> list[Answer]:
    """With the profiler if there is a marker, and otherwise with events. Whatever it raises, the device is closed."""
    try:
        # Another notebook's launches would share the card's bandwidth with ours.
        with FileLock(cache_folder("npu") / f"device-{device.number}.lock"):
            if marker is None:
                return [_ask(device, *numbered, "events")[1] for numbered in enumerate(orders)]
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                return _profiled(device, orders, marker, Path(folder))
    except BaseException:
        device.close()
        raise


def _profiled(device: Device, orders: Sequence[Order], marker: Call, folder: Path) -> list[Answer]:
    has_started, log = _control(device, StartProfiler(folder, marker))
    if not has_started:
        return [Answer(Reply(has_no_profile=True), log=log)] * len(orders)
    asked = [_ask(device, *numbered, "profiler") for numbered in enumerate(orders)]
    has_stopped, log = _control(device, StopProfiler())
    runs = sum(answer.reply.is_marked for _, answer in asked)
    rows = iter(marked_rows(folder, marker.name, runs) if has_stopped else ())
    answers = []
    for request, answer in asked:
        reply = with_samples(answer.reply, request, next(rows, None)) if answer.reply.is_marked else answer.reply
        answers.append(replace(answer, reply=reply, log=log if reply.has_no_profile else answer.log))
    return answers


def _control(device: Device, message: StartProfiler | StopProfiler) -> tuple[bool, str]:
    """Whether it worked, and what was printed. No kernel is running, so none is to blame."""
    try:
        reply = device.ask(message, PROFILER_S)
    except MachineFault as fault:
        reply = Reply(problems=(("crash", str(fault)),), has_faulted=True)
    log = "\n".join([device.take_log(), *(words for _, words in reply.problems)])
    if reply.has_faulted:
        device.close()
    return not reply.problems, log


def _ask(device: Device, index: int, order: Order, timer: str) -> tuple[Request, Answer]:
    plan = order.plan
    arena = Arena(tensors_of(plan.launches))
    arena.fill()
    regions = regions_of(plan.launches, plan.bindings, arena.offsets)
    request = Request(plan.calls, regions, arena.size, timer, order.repeats, order.flush_bytes)
    try:
        reply = device.ask(request, order.timeout_s, arena.fd)
    except MachineFault as fault:
        raise Faulted(index, fault) from None
    if reply.has_faulted:
        raise Faulted(index, Answer(reply, log=device.take_log()))
    return request, Answer(reply, arena.outputs(), device.take_log())
