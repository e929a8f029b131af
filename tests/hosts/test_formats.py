"""Tensors in a format such as NHWC, and of the 4-bit types."""

import ml_dtypes
import numpy as np
import pytest
import tomli_w

import workbench as wb
from tests.hosts.projects import write
from workbench.hosts.project import Project, TensorSpec
from workbench.hosts.tensors import parse_tensor
from workbench.launch.four_bits import in_out_of, packed

NUMBERS = {"NCHW": 0, "NHWC": 1, "ND": 2, "FRACTAL_NZ": 29, "NCDHW": 30}
HOST = """#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
using namespace ge;
namespace optiling {
BEGIN_TILING_DATA_DEF(NegateTiling)
TILING_DATA_FIELD_DEF(int32_t, count);
TILING_DATA_FIELD_DEF(int32_t, xFormat);
TILING_DATA_FIELD_DEF(int32_t, maskFormat);
TILING_DATA_FIELD_DEF(int32_t, yFormat);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Negate, NegateTiling)
graphStatus Tile(gert::TilingContext* context) {
    NegateTiling data;
    data.set_count(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
    NegateTiling copy = data;  // It sets the bytes of `data`.
    copy.set_xFormat(context->GetInputDesc(0)->GetStorageFormat());
    data.set_yFormat(context->GetOutputDesc(0)->GetStorageFormat());
    if (auto* mask = context->GetOptionalInputDesc(1)) data.set_maskFormat(mask->GetStorageFormat());
    data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    return context->SetBlockDim(1);
}
}
struct Negate : ops::OpDef {
    explicit Negate(const char* name) : OpDef(name) {
        Input("x").DataType({DT_FLOAT, DT_FLOAT, DT_FLOAT, DT_INT4})
            .Format({FORMAT_NCDHW, FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND});
        Input("mask").ParamType(ops::OPTIONAL).DataTypeList({DT_BOOL}).FormatList({FORMAT_FRACTAL_NZ, FORMAT_ND});
        Output("y").Follow("x");
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Negate);
"""
KERNEL = """#include "kernel_operator.h"
#ifndef DTYPE_MASK
#error "This is built by the operator framework."
#endif
using namespace AscendC;
extern "C" __global__ __aicore__ void negate(GM_ADDR x, GM_ADDR mask, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
#if ORIG_DTYPE_X == DT_INT4
    GlobalTensor<int8_t> from, to;
    from.SetGlobalBuffer((__gm__ int8_t*)x), to.SetGlobalBuffer((__gm__ int8_t*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> bitsBuf, halvesBuf;
    pipe.InitBuffer(bitsBuf, data.count / 2), pipe.InitBuffer(halvesBuf, 2 * data.count);
    const auto bits = bitsBuf.Get<int8_t>();
    const auto halves = halvesBuf.Get<half>();
    DataCopy(bits, from, data.count / 2);
    PipeBarrier<PIPE_ALL>();
    Cast(halves, bits.ReinterpretCast<DTYPE_X>(), RoundMode::CAST_NONE, data.count);
    Maxs(halves, halves, half(-2), data.count);
    Muls(halves, halves, half(-1), data.count);
    Cast(bits.ReinterpretCast<DTYPE_Y>(), halves, RoundMode::CAST_RINT, data.count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, bits, data.count / 2);
#elif defined(ORIG_DTYPE_MASK)
    for (int i = 0; i < data.count; ++i) ((__gm__ float*)y)[i] = -1;
#else
    for (int i = 0; i < data.count; ++i) ((__gm__ float*)y)[i] = FORMAT_X * sizeof(DTYPE_MASK);
#endif
}
"""
GOLDEN = """import numpy as np
def right(x): return (-np.maximum(x.astype(np.int8), -2)).astype(x.dtype)
def wrong(x): return right(x)[..., ::-1]
def one_more(x): return right(x).astype(np.int8) + 1
def even_wrong(x): return np.where(np.arange(64) % 2, right(x).astype(np.int8), 4)
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    files = {"negate/op_host/negate.cpp": HOST, "negate/op_kernel/negate.cpp": KERNEL, "golden.py": GOLDEN}
    return write(tmp_path_factory.mktemp("formats"), files)


def load(home, x, reference=None, keys=(), **workload):
    space = {"operator": "negate", "workloads": [{"name": "one", "inputs": {"x": x}, **workload}], **dict(keys)}
    (home / "negate.toml").write_text(tomli_w.dumps(space | ({"reference": reference} if reference else {})))
    return wb.Space.load(home / "negate.toml")


@pytest.mark.parametrize(
    ("x", "formats", "x_format", "mask_format"),
    [
        (TensorSpec((1, 2, 3, 4, 5), "float32"), {}, "NCDHW", "ND"),
        (TensorSpec((1, 2, 3, 4), "float32"), {}, "NCHW", "ND"),
        (TensorSpec((1, 2, 3, 4), "float32"), {"x": "nhwc", "mask": "NZ"}, "NHWC", "FRACTAL_NZ"),
        (TensorSpec((1, 2, 3, 4), "int4"), {}, "ND", "ND"),
        (TensorSpec((1, 2, 3, 4), "int4"), {"x": "ge::FORMAT_NHWC"}, "NHWC", "ND"),
    ],
)
def test_the_tiling_is_told_the_given_format_or_one_that_fits(home, x, formats, x_format, mask_format):
    tiled = Project.open(home / "negate").tile({"x": x, "mask": TensorSpec((4,), bool)}, formats=formats)
    assert (tiled.fields["xFormat"], tiled.fields["maskFormat"]) == (NUMBERS[x_format], NUMBERS[mask_format])
    assert tiled.fields["yFormat"] == NUMBERS[x_format]


def test_the_kernel_is_built_for_the_workloads_format(home):
    run = load(home, "float32[1,2,2,4]", formats={"x": "NHWC"}).run("one")
    assert (run.status, set(run.outputs[0].ravel())) == ("ok", {NUMBERS["NHWC"]})


def test_a_macro_that_the_kernel_tests_is_defined_only_with_its_tensor(home):
    run = load(home, None, inputs={"x": "float32[1,2,2,4]", "mask": "bool[4]"}).run("one")
    assert (run.status, set(run.outputs[0].ravel())) == ("ok", {-1})


@pytest.mark.parametrize(
    ("workload", "message"),
    [
        ({"formats": {"z": "NHWC"}}, "Unknown tensor of Negate 'z'"),
        ({"formats": {"x": "NWHC"}}, "the format NWHC for x. It allows: NCDHW, NCHW, NHWC, ND"),
        ({"formats": {"x": "ND"}}, "the format ND for x with x as float32. It allows: NCDHW, NCHW, NHWC"),
        ({"formats": "NHWC"}, "`formats` must be a table"),
        ({"format": {"x": "NHWC"}}, "Did you mean 'formats'"),
    ],
)
def test_a_format_that_cannot_be_is_named(home, workload, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        load(home, "float32[1,2,2,4]", **workload).run("one")


@pytest.mark.slow
def test_new_takes_formats_from_a_profile_and_from_the_command_line(home, tmp_path, cli):
    (tmp_path / "kernel_details.csv").write_text(
        "Name,Type,Duration(us),Input Shapes,Input Data Types,Input Formats\n"
        'n,Negate,9,"""1,2,2,4;4""",FLOAT;BOOL,FORMAT_NHWC;FORMAT_ND\n'
        'n,Negate,1,"""1,2,2,4;4""",FLOAT;BOOL,NCHW;ND\n'
        'n,Negate,0.5,"""1,2,2,4;4""",FLOAT;BOOL,NDC1HWC0;ND\n'
    )
    given = "--profile", tmp_path / "kernel_details.csv", "--tensor-format", "mask=nz"
    space = wb.Space.load(cli("new", home / "negate", *given, "--out", tmp_path, "--json").json["space"])
    formats = [dict(workload["formats"]) for workload in space.workloads]
    assert formats == [{"x": "NHWC", "mask": "FRACTAL_NZ"}, {"x": "NCHW", "mask": "FRACTAL_NZ"}, {"mask": "FRACTAL_NZ"}]


@pytest.mark.parametrize(("reference", "status"), [("right", "ok"), ("wrong", "wrong_result")])
def test_an_int4_operator_is_held_to_a_reference_in_elements(home, reference, status):
    run = load(home, "int4[2,64]", f"golden.py:{reference}").run("one")
    assert (run.status, run.outputs[0].shape, run.outputs[0].dtype) == (status, (2, 64), np.int8)


@pytest.mark.parametrize(("reference", "status"), [("one_more", "ok"), ("even_wrong", "wrong_result")])
def test_a_tolerance_is_in_elements_too(home, reference, status):
    space = load(home, "int4[2,64] in [1, 7]", f"golden.py:{reference}", {"tolerance": {"atol": 1, "rtol": 0.1}})
    assert space.run("one").status == status


def test_a_file_cannot_say_that_it_is_of_int4(home):
    np.save(home / "x.npy", np.zeros((2, 64), ml_dtypes.int4))
    with pytest.raises(wb.WorkbenchError, match="Give a function"):
        load(home, "x.npy").run("one")


def test_the_even_element_is_low_and_rows_are_not_padded():
    assert packed(np.array([[1, -2], [7, -8]], ml_dtypes.int4)).tolist() == [0xE1, 0x87]
    assert packed(np.array([[0.5], [-6], [1]], ml_dtypes.float4_e2m1fn)).tolist() == [0xF1, 0x02]
    out = in_out_of(np.array([[0.5], [-6], [1]], ml_dtypes.float4_e2m1fn))
    assert out.unpacked(out.array).tolist() == [[0.5], [-6], [1]]


@pytest.mark.parametrize(
    ("text", "values"),
    [("DT_INT4[999]", range(-8, 8)), ("int4b_t[99] in [-1, 1]", (-1, 0, 1)), ("fp4x2_e2m1_t[2] = 1.5", (1.5,))],
)
def test_4_bit_values(text, values):
    assert set(parse_tensor(text).make(np.random.default_rng(0), 8).astype(float)) == set(values)


@pytest.mark.parametrize(
    ("text", "message"), [("int4[2] = 9", "cannot hold them"), ("hifloat8_t[2]", "hifloat8, which NumPy lacks")]
)
def test_values_and_types_that_cannot_be_given(text, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        parse_tensor(text)
