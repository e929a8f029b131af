"""What the cube's simulation lacks is refused by its name, at its line."""

import pytest

import workbench as wb


def first_finding(*lines):
    run = wb.Kernel.from_source("\n".join(['#include "kernel_operator.h"', *lines])).run()
    assert run.status == "compile_error"
    return run.findings[0]


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("Hccl<HCCL_SERVER_TYPE_AICPU> link;", "Hccl"),
        ("GetHcclContext<0>();", "GetHcclContext"),
        ("Gemm(a, a, a, 16, 16, 16, {});", "Gemm"),
        ("Conv2D(a, a, a, {}, {});", "Conv2D"),
    ],
)
def test_a_call_is_named(call, name):
    found = first_finding("using namespace AscendC;", "__global__ __cube__ void k() { LocalTensor<half> a;", call, "}")
    assert (found.kind, found.line, found.message.split()[0]) == ("unsupported_call", 4, name)


@pytest.mark.parametrize("header", ["lib/hccl/hccl.h", "adv_api/hccl/hccl.h", "hccl/hccl.h"])
def test_the_header_of_hccl_is_named(header):
    found = first_finding(f'#include "{header}"', "__global__ __aicore__ void k() {}")
    assert (found.kind, found.line, found.message.split()[0]) == ("unsupported_call", 2, header)
