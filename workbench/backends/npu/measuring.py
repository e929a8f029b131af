"""Running one request on the device: once for its outputs, and then many times for its latency."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.backends.npu.request import Region, Reply, Request
from workbench.backends.npu.runtime import Launcher, torch, torch_npu
from workbench.errors import WorkbenchError
from workbench.profiler.reading import read_profile

WARM_UPS = 5
WARM_UP_S = 0.02  # an idle card runs below its rated clock
_MOST_WARM_UPS = 1000


def measure(request: Request, arena: NDArray[np.uint8], device: str, on_checked: Callable[[], None]) -> Reply:
    """The outputs of the first launch, which found them poisoned, are left in `arena`."""
    memory = torch.from_numpy(arena).to(device)
    addresses = [memory.data_ptr() + region.start for region in request.regions]
    launchers = [Launcher(call, addresses, device) for call in request.calls]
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

    launch()
    torch.npu.synchronize()
    after = memory.cpu().numpy()
    problems = tuple(_stray_writes(request.regions, arena, after))
    arena[:] = after
    on_checked()

    started = time.monotonic()
    for count in range(_MOST_WARM_UPS):
        if count >= WARM_UPS and time.monotonic() - started > WARM_UP_S:
            break
        prepare()
        launch()
        torch.npu.synchronize()
    if request.timer == "events":
        return Reply(tuple(_with_events(prepare, launch) for _ in range(request.repeats)), problems)

    try:
        durations_us = _with_profiler(prepare, launch, request)
    except Exception as error:
        # A fault of the device's shows again here. Anything else was the profiler's own.
        torch.npu.synchronize()
        if "error code is" in str(error):
            raise
        print(f"The profiler raised {type(error).__name__}: {error}", flush=True)
        durations_us = None
    if durations_us is None:
        return Reply(problems=problems, has_no_profile=True)
    if len(durations_us) != (expected := request.repeats * len(launchers)):
        # The runtime only logs a launch that it refuses.
        missing = f"the profiler saw {len(durations_us)} of {expected} launches, so the runtime may have refused them"
        return Reply(problems=(*problems, ("crash", missing)))
    return Reply(tuple(np.reshape(durations_us, (request.repeats, -1)).sum(axis=1).tolist()), problems)


@lru_cache(maxsize=1)
def _flush_buffer(size_bytes: int, device: str) -> Any:
    """It is read and not written, so that the kernel does not pay for writing dirty lines back."""
    return torch.zeros(size_bytes // 4, dtype=torch.float32, device=device)


def _with_events(prepare: Callable[[], None], launch: Callable[[], None]) -> float:
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    prepare()
    start.record()
    launch()
    end.record()
    torch.npu.synchronize()
    return float(start.elapsed_time(end)) * 1e3


def _with_profiler(prepare: Callable[[], None], launch: Callable[[], None], request: Request) -> list[float] | None:
    """The duration of each launch in order. None if the profiler wrote nothing, which it logs and does not raise."""
    profiler = torch_npu.profiler
    config = profiler._ExperimentalConfig(
        profiler_level=profiler.ProfilerLevel.Level1,
        aic_metrics=profiler.AiCMetrics.PipeUtilization,
        l2_cache=False,
        data_simplification=False,
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with profiler.profile(
            activities=[profiler.ProfilerActivity.NPU],
            on_trace_ready=profiler.tensorboard_trace_handler(folder),
            experimental_config=config,
        ):
            for _ in range(request.repeats):
                prepare()
                launch()
                torch.npu.synchronize()
        try:
            rows = read_profile(next(Path(folder).rglob("kernel_details.csv")))
        except (StopIteration, WorkbenchError):
            return None
    # A name may be mangled or suffixed. Those of torch's own kernels, which restore and flush, start with aclnn.
    ours = [
        row for row in rows if any(call.name in row.name for call in request.calls) and not row.name.startswith("aclnn")
    ]
    return [row.duration_us or 0.0 for row in sorted(ours, key=lambda row: row.start_us)]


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
