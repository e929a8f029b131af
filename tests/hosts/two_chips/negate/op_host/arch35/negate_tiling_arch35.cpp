#include "../../op_kernel/arch35/negate_steps.h"
#include "op_host/tiling_base_util.h"
#include "register/op_impl_registry.h"

constexpr float FLT_EPSILON = 1e-6f;  // CANN's headers leave the name free.

static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& shape = Ops::Base::EnsureNotScalar(context->GetInputShape(0)->GetStorageShape());
    context->GetTilingData<NegateTiling>()->count = shape.GetShapeSize();
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Negate).Tiling(Tile);
