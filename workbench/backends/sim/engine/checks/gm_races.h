// Races in GM, between the pipes of one core and between cores.
#pragma once

#include "machine/core.h"
#include "memory/gm_buffer.h"

namespace wbsim {

enum class GmUse { kRead, kWrite, kAtomic };

// Checks a stretch of a writable buffer, and records the access. Returns false if it races.
// `stored` holds the bytes that a plain transfer is about to write, where they are known.
bool access_gm(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, Pipe pipe, GmUse use,
               const uint8_t* stored = nullptr);
// A SIMT thread's access is checked here against those of other pipes, and recorded elsewhere.
bool may_race_with_threads(const Core& core, const GmBuffer& buffer);
void check_for_thread(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, GmUse use);
// Whether the access is another core's or another block's, and nothing orders it before what this one does from now on.
bool is_concurrent(const Core& core, GmStamp stamp);

}  // namespace wbsim
