// y[i] = x[i] * factor - bias, and each tensor's length is added to `lengths`. `factor` is read by the tiling.
#include "register/op_def_registry.h"

namespace ops {

class ListScale : public OpDef {
  public:
    explicit ListScale(const char* name) : OpDef(name) {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16});
        Input("factor").ValueDepend(REQUIRED).DataTypeList({ge::DT_INT32, ge::DT_INT64});
        Input("lengths").DataTypeList({ge::DT_INT32});
        Output("y").ParamType(DYNAMIC).Follow("x");
        Output("lengths").DataTypeList({ge::DT_INT32});
        Output("flags").DataTypeList({ge::DT_INT32}).InitValue(7);
        Attr("mode").AttrType(OPTIONAL).String("plain");
        Attr("pads").AttrType(OPTIONAL).ListInt({1, 2});
        Attr("groups").AttrType(REQUIRED).ListListInt();

        OpAICoreConfig a2;
        a2.Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        a2.Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        AICore().AddConfig("ascend910b", a2).AddConfig("ascend950");
    }
};

OP_ADD(ListScale);

}  // namespace ops
