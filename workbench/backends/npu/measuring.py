"""Running requests on the device: once for its outputs, and then many times for its latency."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.backends.npu.request import Region, Reply, Request, StartProfiler
from workbench.backends.npu.runtime import Launcher, torch, torch_npu

WARM_UPS = 5
WARM_UP_S = 0.02  # an idle card runs below its rated clock
_MOST_WARM_UPS = 1000


class Profiler:
    """One session at a time. What goes wrong with the profiler itself is a problem in the reply, and no fault."""

    def __init__(self, device: str) -> None:
        self._device = device
        self.mark: Callable[[], None]
        self._session: Any = None

    def start(self, message: StartProfiler) -> Reply:
        self.mark = Launcher(message.marker, [], self._device)
        return _of_profiler(lambda: self._enter(str(message.folder)))

    def stop(self) -> Reply:
        return _of_profiler(lambda: self._session.__exit__(None, None, None))

    def _enter(self, folder: str) -> None:
        profiler = torch_npu.profiler
        config = profiler._ExperimentalConfig(
            profiler_level=profiler.ProfilerLevel.Level1,
            aic_metrics=profiler.AiCMetrics.PipeUtilization,
            l2_cache=False,
            data_simplification=False,
        )
        self._session = profiler.profile(
            activities=[profiler.ProfilerActivity.NPU],
            on_trace_ready=profiler.tensorboard_trace_handler(folder),
            experimental_config=config,
        )
        self._session.__enter__()


def _of_profiler(action: Callable[[], object]) -> Reply:
    try:
        action()
    except Exception as error:
        torch.npu.synchronize()  # A fault of the device's shows again here.
        return Reply(problems=(("crash", f"The profiler raised {type(error).__name__}: {error}"),))
    return Reply()


def measure(
    request: Request, arena: NDArray[np.uint8], device: str, profiler: Profiler, on_launched: Callable[[], None]
) -> Reply:
    """The outputs of the first launch, which found them poisoned, are left in `arena`.

    Each launch is waited for, so a fault or a hang shows during the request that caused it.
    """
    memory = torch.from_numpy(arena).to(device)
    addresses = [memory.data_ptr() + region.start for region in request.regions]
    launchers = [Launcher(call, addresses, device) for call in request.calls]
    for one in {one for call in request.calls for one in call.in_buffers}:
        start, address = (
            request.regions[one.holder].start + one.at,
            np.array([addresses[one.buffer] + one.offset], np.uint64),
        )
        memory[start : start + address.nbytes].copy_(torch.from_numpy(address.view(np.uint8)).to(device))
    in_place = [memory[region.start : region.end] for region in request.regions if region.is_restored]
    originals = [part.clone() for part in in_place]

    def prepare() -> None:
        for part, original in zip(in_place, originals, strict=True):
            part.copy_(original)
        if request.flush_bytes:
            _flush_buffer(request.flush_bytes, device).sum()

    def launch() -> None:
        for launcher in launchers:
            launcher()

    def repeat() -> None:
        prepare()
        launch()
        torch.npu.synchronize()
        on_launched()

    launch()
    torch.npu.synchronize()
    on_launched()
    after = memory.cpu().numpy()
    problems = tuple(_stray_writes(request.regions, arena, after))
    arena[:] = after
    on_launched()

    started = time.monotonic()
    for count in range(_MOST_WARM_UPS):
        if count >= WARM_UPS and time.monotonic() - started > WARM_UP_S:
            break
        repeat()
    if request.timer == "events":
        return Reply(tuple(_with_events(prepare, launch, on_launched) for _ in range(request.repeats)), problems)

    profiler.mark()
    for _ in range(request.repeats):
        repeat()
    profiler.mark()
    torch.npu.synchronize()
    return Reply(problems=problems, is_marked=True)


@lru_cache(maxsize=1)
def _flush_buffer(size_bytes: int, device: str) -> Any:
    """It is read and not written, so that the kernel does not pay for writing dirty lines back."""
    return torch.zeros(size_bytes // 4, dtype=torch.float32, device=device)


def _with_events(prepare: Callable[[], None], launch: Callable[[], None], on_launched: Callable[[], None]) -> float:
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    prepare()
    start.record()
    launch()
    end.record()
    torch.npu.synchronize()
    on_launched()
    return float(start.elapsed_time(end)) * 1e3


def _stray_writes(
    regions: Sequence[Region], before: NDArray[np.uint8], after: NDArray[np.uint8]
) -> Iterator[tuple[str, str]]:
    def changes(start: int, end: int) -> int:
        return int(np.count_nonzero(before[start:end] != after[start:end]))

    # The guard between two buffers is shared out at its middle.
    middles = [(first.end + second.start) // 2 for first, second in pairwise(regions)]
    for region, low, high in zip(regions, [0, *middles], [*middles, before.size], strict=False):
        for side, count in (("before", changes(low, region.start)), ("after", changes(region.end, high))):
            if count:
                yield "gm_write_out_of_bounds", f"the card changed {count} guard bytes {side} `{region.name}`"
        if region.is_input and (count := changes(region.start, region.end)):
            yield "input_write", f"the card changed {count} bytes of `{region.name}`, which is an input"
