"""Arrays of 8- and 4-bit floats, given from Python."""

import ml_dtypes
import numpy as np
import pytest

import workbench as wb
from workbench.hosts.tensors import Generated, dtype_named

SOURCE = """
#include "ascendc/host_api/tiling/template_argument.h"
static_assert(std::is_same_v<TypeFromId<ORIG_DTYPE_X>::type, DTYPE_X>);
__global__ void widen(const DTYPE_X* x, float2* y) {
    y[threadIdx.x] = __e4m3x22float2({x[2 * threadIdx.x], x[2 * threadIdx.x + 1]});
}"""


@pytest.mark.slow
def test_an_array_sets_the_macros_of_its_type():
    x = np.arange(256, dtype=np.uint8).view(ml_dtypes.float8_e4m3fn)
    run = wb.Kernel.from_source(SOURCE).run(x, wb.Out(256, np.float32), threads=128, chip="950PR")
    assert run.status == "ok", run.findings
    np.testing.assert_array_equal(run.outputs[0], x.astype(np.float32))


@pytest.mark.parametrize("name", ["fp8_e4m3fn_t", "DT_FLOAT8_E5M2", "float8_e8m0"])
def test_a_workload_names_the_type(name):
    array = Generated(dtype_named(name), (64,)).make(np.random.default_rng(0), 8)
    assert array.itemsize == 1
    assert np.isfinite(array).all()


def test_a_type_that_numpy_does_not_pack_is_refused():
    with pytest.raises(wb.WorkbenchError, match="packs two into one"):
        wb.InOut(np.zeros(4, ml_dtypes.float4_e2m1fn))
