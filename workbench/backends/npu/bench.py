"""The devices of this machine, each proven on a known-good kernel before it is trusted."""

import queue
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from workbench.backends.npu.device import Device
from workbench.backends.npu.request import Reply, Request, calls_of, regions_of
from workbench.backends.npu.settings import Settings
from workbench.backends.npu.toolchain import Toolchain, cann_home, find_bisheng, find_torch_npu
from workbench.errors import BackendError
from workbench.launch.arena import Arena
from workbench.launch.arguments import Out
from workbench.launch.binding import Binding, bind
from workbench.launch.plan import Launch, tensors_of
from workbench.launch.program import Program
from workbench.toolchain.cache import cache_folder
from workbench.toolchain.compiler import CompileFailed

PROBE = Path(__file__).with_name("probe.cpp")
PROBE_TIMEOUT_S = 120


@dataclass(frozen=True)
class Built:
    """A plan that is ready to launch."""

    launches: Sequence[Launch]
    bindings: Sequence[Binding]
    libraries: Sequence[Path]


@dataclass(frozen=True)
class Answer:
    reply: Reply
    outputs: tuple[NDArray[Any], ...]
    log: str


class Bench:
    """Threads may share it. Each device runs one plan at a time, while other threads build theirs."""

    def __init__(self, settings: Settings, builds_afresh: bool = False) -> None:
        find_torch_npu()
        cann_home(settings)
        bisheng = find_bisheng(settings)
        self.settings = settings
        # A define that no earlier build had makes bisheng really run.
        self._probe = Program(PROBE, defines={"WB_BUILD": time.time_ns()} if builds_afresh else None)
        self._devices = {number: Device(number) for number in settings.devices}
        self.card, *others = (device.card for device in self._devices.values())
        if any(other != self.card for other in others):
            raise BackendError("The devices in WORKBENCH_NPU_DEVICES differ, so their times cannot be compared.")
        self.toolchain = Toolchain(bisheng, settings, self.card)
        self.timer = settings.timer or "profiler"
        """Settled by the first proof, and never changed after it."""
        self.probe_us = 0.0
        self._idle: queue.Queue[int] = queue.Queue()
        try:
            for number, device in self._devices.items():
                self._prove(device, may_fall_back=not settings.timer and number == settings.devices[0])
                self._idle.put(number)
        except BaseException:
            self.close()  # A notebook keeps the traceback, and with it the workers.
            raise

    def run(self, plan: Built, l2: str, timeout_s: float) -> Answer:
        number = self._idle.get()
        try:
            if not self._devices[number].close.alive:
                self._devices[number] = self._replacement(number)
            device = self._devices[number]
            answer = self._ask(device, plan, l2, timeout_s)
            if answer.reply.has_no_profile:
                answer = self._ask(device, plan, l2, timeout_s)
            if answer.reply.has_no_profile:
                raise _no_profile(answer)
            if answer.reply.has_faulted:
                device.close()
            return answer
        finally:
            self._idle.put(number)

    def close(self) -> None:
        for device in self._devices.values():
            device.close()

    def _replacement(self, number: int) -> Device:
        try:
            device = Device(number)
            self._prove(device, may_fall_back=False)
        except BackendError as error:
            raise BackendError(f"NPU {number} has not recovered from a fault, and may need a reset. {error}") from None
        return device

    def _prove(self, device: Device, may_fall_back: bool) -> None:
        x = np.arange(64, dtype=np.float32)
        launch = Launch(self._probe, x, Out(x.shape, x.dtype))
        binding = bind(launch)
        try:
            plan = Built([launch], [binding], [self.toolchain.build(binding, launch.kernel)])
        except CompileFailed as failure:
            advice = "WORKBENCH_BISHENG_FLAGS replaces its flags, and `workbench doctor` prints them"
            if not self.card.cann:
                advice += ". torch_npu cannot tell CANN's version: before 8.3, set them to '{default} -xcce'"
            raise BackendError(f"bisheng cannot build a known-good kernel. {advice}.\n{str(failure)[:2000]}") from None
        answer = self._ask(device, plan, "cold", PROBE_TIMEOUT_S)
        if may_fall_back and not answer.reply.samples_us and not answer.reply.has_faulted:
            self.timer = "events"
            answer = self._ask(device, plan, "cold", PROBE_TIMEOUT_S)
        if answer.reply.has_no_profile:
            raise _no_profile(answer)
        if answer.reply.problems or not np.array_equal(answer.outputs[0], x + 1):
            device.close()
            problem = answer.reply.problems[0][1] if answer.reply.problems else "its output is wrong"
            raise BackendError(f"A known-good kernel fails on NPU {device.number}: {problem}.")
        self.probe_us = float(np.median(answer.reply.samples_us))

    def _ask(self, device: Device, plan: Built, l2: str, timeout_s: float) -> Answer:
        arena = Arena(tensors_of(plan.launches))
        arena.fill()
        request = Request(
            calls_of(plan.launches, plan.bindings, plan.libraries),
            regions_of(plan.launches, plan.bindings, arena.offsets),
            arena.size,
            self.timer,
            self.settings.repeats,
            flush_bytes=2 * self.toolchain.chip.l2_bytes if l2 == "cold" else 0,
        )
        # Another notebook's launches would share the card's bandwidth with ours.
        with FileLock(cache_folder("npu") / f"device-{device.number}.lock"):
            reply = device.ask(request, arena.fd, timeout_s)
        return Answer(reply, () if reply.has_faulted else arena.outputs(), device.take_log())


def _no_profile(answer: Answer) -> BackendError:
    return BackendError(
        "The profiler wrote no kernel_details.csv. See that msprof is on the path, or set WORKBENCH_NPU_TIMER=events "
        f"and start a new study. It printed: {answer.log.strip()[-1000:]}"
    )
