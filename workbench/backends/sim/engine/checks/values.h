// A run without values skips the arithmetic and still moves what is only copied. It stops where a skipped result
// would steer the kernel or an address. All of this is only for such a run.
#pragma once

#include "machine/core.h"
#include "memory/gm_buffer.h"

namespace wbsim {

[[noreturn]] __attribute__((cold, noinline)) void refuse_computed(const char* call, const char* what,
                                                                  BufferName buffer = {});
__attribute__((noinline)) void require_values(Core& core, const char* call, LocalRef ref, uint32_t begin, uint32_t end);
__attribute__((noinline)) void require_values(const GmBuffer& buffer, const char* call, const uint8_t* pointer,
                                              uint64_t bytes);

// A read or a write by the scalar pipe, whose bounds are checked.
__attribute__((noinline)) void follow_scalar(Core& core, const char* call, LocalRef ref, uint32_t bytes, bool writes);
__attribute__((noinline)) void follow_scalar(GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes,
                                             bool writes);

// One burst between these bytes of a buffer and `local`, of which only the known ones move.
__attribute__((noinline)) void load_known(Core& core, const GmBuffer& buffer, uint64_t begin, uint64_t end,
                                          uint8_t* local);
__attribute__((noinline)) void store_known(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end,
                                           const uint8_t* local);

}  // namespace wbsim
