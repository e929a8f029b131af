"""The devices of this machine, each proven on a known-good kernel before it is trusted."""

import queue
import time
from collections import deque
from collections.abc import Sequence

import numpy as np

from workbench.backends.npu import probes
from workbench.backends.npu.device import Device
from workbench.backends.npu.request import Call
from workbench.backends.npu.session import Answer, Built, Faulted, Order, measure
from workbench.backends.npu.settings import Settings
from workbench.backends.npu.toolchain import Toolchain, cann_home, find_bisheng, find_torch_npu
from workbench.errors import BackendError, MachineFault
from workbench.launch.batch import Turn, start_step, together
from workbench.launch.binding import bind
from workbench.launch.plan import Launch, tensors_of
from workbench.toolchain.compiler import CompileFailed

Turns = Sequence[Turn[Order, Answer]]


class Bench:
    """Threads may share it. Each device runs one plan at a time, while other threads build theirs."""

    def __init__(self, settings: Settings, builds_afresh: bool = False) -> None:
        find_torch_npu()
        cann_home(settings)
        bisheng = find_bisheng(settings)
        self.settings = settings
        self.probe_defines = {"WB_BUILD": time.time_ns()} if builds_afresh else None
        """A define that no earlier build had makes bisheng really run."""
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
        """The tasks of a `Batcher` share a profiler session. Events cost nothing to begin."""
        turn: Turn[Order, Answer] = Turn(self._order(plan, l2, timeout_s), 0)
        if self.timer == "profiler":
            return together(self._share_out, turn.item, sum(tensor.nbytes for tensor in tensors_of(plan.launches)))
        self._on_a_device([turn])
        return turn.result.result()

    def try_probe(self, probe: probes.Probe, timeout_s: float) -> float:
        """Its time. Raises unless its output is right."""
        return _checked_us(probe, self.run(self._built(probe.launch), "cold", timeout_s), "the card")

    def close(self) -> None:
        for device in self._devices.values():
            device.close()

    def _share_out(self, turns: Turns) -> None:
        devices = min(len(self._devices), len(turns))
        if devices == 1:
            self._on_a_device(turns)
        else:
            for first in range(devices):
                start_step(self._on_a_device, turns[first::devices])

    def _on_a_device(self, turns: Turns) -> None:
        number = self._idle.get()
        try:
            sessions = deque([(turns, False)])
            while sessions:
                sessions += self._settle(number, *sessions.popleft())
        finally:
            self._idle.put(number)

    def _settle(self, number: int, turns: Turns, is_repeat: bool) -> list[tuple[Turns, bool]]:
        """Opens one session. Returns the sessions that the turns which it leaves unsettled need."""
        if not self._devices[number].close.alive:
            self._devices[number] = self._replacement(number)
        try:
            answers = self._measure(self._devices[number], [turn.item for turn in turns])
        except Faulted as fault:
            if isinstance(fault.outcome, MachineFault):
                turns[fault.index].result.set_exception(fault.outcome)
            else:
                turns[fault.index].result.set_result(fault.outcome)
            # Those that have not run go first, so that a second fault does not waste the same launches again.
            others = [*turns[fault.index + 1 :], *turns[: fault.index]]
            return [(others, is_repeat)] if others else []

        # A large session may drop rows. A run is blamed for missing ones only when it was alone.
        untimed = []
        for turn, answer in zip(turns, answers, strict=True):
            reply = answer.reply
            if reply.has_no_profile or (reply.is_marked and not reply.samples_us and len(turns) > 1):
                untimed.append(turn)
            else:
                turn.result.set_result(answer)
        if untimed and not is_repeat:
            return [(untimed, True)]
        if untimed and len(turns) == 1:
            raise _no_profile(answers[0])
        return [([turn], True) for turn in untimed]

    def _replacement(self, number: int) -> Device:
        try:
            device = Device(number)
            self._prove(device, may_fall_back=False)
        except MachineFault:
            raise
        except BackendError as error:
            raise BackendError(f"NPU {number} has not recovered from a fault, and may need a reset. {error}") from None
        return device

    def _prove(self, device: Device, may_fall_back: bool) -> None:
        probe = probes.one_block(self.probe_defines)
        order = self._order(self._built(probe.launch), "cold", probes.TIMEOUT_S)
        try:
            [answer] = self._measure(device, [order])
            if may_fall_back and not answer.reply.samples_us and device.close.alive:
                self.timer = "events"
                [answer] = self._measure(device, [order])
        except Faulted as fault:
            if isinstance(fault.outcome, MachineFault):
                raise fault.outcome from None
            answer = fault.outcome
        try:
            self.probe_us = _checked_us(probe, answer, f"NPU {device.number}")
        except BackendError:
            device.close()
            raise

    def _measure(self, device: Device, orders: Sequence[Order]) -> list[Answer]:
        return measure(device, orders, self._marker if self.timer == "profiler" else None)

    @property
    def _marker(self) -> Call:
        """Asked for each time, since the cache may have dropped it."""
        return self._built(probes.marker()).calls[0]

    def _order(self, plan: Built, l2: str, timeout_s: float) -> Order:
        return Order(plan, self.settings.repeats, 2 * self.toolchain.chip.l2_bytes if l2 == "cold" else 0, timeout_s)

    def _built(self, launch: Launch) -> Built:
        binding = bind(launch, self.toolchain.chip)
        try:
            return Built([launch], [binding], [self.toolchain.build(binding, launch.kernel)])
        except CompileFailed as failure:
            advice = "WORKBENCH_BISHENG_FLAGS replaces its flags, and `workbench doctor` prints them"
            if not self.card.cann:
                advice += ". torch_npu cannot tell CANN's version: before 8.3, set them to '{default} -xcce'"
            raise BackendError(
                f"bisheng cannot build a correct test kernel. {advice}.\n{str(failure)[:2000]}"
            ) from None


def _checked_us(probe: probes.Probe, answer: Answer, place: str) -> float:
    if answer.reply.has_no_profile:
        raise _no_profile(answer)
    if answer.reply.problems or not np.array_equal(answer.outputs[0], probe.expected):
        problem = answer.reply.problems[0][1] if answer.reply.problems else "its output is wrong"
        raise BackendError(f"A correct test kernel fails on {place}: {problem}.")
    return float(np.median(answer.reply.samples_us))


def _no_profile(answer: Answer) -> BackendError:
    return BackendError(
        "The profiler wrote no usable kernel_details.csv. See that msprof is on the path, or set "
        f"WORKBENCH_NPU_TIMER=events and start a new study. It printed: {answer.log.strip()[-1000:]}"
    )
