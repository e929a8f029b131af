// What the forms of DataCopy share.
#pragma once

#include "machine/core.h"

namespace wbsim {

void check_parameters(const CopyCall& call, const char* name);
// For a compact copy, and for any in loop mode.
void copy_nested(const CopyCall& call, Site site);

// The side of a transfer that is in GM: its checks, its bytes and its timing.
void move_bursts(Core& core, const CopyCall& call, const char* name, uint8_t* local, uint64_t local_pitch);
void move_cube_bursts(Core& core, const CopyCall& call, const char* name, uint8_t* local, uint64_t local_pitch);

namespace cube {

// The plain forms of DataCopy, once a tensor turns out not to be in UB.
void copy_blocks(const CopyCall& call, Site site);
void move_table(LocalRef dst, LocalRef source, uint32_t bursts, uint32_t length, uint32_t source_gap, uint32_t dst_gap,
                Site site);

}  // namespace cube
}  // namespace wbsim
