// The 950's copies that have more than one loop.
#pragma once

#include "wbsim/instructions.h"

namespace wbsim {

// Strides are in bytes.
struct CopyAxis {
    uint64_t size, gm_stride, local_stride;
    uint32_t left_padding, right_padding;
};

// Two loops around each later copy of one pipe, the inner one first.
struct CopyLoops {
    CopyAxis axes[2];
};

// A load of up to five axes, the innermost first.
struct NdCopy {
    Type type;
    uint8_t element_bytes, rank;
    bool bypass_l2;
    bool pads_with_nearest;
    uint64_t padding_value;
    LocalRef local;
    GmRef gm;
    CopyAxis axes[5];
};

#pragma GCC visibility push(default)
// With null, the loops end.
void set_copy_loops(Pipe pipe, const CopyLoops* loops, Site site);
void copy_nd(const NdCopy& call, Site site);
#pragma GCC visibility pop

}  // namespace wbsim
