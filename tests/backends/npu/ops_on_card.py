"""A user's script. It runs in a process of its own, where `torch` is the stand-in and its task queue is on."""

import sys

import numpy as np
import torch
import torch_npu  # noqa: F401

import workbench as wb

rng = np.random.default_rng(0)
x, y = rng.standard_normal((2, 4, 8, 4, 32), np.float32)
src, index = rng.standard_normal((50, 8), np.float32), np.arange(50, dtype=np.int64) // 7


def npu(array):
    return torch.from_numpy(array).to("npu:0")


CALLS = {
    "add": lambda place: wb.ops.add(place(x)[:, ::2], place(y)[:, ::2]),
    "attention_core": lambda place: wb.ops.attention_core(place(x), place(y), place(y), impl="kernel"),
    "graph_softmax": lambda place: wb.ops.graph_softmax(place(src), place(index)),
}
for name in sys.argv[1:]:
    result = CALLS[name](npu)
    assert str(result.device) == "npu:0"
    np.testing.assert_allclose(result.cpu().numpy(), CALLS[name](np.asarray), rtol=1e-5, atol=1e-5)
