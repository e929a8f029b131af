// A change to the timing of one line, which tells what a piece of advice would save.
#pragma once

#include <string>

#include "machine/parts.h"

namespace wbsim {

struct WhatIf {
    enum Kind { kNothing, kFlagsForBarrier, kNoBankConflict, kWholeTransfers } kind = kNothing;
    int line = 0;
    std::string file;
    PipePairs flags;  // that replace the barrier
};

}  // namespace wbsim
