// Registering an operator's host functions, with IMPL_OP_OPTILING and its kin.
#pragma once

#include "wbhost/context.h"

namespace wbhost {

using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using ParseFunction = ge::graphStatus (*)(gert::TilingParseContext*);
using ShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
using RangeFunction = ge::graphStatus (*)(gert::InferShapeRangeContext*);
using TypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);

struct Functions {
    TilingFunction tiling = nullptr;
    ParseFunction parse = nullptr;
    void* (*make_compile_info)() = nullptr;
    ShapeFunction infer_shape = nullptr;
    TypeFunction infer_type = nullptr;
    std::vector<int32_t> value_dependent;    // ports
    std::vector<const void*> private_attrs;  // they follow the OpDef's
};
Functions& functions_of(const std::string& op);

}  // namespace wbhost

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
  public:
    using TilingKernelFunc = wbhost::TilingFunction;
    using InferShapeKernelFunc = wbhost::ShapeFunction;
    using InferDataTypeKernelFunc = wbhost::TypeFunction;
    using Self = OpImplRegisterV2;

    explicit OpImplRegisterV2(const char* op);

    Self& Tiling(wbhost::TilingFunction function, size_t = 0) { return set(functions_->tiling, function); }
    Self& InferShape(wbhost::ShapeFunction function) { return set(functions_->infer_shape, function); }
    Self& InferDataType(wbhost::TypeFunction function) { return set(functions_->infer_type, function); }
    Self& InferOutDataTypeSameWithFirstInput();
    template <class CompileInfo>
    Self& TilingParse(wbhost::ParseFunction function) {
        functions_->make_compile_info = []() -> void* { return new CompileInfo(); };
        return set(functions_->parse, function);
    }
    template <class CompileInfo>
    Self& TilingParse(ge::graphStatus (*function)(KernelContext*)) {
        return TilingParse<CompileInfo>(reinterpret_cast<wbhost::ParseFunction>(function));
    }
    Self& InputsDataDependency(std::initializer_list<int32_t> ports);
    Self& TilingInputsDataDependency(std::initializer_list<int32_t> ports,
                                     std::initializer_list<TilingPlacement> = {}) {
        return InputsDataDependency(ports);
    }
    Self& PrivateAttr(const char*, const char* value) { return add_attr(value); }
    Self& PrivateAttr(const char*, int64_t value) { return add_attr(new int64_t(value)); }
    Self& PrivateAttr(const char*, float value) { return add_attr(new float(value)); }
    Self& PrivateAttr(const char*, bool value) { return add_attr(new bool(value)); }
    Self& PrivateAttr(const char*, const std::vector<int64_t>& values) {
        return add_attr(new ContinuousVector{values.size(), (new std::vector<int64_t>(values))->data()});
    }

    // These serve graphs and the choice of a prebuilt binary. One launch needs none of them.
    Self& InferShapeRange(wbhost::RangeFunction) { return *this; }
    Self& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }
    Self& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    Self& NullableOutputs(std::initializer_list<int32_t>) { return *this; }
    Self& HostInputs(std::initializer_list<int32_t>) { return *this; }

  private:
    template <class Function>
    Self& set(Function& slot, Function function) {
        slot = function;
        return *this;
    }
    Self& add_attr(const void* value);

    wbhost::Functions* functions_;
};

}  // namespace gert

#define WB_PASTE(left, right) left##right
#define WB_NUMBERED(name, number) WB_PASTE(name, number)
#define IMPL_OP(op)                                                                            \
    [[maybe_unused]] static ::gert::OpImplRegisterV2 WB_NUMBERED(wb_functions_, __COUNTER__) = \
        ::gert::OpImplRegisterV2(#op)
#define IMPL_OP_OPTILING(op) IMPL_OP(op)
#define IMPL_OP_INFERSHAPE(op) IMPL_OP(op)
// The same function, for when the tiling runs on the card's CPU.
#define DEVICE_IMPL_OP_OPTILING(op) IMPL_OP(op)
