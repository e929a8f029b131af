"""Launching through torch_npu. Only a process that may hold the device imports this."""

import ctypes
import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from workbench.backends.npu.card import Card, physical_ub_bytes
from workbench.backends.npu.request import Call, Listed

# In this order: torch_npu adds torch.npu.
torch: Any = import_module("torch")
torch_npu: Any = import_module("torch_npu")


def describe(device: int) -> Card:
    properties = torch.npu.get_device_properties(device)
    cann_version = getattr(torch_npu.npu.utils, "get_cann_version", str)
    cubes, vectors, l2_bytes = (
        getattr(properties, name, 0) or 0 for name in ("cube_core_num", "vector_core_num", "L2_cache_size")
    )
    ub_bytes = physical_ub_bytes(Path(os.environ.get("ASCEND_HOME_PATH", "")), properties.name)
    return Card(properties.name, cann_version() or "", torch_npu.__version__, cubes, vectors, l2_bytes, ub_bytes)


class Launcher:
    """One call with its arguments in place. `addresses` are those of the plan's buffers on the device."""

    def __init__(self, call: Call, addresses: Sequence[int], device: Any) -> None:
        self._library, self._blocks = _load(call.library), call.blocks
        self._arguments = (ctypes.c_void_p * (len(call.arguments) + 1))()
        self._kept_alive: list[Any] = []
        if call.system_workspace_bytes:  # The kernel's stub clears it.
            self._kept_alive.append(torch.empty(call.system_workspace_bytes, dtype=torch.uint8, device=device))
            self._arguments[len(call.arguments)] = self._kept_alive[-1].data_ptr()
        for index, argument in enumerate(call.arguments):
            if isinstance(argument, bytes):
                self._kept_alive.append(ctypes.create_string_buffer(argument))
                self._arguments[index] = ctypes.addressof(self._kept_alive[-1])
            elif isinstance(argument, Listed):
                members = np.array([addresses[number] for number in argument.buffers], np.uint64)
                whole = np.frombuffer(bytearray(argument.header + members.tobytes()), np.uint8)
                self._kept_alive.append(torch.from_numpy(whole).to(device))
                self._arguments[index] = self._kept_alive[-1].data_ptr()
            elif argument is not None:
                self._arguments[index] = addresses[argument] + dict(call.offsets).get(index, 0)
        for one in call.in_arguments:
            holder: int = self._arguments[one.holder] or 0
            ctypes.c_uint64.from_address(holder + one.at).value = addresses[one.buffer] + one.offset
        for index in call.tilings_in_memory:
            struct = np.zeros(self._library.wb_npu_tiling(index, self._arguments, None), np.uint8)
            self._library.wb_npu_tiling(index, self._arguments, struct.ctypes.data)
            self._kept_alive.append(torch.from_numpy(struct).to(device))
            self._arguments[index] = self._kept_alive[-1].data_ptr()

    def __call__(self) -> None:
        # A direct launch would overtake what torch_npu still has queued on the host. Reading `npu_stream` drains that.
        self._library.wb_npu_launch(self._blocks, torch.npu.current_stream().npu_stream, self._arguments)


@cache
def _load(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.wb_npu_launch.argtypes = (ctypes.c_uint32, ctypes.c_void_p, ctypes.c_void_p)
    library.wb_npu_launch.restype = None
    library.wb_npu_tiling.argtypes = (ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    library.wb_npu_tiling.restype = ctypes.c_uint64
    return library
