// What every host file gets, precompiled. It has only names that CANN owns: projects often define their own log
// macros and Ops::Base helpers, so those come only when they are included.
#pragma once

#include "wbhost/op_def.h"
#include "wbhost/secure.h"
#include "wbhost/tiling_data.h"

// Host code that shares a header with its kernel may say `using namespace AscendC`.
namespace AscendC {}

// CANN's headers leave these in the global namespace, and projects rely on it.
using std::map;
using std::string;
using std::vector;
