// y = rms_norm(x1 + alpha * x2) * gamma, over the last axis: the residual step of a transformer layer.
#include "register/op_def_registry.h"

namespace ops {

class ScaledAddRmsNorm : public OpDef {
  public:
    explicit ScaledAddRmsNorm(const char* name) : OpDef(name) {
        // The lists of types are columns: all float16, or all float32.
        const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
        this->Input("x1").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("x2").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("gamma").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("alpha").AttrType(OPTIONAL).Float(1.0f);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6f);
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
    }
};

OP_ADD(ScaledAddRmsNorm);

}  // namespace ops
