// A change to one line, which tells what a piece of advice would save, or whether a division by zero matters.
#pragma once

#include <string>

#include "machine/parts.h"

namespace wbsim {

struct WhatIf {
    enum Kind { kNothing, kFlagsForBarrier, kNoBankConflict, kWholeTransfers, kOtherQuotient } kind = kNothing;
    int line = 0;
    std::string file;
    PipePairs flags;  // that replace the barrier
};

}  // namespace wbsim
