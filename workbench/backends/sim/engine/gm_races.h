// Races in GM, between the pipes of one core and between cores.
#pragma once

#include "core.h"
#include "gm_buffer.h"

namespace wbsim {

// Checks a stretch of a writable buffer, and records the access. Returns false if it races.
bool access_gm(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, GmStamp::Kind kind, bool writes);
// Whether the access is another block's, and nothing orders it before what this one does from now on.
bool is_concurrent(const Core& core, GmStamp stamp);

}  // namespace wbsim
