// Tiling data and tiling keys. The generated unit defines WB_TILING_STRUCT and TILING_KEY_VAR.
#pragma once

#include "wbsim/engine.h"

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) \
    Struct name;                                           \
    ::wbsim::read_tiling(&name, (const void*)(pointer), sizeof(Struct), ::wbsim::Site(__FILE__, __LINE__))
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(WB_TILING_STRUCT, name, pointer)
#define REGISTER_TILING_DEFAULT(Struct)

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
