"""`sparse_addmm` as a kernel of PyTorch's own operator."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from workbench.errors import WorkbenchError
from workbench.ops.sparse import sparse_addmm


@cache
def register_sparse_addmm() -> None:
    """Make `torch.sparse.addmm` run the bundled kernel for CSR matrices on an NPU, for the rest of the process."""
    if not find_spec("torch"):
        raise WorkbenchError("register_sparse_addmm needs PyTorch, which is not installed.")
    # torch_npu is PyTorch's PrivateUse1 backend.
    _libraries.append(library_for("SparseCsrPrivateUse1"))


def library_for(dispatch_key: str) -> Any:
    """The registration lasts as long as the library object does."""
    import torch

    def kernel(input: Any, mat1: Any, mat2: Any, *, beta: complex = 1, alpha: complex = 1) -> Any:
        # Autograd has already recorded the call. The torch formula would only come back here.
        with torch.no_grad():
            return sparse_addmm(input, mat1, mat2, beta=beta, alpha=alpha, impl="kernel")

    libraries: Any = torch.library
    library = libraries.Library("aten", "IMPL")
    library.impl("_sparse_addmm", kernel, dispatch_key)
    return library


_libraries: list[Any] = []
