"""A user's script. It runs in a process of its own, where `torch` is the stand-in and its task queue is on."""

import sys

import numpy as np
import scipy.sparse
import torch
import torch_npu  # noqa: F401

import workbench as wb

rng = np.random.default_rng(0)
x, y = rng.standard_normal((2, 4, 8, 4, 32), np.float32)
src, index = rng.standard_normal((50, 8), np.float32), np.arange(50, dtype=np.int64) // 7
sparse = scipy.sparse.random_array((50, 50), density=0.2, format="csr", dtype=np.float32, rng=rng)


def npu(array):
    return torch.from_numpy(array).to("npu:0")


CALLS = {
    "add": lambda place: wb.ops.add(place(x)[:, ::2], place(y)[:, ::2]),
    "graph_softmax": lambda place: wb.ops.graph_softmax(place(src), place(index)),
    "fused_bias_softmax": lambda place: wb.ops.fused_bias_softmax(place(x.copy()), None, place(y)),
    "sparse_addmm": lambda place: wb.ops.sparse_addmm(place(src), sparse, place(src), beta=2),
    "softmax": lambda place: wb.ops.softmax(place(x)),
    "colonywise_scale": lambda place: wb.ops.colonywise_scale(place(x), [1, 2, 3, 4], 2),
}
for name in sys.argv[1:]:
    result = CALLS[name](npu)
    assert str(result.device) == "npu:0"
    np.testing.assert_allclose(result.cpu().numpy(), CALLS[name](np.asarray), rtol=1e-5, atol=1e-6)
