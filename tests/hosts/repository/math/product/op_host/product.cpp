#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

struct Product : ops::OpDef {
    explicit Product(const char* name) : OpDef(name) { AICore().AddConfig("ascend910b"); }
    matmul_tiling::NoSuchTiling tiling;
};

OP_ADD(Product);
