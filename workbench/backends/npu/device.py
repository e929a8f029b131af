"""The parent's side of a device's worker: starting it, holding it to a deadline, and ending it."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import weakref
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from typing import Any

from workbench.backends.npu.card import Card
from workbench.backends.npu.request import Reply, Request, StartProfiler, StopProfiler
from workbench.backends.npu.toolchain import commands
from workbench.errors import BackendError
from workbench.toolchain.faults import check_exit

START_S = 300
PROFILER_S = 300
"""For parsing, which can take much longer than the launches did."""
_MOST_LOG_BYTES = 1 << 16


class Device:
    def __init__(self, number: int) -> None:
        self.number = number
        self._connection, theirs = Pipe()
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno()), str(number)]
        commands.info(f"TASK_QUEUE_ENABLE=0 {shlex.join(command)}")
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                # With its task queue on, torch_npu issues work from another thread, which a direct launch can overtake.
                env={**os.environ, "TASK_QUEUE_ENABLE": "0", "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,
            )
        self.close = weakref.finalize(self, _end, self._process, self._process.stdin, self._connection, self._output)
        try:
            hello = self._receive(START_S)
        except (TimeoutError, EOFError, ConnectionError):
            hello = f"torch_npu does not start. It printed: {self.take_log()[-2000:]}"
        if not isinstance(hello, Card):
            self.close()
            raise BackendError(f"Cannot use NPU {number}: {hello}")
        self.card = hello

    def ask(self, message: Request | StartProfiler | StopProfiler, timeout_s: float, arena_fd: int = -1) -> Reply:
        """`timeout_s` is for each launch. Raises `MachineFault` if the worker is killed from outside."""
        try:
            self._connection.send(message)
            if isinstance(message, Request):
                send_handle(self._connection, arena_fd, self._process.pid)
            reply: Reply | None = None
            while reply is None:
                reply = self._receive(timeout_s)
        except TimeoutError:
            problem = ("timeout", f"the card exceeds the run's deadline of {timeout_s:g} s")
        except (EOFError, ConnectionError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            check_exit("the device's worker", self._process.returncode or 0, "")
            problem = ("crash", f"the device's worker died with exit code {self._process.returncode}")
        except BaseException:
            self.close()  # After Ctrl-C, its next answer would be to this request.
            raise
        else:
            return reply
        return Reply(problems=(problem,), has_faulted=True)

    def take_log(self) -> str:
        """What the worker has printed since the last call."""
        self._output.seek(0)
        printed = self._output.read(_MOST_LOG_BYTES)
        self._output.truncate(0)
        return printed.decode(errors="replace")

    def _receive(self, timeout_s: float) -> Any:
        if not self._connection.poll(timeout_s):
            raise TimeoutError
        return self._connection.recv()


def _end(process: "subprocess.Popen[bytes]", *files: Any) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    # A process that is stuck in the driver cannot be reaped.
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(10)
    for file in files:
        file.close()
