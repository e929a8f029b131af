// What an OpDef's check for support is given. That check serves graphs: it is compiled, and never called.
#pragma once

#include "wbhost/platform.h"
#include "wbhost/types.h"

namespace ge {

struct TensorDesc {
    Shape GetShape() const { wbhost::refuse("ge::TensorDesc"); }
    Shape GetOriginShape() const { return GetShape(); }
    DataType GetDataType() const { wbhost::refuse("ge::TensorDesc"); }
    Format GetFormat() const { wbhost::refuse("ge::TensorDesc"); }
    Format GetOriginFormat() const { return GetFormat(); }
};

struct Operator {
    template <class NameOrIndex>
    TensorDesc GetInputDesc(const NameOrIndex&) const {
        wbhost::refuse("ge::Operator");
    }
    template <class NameOrIndex>
    TensorDesc GetOutputDesc(const NameOrIndex&) const {
        wbhost::refuse("ge::Operator");
    }
    TensorDesc GetInputDescByName(const char* name) const { return GetInputDesc(name); }
    TensorDesc GetOutputDescByName(const char* name) const { return GetOutputDesc(name); }
    template <class Name, class Value>
    graphStatus GetAttr(const Name&, Value&) const {
        wbhost::refuse("ge::Operator");
    }
};

}  // namespace ge

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

struct OpCheckFuncHelper {
    OpCheckFuncHelper(const ge::AscendString&, const ge::AscendString&, OP_CHECK_FUNC) {}
};

}  // namespace optiling
