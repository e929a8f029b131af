// Ops::Base's helpers for shapes, for inputs whose values are read, and for the usual kinds of shape inference.
#pragma once

#include "wbhost/log.h"

namespace wbhost {

template <class T>
std::vector<int64_t> values_as(const gert::Tensor& tensor) {
    return {tensor.GetData<T>(), tensor.GetData<T>() + tensor.GetShapeSize()};
}

// False for a tensor that is absent, is not of 32-bit or 64-bit integers, or whose values are not on the host.
inline bool read_integers(const gert::Tensor* tensor, std::vector<int64_t>& values) {
    if (!tensor || !tensor->GetAddr()) return false;
    switch (tensor->GetDataType()) {
        case ge::DT_INT32:
            values = values_as<int32_t>(*tensor);
            return true;
        case ge::DT_UINT32:
            values = values_as<uint32_t>(*tensor);
            return true;
        case ge::DT_INT64:
        case ge::DT_UINT64:
            values = values_as<int64_t>(*tensor);
            return true;
        default:
            return false;
    }
}

}  // namespace wbhost

namespace Ops::Base {

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) > 0;
}
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape.SetScalar();
    while (rank-- > 0) shape.AppendDim(ge::UNKNOWN_DIM);
}

template <class Rank, class Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    return rank == 0 ? axis == 0 : -int64_t(rank) <= int64_t(axis) && int64_t(axis) < int64_t(rank);
}

template <class Context, class T>
bool GetConstInt(const Context* context, int64_t index, T& value) {
    std::vector<int64_t> values;
    if (!wbhost::read_integers(context->GetInputTensor(index), values) || values.empty()) return false;
    value = T(values[0]);
    return true;
}

template <class T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    if (!tensor->GetAddr()) return false;
    shape.SetScalar();
    for (int64_t size : wbhost::values_as<T>(*tensor)) shape.AppendDim(size);
    return true;
}

template <class Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape) {
    std::vector<int64_t> values;
    if (!wbhost::read_integers(context->GetInputTensor(index), values)) return false;
    shape.SetScalar();
    for (int64_t size : values) shape.AppendDim(size);
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    size_t rank = 0;
    for (const gert::Shape* shape : shapes) rank = std::max(rank, shape->GetDimNum());
    gert::Shape whole;
    while (whole.GetDimNum() < rank) whole.AppendDim(1);
    for (const gert::Shape* shape : shapes) {
        for (size_t axis = 0; axis < shape->GetDimNum(); ++axis) {
            int64_t &size = whole[rank - shape->GetDimNum() + axis], own = shape->GetDim(axis);
            OP_CHECK_IF(size != 1 && own != 1 && size != own,
                        wbhost::print_error(nullptr, 0, "The shapes %s do not broadcast.", ToString(shapes).c_str()),
                        return false);
            if (size == 1) size = own;
        }
    }
    *result = whole;
    return !shapes.empty();
}

inline bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result) {
    return BroadcastShape({left, right}, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    std::vector<const gert::Shape*> shapes;
    for (size_t index = 0; index < inputs; ++index) shapes.push_back(context->GetInputShape(index));
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
        *context->GetOutputShape(index) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base

namespace wbhost {

template <class T>
ge::graphStatus reduce_shape(gert::Shape shape, const T* axes, size_t count, bool keeps_dims, gert::Shape* result) {
    const int64_t rank = shape.GetDimNum();
    std::set<int64_t> reduced;
    for (const T* axis = axes; axis != axes + count; ++axis) {
        OP_CHECK_IF(!Ops::Base::CheckAxisBounds(std::max<int64_t>(rank, 1), *axis),
                    print_error(nullptr, 0, "There is no axis %ld to reduce.", long(*axis)), return ge::GRAPH_FAILED);
        reduced.insert(*axis < 0 ? *axis + rank : *axis);
    }
    result->SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        if (keeps_dims || !reduced.count(axis)) result->AppendDim(reduced.count(axis) ? 1 : shape[axis]);
    }
    return ge::GRAPH_SUCCESS;
}

}  // namespace wbhost

namespace Ops::Base {

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
    return wbhost::reduce_shape(*shape, axes, count, true, result);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
    return wbhost::reduce_shape(*shape, axes, count, false, result);
}

template <class T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keeps_dims,
                           gert::Shape* result) {
    return wbhost::reduce_shape(*shape, axes->GetData<T>(), count, keeps_dims, result);
}

// The second input has the axes, and the first attribute says whether they are kept.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    std::vector<int64_t> axes;
    const bool* keeps_dims = context->GetAttrs()->GetBool(0);
    if (!keeps_dims || !wbhost::read_integers(context->GetInputTensor(1), axes)) return ge::GRAPH_FAILED;
    return wbhost::reduce_shape(*context->GetInputShape(0), axes.data(), axes.size(), *keeps_dims,
                                context->GetOutputShape(0));
}

}  // namespace Ops::Base
