"""Stands in for torch_npu. The file named by STAND_IN_CARD says what the card is, and how it misbehaves."""

import contextlib
import types

import torch

from torch_npu import profiler
from torch_npu.card import card

__all__ = ["npu", "profiler"]
__version__ = "2.9.0"


class Stream:
    @property
    def npu_stream(self):
        card.drain()
        return card.stream


class Event:
    def __init__(self, enable_timing=False):
        self._is_timed, self._time_us = enable_timing, None

    def record(self):
        card.enqueue(None, lambda: setattr(self, "_time_us", card.now_us))

    def elapsed_time(self, end):
        if not self._is_timed or None in (self._time_us, end._time_us):
            raise RuntimeError("Both events must be recorded, with timing, before calculating elapsed time.")
        return (end._time_us - self._time_us) / 1e3


def get_device_properties(device):
    properties = types.SimpleNamespace(name=card.script["soc"], total_memory=64 << 30)
    if card.script["cann"] >= "8.3":
        properties.vector_core_num, properties.L2_cache_size = card.chip.vector_cores, card.chip.l2_bytes
        properties.cube_core_num = card.chip.vector_cores // 2
    return properties


npu = types.SimpleNamespace(
    Event=Event,
    current_stream=Stream,
    device=lambda number: contextlib.nullcontext(),
    device_count=lambda: card.script["devices"],
    get_device_properties=get_device_properties,
    set_device=card.open,
    synchronize=card.synchronize,
    utils=types.SimpleNamespace(get_cann_version=lambda module="CANN": card.script["cann"]),
)
torch.npu, torch._card = npu, card
