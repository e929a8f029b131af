// Whether what a kernel has declared fits a local memory, and the most that it has needed.
#pragma once

#include <cstdint>

namespace wbsim {

struct Core;
class LocalMemory;

// After each declaration, and for each call that takes hidden scratch.
void account(Core& core, LocalMemory& memory, uint64_t scratch_bytes);
// The same after a tensor that the kernel places itself.
void account_static(Core& core, LocalMemory& memory);
// Counts the tensors whose size was taken back as far as the block has reached.
void account_doubted(Core& core);

}  // namespace wbsim
