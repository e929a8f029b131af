"""The process that holds one device: `python -m workbench.backends.npu.worker SOCKET DEVICE`.

It is not a daemonic child of multiprocessing, in which torch_npu's profiler would write nothing.
"""

import mmap
import os
import re
import signal
import sys
import threading
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

import numpy as np
from numpy.typing import NDArray

from workbench.backends.npu.request import Reply, StartProfiler, StopProfiler

# torch_npu, csrc/core/npu/NPUErrorCodes.h
_FAULTS = {
    "507035": ("crash", "a vector core raised an exception"),
    "507015": ("crash", "an AI core raised an exception"),
    "507034": ("timeout", "a vector core timed out"),
    "507014": ("timeout", "an AI core timed out"),
    "507046": ("timeout", "the stream timed out"),
}


def serve(connection: Connection, device: int) -> None:
    """Sends the `Card`, or why there is none. Then for each message: None as each launch ends, and a reply."""
    try:
        from workbench.backends.npu.measuring import Profiler, measure
        from workbench.backends.npu.runtime import describe, torch

        if device >= (count := torch.npu.device_count()):
            connection.send(f"torch_npu sees {count} devices, so there is no device {device}")
            return
        torch.npu.set_device(device)
        connection.send(describe(device))
    except Exception as error:
        connection.send(f"torch_npu cannot start: {type(error).__name__}: {error}")
        return
    profiler = Profiler(name := f"npu:{device}")
    while True:
        message = connection.recv()
        try:
            if isinstance(message, StartProfiler):
                reply = profiler.start(message)
            elif isinstance(message, StopProfiler):
                reply = profiler.stop()
            else:
                arena = _mapped(recv_handle(connection), message.arena_bytes)
                reply = measure(message, arena, name, profiler, lambda: connection.send(None))
        except RuntimeError as error:
            reply = Reply(problems=(_fault(str(error)),), has_faulted=True)
        except OSError as error:
            is_unlinked = "undefined symbol" in str(error)
            reply = Reply(problems=(("compile_error" if is_unlinked else "crash", str(error)),))
        connection.send(reply)


def _mapped(fd: int, size_bytes: int) -> NDArray[np.uint8]:
    try:
        return np.frombuffer(mmap.mmap(fd, size_bytes), np.uint8)
    finally:
        os.close(fd)


def _fault(message: str) -> tuple[str, str]:
    code = re.search(r"error code is:? (\d+)", message)
    if code is None or code[1] not in _FAULTS:
        return "crash", f"torch_npu raised: {message.strip()[:1000]}"
    kind, meaning = _FAULTS[code[1]]
    detail = re.search(r"errorStr:\s*([^\n]*)", message)
    return kind, f"{meaning} on the card (error {code[1]})" + (f": {detail[1][:500]}" if detail else "")


def _die_with_parent() -> None:
    """Standard input ends when the parent does, even while the device hangs."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_die_with_parent, daemon=True).start()
    serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
