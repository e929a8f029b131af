#include "../../op_kernel/list_scale_tiling.h"

#include "op_host/shares.h"
#include "op_host/tiling_base_class.h"
#include "util/const_util.h"

ge::graphStatus TileFor950(gert::TilingContext* context);

namespace optiling {

struct CompileInfo {
    bool isNewer;
};

class ListScaleTiling : public Ops::Base::TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;
    ge::graphStatus GetShapeAttrsInfo() override { return ge::GRAPH_SUCCESS; }
    ge::graphStatus GetPlatformInfo() override { return ge::GRAPH_SUCCESS; }
    bool IsCapable() override { return true; }
    ge::graphStatus DoLibApiTiling() override { return ge::GRAPH_SUCCESS; }
    ge::graphStatus DoOpTiling() override {
        auto* tiling = context_->GetTilingData<ListScaleTilingData>();
        const gert::RuntimeAttrs* attrs = context_->GetAttrs();
        OP_CHECK_IF(std::string(attrs->GetStr(0)) != "plain",
                    OP_LOGE_FOR_INVALID_VALUE(context_->GetNodeName(), "mode", attrs->GetStr(0), "plain"),
                    return ge::GRAPH_FAILED);
        tiling->lastPad = attrs->GetListInt(1)->GetData()[attrs->GetListInt(1)->GetSize() - 1];
        tiling->lastGroup = *static_cast<const int64_t*>(attrs->GetListListInt(2)->Get(1)->GetData());
        const size_t factorIndex = context_->GetIrInputInstanceInfo(2)->GetInstanceStart();
        return Ops::Base::GetConstInt(context_, factorIndex, tiling->factor) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    ge::graphStatus GetWorkspaceSize() override {
        context_->GetWorkspaceSizes(1)[0] = (16 << 20) + WORKSPACE_BYTES;
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus PostTiling() override {
        return context_->SetBlockDim(BlocksFor(context_->GetIrInputInstanceInfo(0)->GetInstanceNum()));
    }
    uint64_t GetTilingKey() const override {
        return GET_TPL_TILING_KEY(TILE, context_->GetOptionalInputShape(1) != nullptr);
    }
};

static ge::graphStatus Tile(gert::TilingContext* context) {
    return context->GetCompileInfo<CompileInfo>()->isNewer ? TileFor950(context) : ListScaleTiling(context).DoTiling();
}

static ge::graphStatus Parse(gert::TilingParseContext* context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->GetCompiledInfo<CompileInfo>()->isNewer = platform.GetCurNpuArch() == NpuArch::DAV_3510;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ListScale).Tiling(Tile).TilingParse<CompileInfo>(Parse);

}  // namespace optiling
