#include "register/op_def_registry.h"

struct Negate : ops::OpDef {
    explicit Negate(const char* name) : OpDef(name) {
        Input("x").ParamType(ops::REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(ops::REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).Follow("x");
        ops::OpAICoreConfig newer;
        newer.ExtendCfgInfo("opFile.value", "negate_apt");
        AICore().AddConfig("ascend910b").AddConfig("ascend950", newer);
    }
};
OP_ADD(Negate);
