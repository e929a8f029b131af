"""What the matmul operators of the ops-* repositories need from their build and from CANN's host libraries."""

import numpy as np
import pytest

import workbench as wb
from tests.hosts.projects import write
from workbench.hosts.project import Project
from workbench.launch.kernel import run_plan

pytestmark = pytest.mark.slow

DEFINITION = """
#include "register/op_def_registry.h"
namespace ops {
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    context->GetComputeNodeInfo()->MutableOutputTdInfo(0)->SetDataType(ge::DT_INT32);
    return ge::GRAPH_SUCCESS;
}
struct Probe : OpDef {
    explicit Probe(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_INT16, ge::DT_INT32}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("closed").Int(0);
        SetInferShape(Infer);
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Probe);
}
"""
TILING = """
#include "acl/acl_rt.h"
#include "register/op_impl_registry.h"
#include "tiling/tiling_api.h"
static_assert(std::is_same_v<decltype(AscendC::BLOCK_CUBE + AscendC::ONE_BLK_SIZE), uint32_t>);
namespace tuningtiling {
class TuningTilingDef;
struct FMK_FUNC_HOST_VISIBILITY OpBankKeyFuncRegistryV2 {
    using Convert = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
    OpBankKeyFuncRegistryV2(const ge::AscendString&, const Convert&);
} registered("Probe", nullptr);
}
namespace RuntimeKb {
uint32_t QueryBank(const void*, size_t, const std::string&, const std::string&, uint32_t,
                   std::shared_ptr<tuningtiling::TuningTilingDef>&);
}
namespace optiling {
struct Conv3dBackpropV2TBETilingData {};
enum OpTypeV2 : size_t {};
bool TilingPrepareForOpCache(gert::TilingContext*);
bool GetTbeTiling(gert::TilingContext*, Conv3dBackpropV2TBETilingData&, OpTypeV2);

static ge::graphStatus Tile(gert::TilingContext* context) {
    Conv3dBackpropV2TBETilingData older;
    int32_t version;
    if (*context->GetAttrs()->GetInt(0) == 1) GetTbeTiling(context, older, {});
    if (*context->GetAttrs()->GetInt(0) == 2) aclsysGetVersionNum(nullptr, &version);
    std::shared_ptr<tuningtiling::TuningTilingDef> tuned;
    std::string types;
    context->GetPlatformInfo()->GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_data_move_l12bt", types);
    context->SetTilingCond(7);
    *context->GetTilingData<std::array<int32_t, 4>>() = {
        context->GetTilingCond(), int32_t(RuntimeKb::QueryBank(nullptr, 0, "Probe", "", 1, tuned)),
        TilingPrepareForOpCache(context), types.find("bf16") == types.npos ? 5 : 6};
    return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Probe).Tiling(Tile);
}
"""
KERNEL = """
#include "kernel_operator.h"
#include "blocks/data.h"
__aicore__ inline void Give(__gm__ int32_t* y, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Data);
    GET_TILING_DATA(data, tiling);
    COPY_TILING_WITH_STRUCT(Data, tiling, whole);
    COPY_TILING_WITH_STRUCT(Inner, &whole->inner, inner);
    COPY_TILING_WITH_ARRAY(int32_t, 2, &whole->pair, pair);
    y[0] = data.first, y[1] = inner->second, y[2] = (*pair)[0], y[3] = (*pair)[1];
}
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    Give((__gm__ int32_t*)y, tiling);
}
"""
DATA = "struct Inner { int32_t second; };\nstruct Data { int32_t first; Inner inner; int32_t pair[2]; };\n"
INPUTS = {"x": np.zeros(4, np.float32)}


FILES = {
    "CMakeLists.txt": "",
    "cmake/config.cmake": "",
    "quant/probe/CMakeLists.txt": "add_dependent_ops(older_probe)\n",
    "quant/probe/op_host/probe_def.cpp": DEFINITION,
    "quant/probe/op_kernel/probe.cpp": KERNEL,
    "quant/older_probe/op_host/tiling.cpp": TILING,
    "matmul/common/blocks/data.h": DATA,
}


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    return Project.open(write(tmp_path_factory.mktemp("repository"), FILES) / "quant" / "probe")


def test_a_neighbours_tiling_reaches_a_kernel_with_another_categorys_header(probe):
    run = run_plan(probe.launch(INPUTS), advice=False)
    assert run.status == "ok", run.findings
    assert (run.outputs[0].dtype, run.outputs[0].tolist()) == (np.int32, [7, 1, 1, 5])


@pytest.mark.parametrize(("closed", "name"), [(1, "GetTbeTiling of CANN's closed library"), (2, "aclsysGetVersionNum")])
def test_what_only_cann_can_answer_is_refused_by_name(probe, closed, name):
    with pytest.raises(wb.WorkbenchError, match=f"uses {name}"):
        probe.tile(INPUTS, {"closed": closed})


def test_a_sibling_may_register_the_tiling_although_cmake_does_not_name_it(tmp_path):
    folder = write(tmp_path, FILES | {"quant/probe/CMakeLists.txt": ""}) / "quant" / "probe"
    assert Project.open(folder).tile(INPUTS).blocks == 1
