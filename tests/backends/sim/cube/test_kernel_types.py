"""How an entry's kernel type is found, and what each core of a block is told."""

import numpy as np
import pytest

import workbench as wb
from workbench.launch.binding import bind

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
%s
__global__ %s void k(GM_ADDR y) {
    %s
    GlobalTensor<int64_t> gm;
    gm.SetGlobalBuffer((__gm__ int64_t*)y + 8 * (GetBlockIdx() + (g_coreType == AIC ? 4 : 0)));
    const int64_t told[] = {GetBlockNum(), block_idx, GetSubBlockIdx(), GetSubBlockNum()};
    for (int i = 0; i < 4; ++i) gm.SetValue(i, told[i]);
}
"""
PRODUCT = "LocalTensor<half> a(TPosition::A2, 0, 256); if ASCEND_IS_AIC { LoadData(a, a, LoadData2DParams()); }"


def run(qualifier="__aicore__", body="", before="", *, blocks=2, chip="910B3", **options):
    kernel = wb.Kernel.from_source(SOURCE % (before, qualifier, body), **options)
    return kernel.run(wb.InOut(np.full((6, 8), -1)), blocks=blocks, chip=chip)


def kinds(result):
    assert result.status == "ok", result.findings
    return [sum(core.kind == kind for core in result.breakdown.cores) // 2 for kind in ("cube", "vector")]


def bound_cores(kernel):
    found = bind(wb.Launch(kernel, wb.Out(8, np.int64)), wb.chip()).kernel_type
    return found.cube_cores, found.vector_cores


def test_each_core_knows_its_place():
    told = run("__mix__(1, 2)").outputs[0][:, :4].tolist()
    assert told == [[2, 0, 0, 2], [2, 0, 1, 2], [2, 1, 0, 2], [2, 1, 1, 2], [2, 0, 0, 1], [2, 1, 0, 1]]


@pytest.mark.parametrize(
    ("qualifier", "body", "expected"),
    [
        ("__mix__(1, 1)", "", [1, 1]),
        ("__aicore__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);", [1, 0]),
        ("__aicore__", PRODUCT, [1, 2]),
        ("__aicore__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE);" + PRODUCT, [1, 2]),
    ],
)
def test_the_type_gives_the_cores_of_a_block(qualifier, body, expected):
    assert kinds(run(qualifier, body)) == expected


@pytest.mark.parametrize(
    ("name", "qualifier", "expected"),
    [
        ("AIV_ONLY", "__vector__", (0, 1)),
        ("AIC_ONLY", "__cube__", (1, 0)),
        ("MIX_AIV_1_0", "__mix__(0, 1)", (0, 1)),
        ("MIX_AIC_1_0", "__mix__(1, 0)", (1, 0)),
        ("MIX_AIC_1_1", "__mix__(1, 1)", (1, 1)),
        ("MIX_AIC_1_2", "__mix__(1, 2)", (1, 2)),
    ],
)
def test_every_type_has_two_spellings(name, qualifier, expected):
    for words in [(qualifier, ""), ("__aicore__", f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{name});")]:
        assert bound_cores(wb.Kernel.from_source(SOURCE % ("", *words))) == expected


def test_a_tiling_key_can_have_a_type_of_its_own():
    body = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); KERNEL_TASK_TYPE(kOther, KERNEL_TYPE_MIX_AIC_1_0);"
    assert kinds(run(body=body, before="constexpr int kOther = 7;", tiling_key=7)) == [1, 0]
    assert kinds(run(body=body, before="constexpr int kOther = 7;", tiling_key=1)) == [0, 1]


SELECTION = """
ASCENDC_TPL_ARGS_DECL(K, ASCENDC_TPL_UINT_DECL(MODE, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_LIST, 10, 20, 30),
    ASCENDC_TPL_KERNEL_TYPE_DECL(TYPE, ASCENDC_TPL_AIV_ONLY, ASCENDC_TPL_MIX_AIC_1_2));
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIC_ONLY),
                         ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 10)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_1),
                         ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 20)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(TYPE, ASCENDC_TPL_AIV_ONLY, ASCENDC_TPL_MIX_AIC_1_2),
                         ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 30)));
template <int MODE, int TYPE>"""


@pytest.mark.parametrize(("key", "expected"), [(0, (1, 0)), (1, (1, 1)), (2, (0, 1)), (2 | 7 << 4, (1, 2))])
def test_a_template_key_selects_the_type(key, expected):
    assert bound_cores(wb.Kernel.from_source(SOURCE % (SELECTION, "__aicore__", ""), tiling_key=key)) == expected


def test_cube_code_that_is_never_reached_leaves_a_vector_kernel():
    before = "template <bool kUses> __aicore__ void Maybe() { if constexpr (kUses) { " + PRODUCT + " } }"
    assert kinds(run(body="Maybe<false>();", before=before)) == [0, 1]


def test_a_cube_call_in_a_vector_kernel_is_a_fault():
    result = run("__vector__", "LocalTensor<half> a(TPosition::A2, 0, 256); Fill(a, {1, 1, 0, half(0)});")
    assert [(item.kind, item.line) for item in result.findings] == [("wrong_core", 6)]


def test_other_chips_refuse_cube_cores_by_name():
    result = run("__cube__", chip="310P")
    assert (result.status, result.findings[0].kind) == ("compile_error", "unsupported_call")


def test_a_mix_that_no_chip_has_is_misuse():
    with pytest.raises(wb.WorkbenchError, match=r"__mix__\(2, 1\), which must be"):
        run("__mix__(2, 1)")
