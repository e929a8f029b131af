"""Stands in for the little of PyTorch that drives a card. There is no `torch.npu` until torch_npu is imported."""

from dataclasses import dataclass

import numpy as np

__version__ = "2.9.0"
uint8, int32, int64, float16, float32 = map(np.dtype, ("uint8", "int32", "int64", "float16", "float32"))
bfloat16, strided = "bfloat16", "strided"
_card = None


@dataclass(frozen=True)
class device:
    type: str
    index: int | None = None

    def __str__(self):
        return self.type if self.index is None else f"{self.type}:{self.index}"


class Tensor:
    """Work on a device goes through torch_npu's queue, so its memory changes only when that drains."""

    layout = strided
    requires_grad = is_sparse_csr = False

    def __init__(self, array, where="cpu"):
        kind, _, index = str(where).partition(":")
        self._array, self.device = array, device(kind, int(index or 0) if kind == "npu" else None)
        self.shape, self.ndim, self.dtype = array.shape, array.ndim, array.dtype

    def to(self, where):
        if str(where) == "cpu":
            return self.cpu()
        return self if str(where) == str(self.device) else self._copy_on(where)

    def _copy_on(self, where):
        return empty(self.shape, dtype=self.dtype, device=where).copy_(self)

    def cpu(self):
        if self.device.type == "npu":
            _card.synchronize()
            _card.log(download=self._array.nbytes)
        return Tensor(self._array.copy())

    def numpy(self):
        if self.device.type != "cpu":
            raise TypeError("can't convert npu device type tensor to numpy. Use Tensor.cpu() first.")
        return self._array

    def clone(self):
        return self._copy_on(self.device)

    def copy_(self, source):
        values = source._array.copy() if source.device.type == "cpu" else source._array
        _card.enqueue("aclnnInplaceCopy_TensorMoveAiCore_TensorMove", lambda: np.copyto(self._array, values))
        return self

    def sum(self):
        _card.enqueue("aclnnReduceSum_ReduceSumOpAiCore_ReduceSum", lambda: None, read_bytes=self._array.nbytes)

    def data_ptr(self):
        return self._array.ctypes.data

    def detach(self):
        return self

    resolve_conj = resolve_neg = detach

    def is_floating_point(self):
        return self.dtype.kind == "f"

    def contiguous(self):
        return self if self._array.flags.c_contiguous else self.clone()

    def stride(self):
        return tuple(step // self.dtype.itemsize for step in self._array.strides)

    def swapaxes(self, first, second):
        return Tensor(self._array.swapaxes(first, second), self.device)

    def expand(self, shape):
        return Tensor(np.broadcast_to(self._array, shape), self.device)

    def reshape(self, *shape):
        return Tensor(self.contiguous()._array.reshape(*shape), self.device)

    def __matmul__(self, other):
        _card.synchronize()
        _card.log(by_torch="matmul")
        return Tensor(self._array @ other._array).to(self.device)

    def __setitem__(self, index, source):
        self[index].copy_(source)

    def __getitem__(self, index):
        return Tensor(self._array[index], self.device)


def is_grad_enabled():
    return True


def from_numpy(array):
    return Tensor(array)


def zeros(shape, *, dtype, device):
    if _card is None:
        raise RuntimeError(f"Expected one of cpu, cuda, ... at start of device string: {device}")
    return Tensor(_card.allocate(shape, dtype), device)


empty = zeros
