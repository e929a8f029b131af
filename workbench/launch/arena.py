"""The shared memory through which tensors reach the process that runs a kernel."""

import contextlib
import ctypes
import mmap
import os
import threading
import weakref
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.launch.arguments import InOut, Out
from workbench.launch.plan import Tensor

GUARD_BYTES = 4096  # Machine::kGuardBytes
POISON = 0xFF  # NaN in every float format
INTEGER_POISON = 0xCD  # -1 is too likely a right answer
# A thread keeps an arena up to this size, since fresh pages cost more than simulating a small kernel does.
_MOST_KEPT_BYTES = 512 << 20
_LEAST_SHARED_BYTES = 4 << 20
# Without values, a larger tensor is put in place only once the kernel turns out to read it.
_MOST_EAGER_BYTES = 1 << 20
_kept = threading.local()
_HUGE_PAGE_BYTES = 2 << 20
_MAP_FIXED, _MADV_COLLAPSE = 0x10, 25  # Linux's numbers, which `mmap` has no names for
_mmap = ctypes.CDLL(None, use_errno=True).mmap
_mmap.argtypes, _mmap.restype = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long], ctypes.c_void_p

Contents = Tensor | bytes


class _Memory:
    def __init__(self, size: int) -> None:
        self.fd = os.memfd_create("workbench")
        weakref.finalize(self, os.close, self.fd)
        os.ftruncate(self.fd, size + _HUGE_PAGE_BYTES)
        self.pid = os.getpid()
        # Huge pages need an aligned address, and `mmap` cannot ask for one. So the file is mapped again inside this.
        self._pages = mmap.mmap(self.fd, size + _HUGE_PAGE_BYTES)
        room = np.frombuffer(self._pages, np.uint8)
        self._start = -room.ctypes.data % _HUGE_PAGE_BYTES
        self.bytes = room[self._start :][:size]
        address, access = self.bytes.ctypes.data, mmap.PROT_READ | mmap.PROT_WRITE
        if _mmap(address, size, access, mmap.MAP_SHARED | _MAP_FIXED, self.fd, 0) != address:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        self._huge_bytes = 0

    def use_huge_pages(self, size: int) -> None:
        """Where Linux gives them (from 6.1), the engine maps them at once, and a gather rarely misses the TLB."""
        done, end = self._huge_bytes, size - size % _HUGE_PAGE_BYTES
        if end > done:
            self._huge_bytes = end
            self.bytes[done:end:_HUGE_PAGE_BYTES].max()  # A read gives each the small page that it must start from.
            with contextlib.suppress(OSError):
                self._pages.madvise(_MADV_COLLAPSE, self._start + done, end - done)

    def free(self, offset: int, size: int) -> None:
        self._pages.madvise(mmap.MADV_REMOVE, self._start + offset, size)


def _memory_for(size: int) -> _Memory:
    if size > _MOST_KEPT_BYTES:
        return _Memory(size)
    memory: _Memory | None = getattr(_kept, "memory", None)
    if memory is None or memory.pid != os.getpid():
        memory = _kept.memory = _Memory(_MOST_KEPT_BYTES)
    return memory


def size_of(contents: Contents) -> int:
    return len(contents) if isinstance(contents, bytes) else contents.nbytes


def is_writable(contents: Contents) -> bool:
    return not isinstance(contents, bytes | np.ndarray)


class Arena:
    """Each buffer starts on a page, with guard bytes on both sides."""

    def __init__(self, buffers: Sequence[Contents], has_values: bool = True) -> None:
        self.buffers, self.has_values = buffers, has_values
        self.is_filled = [has_values or isinstance(one, bytes) or one.nbytes <= _MOST_EAGER_BYTES for one in buffers]
        """Whether `fill` writes each buffer. The others take no memory."""
        self.offsets: list[int] = []
        self.size = _whole_pages(GUARD_BYTES)
        for contents in buffers:
            self.offsets.append(self.size)
            self.size += _whole_pages(size_of(contents) + GUARD_BYTES)
        self._memory = _memory_for(self.size)
        if has_values:
            self._memory.use_huge_pages(self.size)
        self.fd = self._memory.fd
        self._copies: list[NDArray[Any]] = []

    def fill(self) -> None:
        memory, end = self._memory.bytes, 0
        for contents, offset, is_filled in zip(self.buffers, self.offsets, self.is_filled, strict=True):
            memory[end:offset] = POISON
            end = offset + size_of(contents)
            if not is_filled:
                continue
            if isinstance(contents, bytes):
                memory[offset:end] = np.frombuffer(contents, np.uint8)
            elif isinstance(contents, np.ndarray | InOut):
                _assign(self._view(contents, offset), contents.array if isinstance(contents, InOut) else contents)
            else:
                is_integer = isinstance(contents, Out) and contents.dtype.kind in "iu"
                _assign(memory[offset:end], np.array(INTEGER_POISON if is_integer else POISON, np.uint8))
        memory[end : self.size] = POISON

    def prepare_outputs(self) -> None:
        """Allocates the copies that `outputs` returns. Fresh pages are slow, so call it while the engine runs."""
        if self.has_values and not self._copies:
            self._copies = [np.empty(out.shape, out.dtype) for out in self.buffers if isinstance(out, Out)]
            for copy in self._copies if self.size <= _MOST_KEPT_BYTES else ():
                copy.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE] = 0

    def outputs(self) -> tuple[NDArray[Any], ...]:
        """Copies, since the memory is used again."""
        if not self.has_values:
            return ()
        self.prepare_outputs()
        placed = [(out, offset) for out, offset in zip(self.buffers, self.offsets, strict=True) if isinstance(out, Out)]
        for copy, (out, offset) in zip(self._copies, placed, strict=True):
            _assign(copy, self._view(out, offset))
        return tuple(self._copies)

    def checksum(self) -> int:
        """Of all that a kernel may have written."""
        total = 0
        for contents, offset in zip(self.buffers, self.offsets, strict=True):
            if self.has_values and is_writable(contents):
                total = zlib.crc32(self._memory.bytes[offset : offset + size_of(contents)].data, total)
        return total

    def drop_inputs(self) -> None:
        """Frees a large arena's inputs and workspaces, to make room for the copies of its outputs."""
        for contents, offset in zip(self.buffers, self.offsets, strict=True):
            if self.size > _MOST_KEPT_BYTES and not isinstance(contents, Out) and size_of(contents):
                self._memory.free(offset, size_of(contents))

    def _view(self, contents: NDArray[Any] | Out, offset: int) -> NDArray[Any]:
        return self._memory.bytes[offset : offset + contents.nbytes].view(contents.dtype).reshape(contents.shape)


def _assign(target: NDArray[Any], source: NDArray[Any]) -> None:
    """One core cannot fill the memory bus, so a large copy is shared with a second thread."""
    if target.nbytes < _LEAST_SHARED_BYTES or target.ndim == 0:
        target[...] = source
        return
    half, source = len(target) // 2, np.broadcast_to(source, target.shape)
    other = threading.Thread(target=np.copyto, args=(target[half:], source[half:]))
    other.start()
    try:
        target[:half] = source[:half]
    finally:
        other.join()


def _whole_pages(size: int) -> int:
    return -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
