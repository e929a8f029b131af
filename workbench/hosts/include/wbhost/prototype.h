// REG_OP declares an operator for graphs. The OpDef says the same for a launch, so here it declares nothing.
#pragma once

#include "wbhost/core.h"

namespace wbhost {

// A declaration is a chain of `.INPUT(...)` and the like. Each link becomes `.next()`.
struct Prototype {
    constexpr Prototype next() const { return *this; }
};

}  // namespace wbhost

#define REG_OP(op) [[maybe_unused]] constexpr ::wbhost::Prototype wb_prototype_##op = ::wbhost::Prototype()
#define INPUT(...) next()
#define OPTIONAL_INPUT(...) next()
#define DYNAMIC_INPUT(...) next()
#define OUTPUT(...) next()
#define DYNAMIC_OUTPUT(...) next()
#define ATTR(...) next()
#define REQUIRED_ATTR(...) next()
#define DATATYPE(...) next()
#define OP_END_FACTORY_REG(op) next();
