#include "register/op_impl_registry.h"

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(context->GetIrOutputInstanceInfo(2)->GetInstanceStart()) = {3};
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(ListScale).InferShape(InferShape);
