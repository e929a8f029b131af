#include "a_library_for_the_950.h"

struct Newer : ops::OpDef {
    explicit Newer(const char* name) : OpDef(name) { AICore().AddConfig("ascend950"); }
};

OP_ADD(Newer);
