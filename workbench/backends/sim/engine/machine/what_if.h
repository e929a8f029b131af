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

    bool is_for(Kind asked, const char* in_file, int64_t at_line) const {
        return kind == asked && line == at_line && file == in_file;
    }
};

}  // namespace wbsim
