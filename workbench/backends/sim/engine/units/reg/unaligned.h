// The one step that every unaligned store takes, whether of a register or of a mask.
#pragma once

#include "units/reg/access.h"

namespace wbsim::reg {

void store_through(Carry* carry, Place to, const Value& value, uint32_t bytes, Inputs inputs);

}  // namespace wbsim::reg
