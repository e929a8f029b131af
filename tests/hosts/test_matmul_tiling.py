"""An operator project whose host asks MultiCoreMatmulTiling, and whose kernel hands the answer to a Matmul object."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from tests.hosts.projects import write
from workbench.errors import WorkbenchError
from workbench.hosts.project.matmul_tilings import constants_in
from workbench.scaffold.project import ProjectRequest, project_space

HOST = """
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(LinearTilingData)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Linear, LinearTilingData)

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    using namespace matmul_tiling;
    const auto &a = context->GetInputShape(0)->GetStorageShape(), &b = context->GetInputShape(1)->GetStorageShape();
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    MultiCoreMatmulTiling tiler(platform);
    tiler.SetDim(platform.GetCoreNumAiv());
    tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    tiler.SetCType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
    tiler.SetOrgShape(a.GetDim(0), b.GetDim(1), a.GetDim(1));
    tiler.SetShape(a.GetDim(0), b.GetDim(1), a.GetDim(1));
    tiler.SetFixSplit(*context->GetAttrs()->GetInt(0), *context->GetAttrs()->GetInt(0));
    LinearTilingData tiling;
    if (tiler.GetTiling(tiling.cube) == -1) return ge::GRAPH_FAILED;
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    return context->SetBlockDim((tiling.cube.get_usedCoreNum() + 1) / 2);
}

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = {context->GetInputShape(0)->GetDim(0), context->GetInputShape(1)->GetDim(1)};
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class Linear : public OpDef {
  public:
    explicit Linear(const char* name) : OpDef(name) {
        Input("a").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Input("b").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Output("c").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("base").Int(-1);
        SetInferShape(optiling::InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(Linear);
}  // namespace ops
"""
KERNEL = """
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void linear(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    const TCubeTiling& t = data.cube;
    using In = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    Matmul<In, In, MatmulType<TPosition::GM, CubeFormat::ND, float>, In, CFG_MDL> mm;
    TPipe pipe;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    if (GetBlockIdx() >= t.usedCoreNum) return;
    const int down = (t.M + t.singleCoreM - 1) / t.singleCoreM;
    const int row = GetBlockIdx() % down * t.singleCoreM, column = GetBlockIdx() / down * t.singleCoreN;
    GlobalTensor<half> left, right;
    GlobalTensor<float> out;
    left.SetGlobalBuffer((__gm__ half*)a + row * t.Ka);
    right.SetGlobalBuffer((__gm__ half*)b + column);
    out.SetGlobalBuffer((__gm__ float*)c + row * t.N + column);
    mm.SetTensorA(left);
    mm.SetTensorB(right);
    mm.SetTail(min(t.singleCoreM, t.M - row), min(t.singleCoreN, t.N - column));
    mm.IterateAll(out);
    mm.End();
}
"""
SPACE = """operator = "linear"
[[workloads]]
name = "only"
inputs = {{ a = "float16[{0},{2}]", b = "float16[{2},{1}]" }}
attrs = {{ base = {3} }}
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def space_for(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matmul")
    write(folder / "linear", {"op_host/linear.cpp": HOST, "op_kernel/linear.cpp": KERNEL})

    def load(*numbers):
        (folder / "linear.toml").write_text(SPACE.format(*numbers))
        return wb.Space.load(folder / "linear.toml")

    return load


@pytest.mark.parametrize(("m", "n", "k", "base"), [(1, 7, 3, -1), (333, 250, 130, -1), (17, 90, 2100, 32)])
def test_the_tiling_is_legal_and_covers_c(space_for, m, n, k, base):
    space = space_for(m, n, k, base)
    run, inputs = space.run("only"), space.inputs("only")
    assert [str(item) for item in run.findings if item.severity != "advice"] == []
    np.testing.assert_allclose(run.outputs[0], np.float32(inputs["a"]) @ np.float32(inputs["b"]), atol=1e-3, rtol=1e-4)


def test_a_base_block_that_cannot_fit_is_refused_by_the_host(space_for):
    assert space_for(512, 512, 64, 256).run("only").status == "infeasible"


def test_new_gives_the_tiling_knobs_and_a_patch_fixes_them(tmp_path):
    write(tmp_path / "linear", {"op_host/linear.cpp": HOST, "op_kernel/linear.cpp": KERNEL})
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    request = ProjectRequest(tmp_path / "linear", [("a", "float16[64,1024]"), ("b", "float16[1024,64]")])
    new = project_space(request, tmp_path, wb.chip("910B3"), "910B3", print).save()
    space = wb.Space.load(new.path)
    assert space.config().constants == {"TCubeTiling::cube": "tiler"}
    without = replace(new.with_knobs({}, tilings=False), path=tmp_path / "without.toml").save()
    assert not wb.Space.load(without.path).knobs
    too_deep = space.config(mm_tiling="fixed", mm_base_k=256)
    assert "mm_l0_buffers * 2 <= 65536" in space.grid.broken_constraint(too_deep)

    head, workloads = new.path.read_text().split("[knobs]")[0], new.path.read_text().split("[[workloads]]")[1]
    plain = f"{head.split('constraints')[0]}[[workloads]]{workloads}"
    fields = {"baseM": 32, "baseN": 16, "baseK": 48, "stepKa": 3, "stepKb": 3, "dbA1": 2}
    knobs = ['tiling = { values = ["tiler", "fixed"], constant = "TCubeTiling::cube" }'] + [
        f"""{name} = {{ values = [{value}], default = {value}, constant = "TCubeTiling::cube::{name}", """
        """when = "tiling == 'fixed'" }"""
        for name, value in fields.items()
    ]
    new.path.write_text("\n".join([plain, "[knobs]", *knobs]))
    study = wb.tune(new.path, 2, jobs=1, out=tmp_path / "study")
    patch = study.export(tmp_path / "tuned.patch", "patch", 1)
    assert "not a gain over CANN's" in " ".join(study.remarks)
    assert "not a gain over CANN's" in patch.read_text()

    subprocess.run(["git", "apply", patch], cwd=tmp_path, check=True)
    new.path.write_text(plain)
    run = wb.Space.load(new.path).run("typical")
    assert run.latency_us == study.trials[1].latency_us != study.default.latency_us
    assert run.memories["L1"].total_bytes == (6 * 32 + 3 * 16) * 48 * 2


BASE = {f"TCubeTiling::cube::base{axis}": 32 for axis in "MNK"}


def edited(file, constants):
    return constants_in("Linear", [file], []).edited(constants)[file]


def test_a_second_patch_has_the_last_word(tmp_path):
    (file := tmp_path / "host.cpp").write_bytes(HOST.replace("\n", "\r\n").encode())
    file.write_bytes(edited(file, BASE))
    twice = edited(file, BASE)
    assert b"(FixCubeTuned(tiling.cube, FixCube(tiling.cube, tiler.GetTiling(tiling.cube))) == -1)" in twice
    assert twice.count(b"\n") == twice.count(b"\r\n")


@pytest.mark.parametrize(
    ("constants", "words"),
    [
        ({"TCubeTiling::cube::baseM": 32}, "its whole base block"),
        (BASE | {"TCubeTiling::cube::dbL0C": 3}, "from 1 to 2"),
        (BASE | {"TCubeTiling::cube::depthA1": 2}, "field of a tiling"),
        (BASE | {"TCubeTiling::cube": "best"}, "'tiler' or 'fixed'"),
    ],
)
def test_a_wrong_field_is_named(tmp_path, constants, words):
    (file := tmp_path / "host.cpp").write_text(HOST)
    with pytest.raises(WorkbenchError, match=words):
        edited(file, constants)
