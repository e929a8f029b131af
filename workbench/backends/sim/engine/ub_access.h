// The checks on every access to UB: the buffer's state and bounds, and races between pipes.
#pragma once

#include "core.h"

namespace wbsim {

// Once for each operand, whose active bytes lie in the `bytes` from its address. Stops the run where the device would.
void check_operand(Core& core, const char* call, LocalRef ref, uint64_t bytes, uint32_t alignment, bool writes);

// For each stretch of bytes: the check comes for all operands first, and then the marks.
void check_hazards(Core& core, Pipe pipe, LocalRef ref, uint32_t begin, uint32_t end, bool writes);
void mark_access(Core& core, Pipe pipe, uint32_t begin, uint32_t end, bool writes);

// Whether work that `from` was given in `epoch` has finished before `to` starts more. Auto-sync makes it so where the
// compiler would.
bool is_ordered(Core& core, Pipe from, uint32_t epoch, Pipe to);

// The flag or barrier that would order the two pipes, as the author would spell it.
std::string missing_order(Pipe from, Pipe to);

inline BufferName name_of(const Core& core, LocalRef ref) {
    return core.buffers.list[ref.buffer < core.buffers.list.size() ? ref.buffer : 0].name;
}

}  // namespace wbsim
