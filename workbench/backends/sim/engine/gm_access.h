// The checks on every access to GM: bounds, writes to inputs, and races between pipes and between cores.
#pragma once

#include "core.h"
#include "gm_buffer.h"

namespace wbsim {

// The allocation that a tensor points into, or lies nearest to. Stops the run for a null or foreign pointer.
GmBuffer& gm_buffer_of(GmRef ref, const char* call);
// Whether the range lies inside the buffer. Reports it if not, and any write to an input.
bool check_gm_range(const GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes, bool writes);
// Checks a stretch of a writable buffer for races, and records the access.
void access_gm(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, GmStamp::Kind kind, bool writes);
// Whether an access by another block has finished before anything that this one does from now on.
bool is_settled(const Core& core, GmStamp stamp);
bool is_own(const Core& core, GmStamp stamp);

}  // namespace wbsim
