// As msopgen writes it: the OpDef and the tiling function in one file. It infers nothing.
#include "pair_tiling.h"
#include "register/op_def_registry.h"

namespace optiling {

REGISTER_TILING_DATA_CLASS(PairForward, PairTilingData)
REGISTER_TILING_DATA_CLASS(PairForward_2, OtherTilingData)

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    PairTilingData tiling;
    int32_t three[] = {4, 5, 6};
    tiling.set_first(1);
    tiling.inner.set_small(2);
    tiling.set_after(3);
    tiling.set_three(three);
    OtherTilingData other;
    other.set_only(9);

    const int64_t key = *context->GetAttrs()->GetAttrPointer<int>(0);
    TilingDef& chosen = key == 2 ? static_cast<TilingDef&>(other) : tiling;
    chosen.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(chosen.GetDataSize());
    context->SetTilingKey(key);
    return context->SetBlockDim(1);
}

}  // namespace optiling

namespace ops {

class PairForward : public OpDef {
  public:
    explicit PairForward(const char* name) : OpDef(name) {
        this->Input("cache").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        this->Output("fields").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        this->Attr("key").Int(1);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(PairForward);

}  // namespace ops
