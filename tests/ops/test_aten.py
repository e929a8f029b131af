import numpy as np
import pytest

import workbench as wb
from workbench.ops import aten

pytestmark = [pytest.mark.needs_torch, pytest.mark.filterwarnings("ignore:.*[Ss]parse")]


def test_it_registers_for_csr_on_an_npu_once():
    import torch

    wb.ops.register_sparse_addmm()
    wb.ops.register_sparse_addmm()
    assert torch._C._dispatch_has_kernel_for_dispatch_key("aten::_sparse_addmm", "SparseCsrPrivateUse1")


def test_torch_calls_the_registered_kernel_and_still_differentiates(monkeypatch):
    """The same registration under the CPU's key, where the simulator runs the kernel."""
    import torch

    calls = []
    monkeypatch.setattr(aten, "sparse_addmm", lambda *a, **k: calls.append(k) or wb.ops.sparse_addmm(*a, **k))
    dense, addend = torch.eye(6).roll(1, 0) * 3, torch.ones(6, 8)
    b = torch.arange(48.0).reshape(6, 8).requires_grad_()
    library = aten.library_for("SparseCsrCPU")
    try:
        result = torch.sparse.addmm(addend, dense.to_sparse_csr(), b, beta=2, alpha=0.5)
    finally:
        library._destroy()
    assert calls == [{"beta": 2, "alpha": 0.5, "impl": "kernel"}]
    np.testing.assert_allclose(result.detach(), 2 * addend + 0.5 * dense @ b.detach())
    result.sum().backward()
    np.testing.assert_allclose(b.grad, 1.5)
