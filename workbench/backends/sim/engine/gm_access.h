// The checks on every access to GM: bounds, and writes to inputs.
#pragma once

#include "core.h"
#include "gm_buffer.h"

namespace wbsim {

// The allocation that a tensor points into, or lies nearest to. Stops the run for a null or foreign pointer.
GmBuffer& gm_buffer_of(GmRef ref, const char* call);
// Whether the range lies inside the buffer. Reports it if not, and any write to an input.
bool check_gm_range(const GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes, bool writes);

}  // namespace wbsim
