"""The bundled operators as plain functions. Each runs its Ascend C kernel with the tuned config for the shape.

NumPy arrays and CPU tensors run on the simulator, and NPU tensors on their card. Every function also takes:

- `chip`: the chip to simulate. The default is the one that the operator was tuned on.
- `impl`: "kernel", "torch" for the plain torch formula, or "auto": the kernel, except that torch tensors which it
  cannot take get the formula.
- `config`: an exported JSON config to use in place of the bundled one.
"""

from workbench.ops.aten import register_sparse_addmm
from workbench.ops.attention import attention_core, fused_bias_softmax, graph_softmax
from workbench.ops.dense import add, colonywise_scale, relu, sigmoid, softmax, tanh
from workbench.ops.operands import Csr, Dense, OperandError
from workbench.ops.products import matmul
from workbench.ops.sparse import Spmm, sparse_addmm

__all__ = [
    "Csr",
    "Dense",
    "OperandError",
    "Spmm",
    "add",
    "attention_core",
    "colonywise_scale",
    "fused_bias_softmax",
    "graph_softmax",
    "matmul",
    "register_sparse_addmm",
    "relu",
    "sigmoid",
    "softmax",
    "sparse_addmm",
    "tanh",
]
