"""Launching a plan on the caller's own tensors and stream, with no worker, pre-check or timing."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from workbench.backends.npu.request import calls_of
from workbench.backends.npu.runtime import Launcher, describe, torch
from workbench.backends.npu.settings import Settings
from workbench.backends.npu.toolchain import Toolchain, find_bisheng
from workbench.errors import BackendError
from workbench.launch.binding import bind
from workbench.launch.plan import Launch
from workbench.toolchain.compiler import CompileFailed


@cache
def toolchain_for(device_index: int) -> Toolchain:
    settings = Settings.from_environment()
    return Toolchain(find_bisheng(settings), settings, describe(device_index))


def enqueue(launches: Sequence[Launch], tensors: Sequence[Any], device: Any) -> None:
    """`tensors` are contiguous, and stand for those of `tensors_of`. Like a torch call, it returns without waiting."""
    toolchain = toolchain_for(device.index)
    bindings = [bind(launch, toolchain.chip) for launch in launches]
    try:
        libraries = [toolchain.build(binding, one.kernel) for one, binding in zip(launches, bindings, strict=True)]
    except CompileFailed as failure:
        raise BackendError(f"bisheng cannot build the kernel. Run `workbench doctor`.\n{str(failure)[:2000]}") from None
    with torch.npu.device(device.index):
        for call in calls_of(launches, bindings, libraries):
            Launcher(call, [tensor.data_ptr() for tensor in tensors], device)()
