"""A running program, and the requests that its runtime sends (runtime/process.cpp is the other end)."""

import os
import signal
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from workbench.hosts.project.process import place_of

MOST_LOG_BYTES = 64 << 10
"""Of the start of what it prints, and of the end."""
_GRACE_S = 5


class Child:
    """Only the time that the program itself takes counts towards its deadline."""

    def __init__(self, executable: Path, name: str, arguments: Sequence[str], folder: Path, timeout_s: float) -> None:
        self._executable, self._left_s = executable, timeout_s
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [f"./{name}", *arguments],
                executable=executable,
                cwd=folder,
                env={**os.environ, "WORKBENCH_CHANNEL": str(theirs.fileno()), "PWD": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._head, self._tail = b"", b""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._process.kill()
        self._process.wait()
        self._channel.close()
        self._listener.join(_GRACE_S)

    @property
    def printed(self) -> str:
        """Whole once the program has ended."""
        gap = b"\n...\n" if len(self._tail) == MOST_LOG_BYTES else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def request(self) -> list[bytearray] | None:
        """The next request's name and parts, or None when the program has ended. Raises `TimeoutError`."""
        started = time.monotonic()
        try:
            self._channel.settimeout(max(self._left_s, 1e-3))
            if self._left_s <= 0:
                raise TimeoutError
            return [self._receive(self._number()) for _ in range(self._number())]
        except (EOFError, ConnectionError):
            return None
        finally:
            self._left_s -= time.monotonic() - started

    def answer(self, data: bytes) -> None:
        with suppress(ConnectionError):
            self._channel.settimeout(None)
            self._channel.sendall(struct.pack("Q", len(data)))
            self._channel.sendall(data)

    def exit_status(self) -> int:
        try:
            return self._process.wait(max(self._left_s, _GRACE_S))
        except subprocess.TimeoutExpired:
            raise TimeoutError from None

    def stop(self, files: Container[Path]) -> tuple[str, int]:
        """Ends the program, and says which line of these files it had reached."""
        self._process.send_signal(signal.SIGALRM)
        self._left_s = _GRACE_S
        with suppress(TimeoutError, MemoryError, OverflowError):  # The signal may cut a request in two.
            while request := self.request():
                if request[0] == b"signal":
                    return self.place(request[-1], files)
        return "", 0

    def place(self, frames: bytearray, files: Container[Path]) -> tuple[str, int]:
        """All but the first frame are return addresses, just past their calls."""
        addresses = [address - bool(depth) for depth, (address,) in enumerate(struct.iter_unpack("Q", frames))]
        return place_of(self._executable, addresses, files)

    def _number(self) -> int:
        return int.from_bytes(self._receive(8), "little")

    def _receive(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            if not (count := self._channel.recv_into(rest)):
                raise EOFError
            rest = rest[count:]
        return data

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            self._head = output.read(MOST_LOG_BYTES)
            while more := output.read(MOST_LOG_BYTES):
                self._tail = (self._tail + more)[-MOST_LOG_BYTES:]
