// The checks on every access to a local memory: the buffer's state and bounds, and races between pipes.
#pragma once

#include "machine/core.h"

namespace wbsim {

// Once for each operand, whose active bytes lie in the `bytes` from its address, and which the call needs to be in the
// memory `where`. Stops the run where the device would.
void check_operand(Core& core, Memory where, const char* call, LocalRef ref, uint64_t bytes, uint32_t alignment,
                   bool writes, bool may_be_fresh = false);

// For each stretch of bytes: the check comes for all operands first, and then the marks.
void check_hazards(Core& core, Memory where, Pipe pipe, LocalRef ref, uint32_t begin, uint32_t end, bool writes);
void mark_access(Core& core, Memory where, Pipe pipe, uint32_t begin, uint32_t end, bool writes);
// If not, check_hazards has nothing to do for any part of these bytes.
bool may_race(Core& core, Memory where, Pipe pipe, uint32_t begin, uint32_t end, bool writes);

// One read or write of UB by the scalar pipe, with all its checks.
void scalar_access(Core& core, const char* call, LocalRef ref, uint32_t bytes, bool writes);

// Whether work that `from` was given in `epoch` has finished before `to` starts more. Auto-sync makes it so where the
// compiler would.
bool is_ordered(Core& core, Pipe from, uint32_t epoch, Pipe to);

// The flag or barrier that would order the two pipes, as the author would spell it.
std::string missing_order(Pipe from, Pipe to);

// Which buffer of a memory a reference comes from, or 0 for none.
inline uint32_t number_of(const Core& core, Memory where, LocalRef ref) {
    const uint32_t number = ref.buffer - handle_in(where, 0);
    return number < core.memories[where].buffers.list.size() ? number : 0;
}

inline BufferName name_of(const Core& core, LocalRef ref) {
    const Memory where = Core::memory_of(ref.buffer);
    return core.memories[where].buffers.list[number_of(core, where, ref)].name;
}

}  // namespace wbsim
