// What `<<<>>>` can give on the 950, beyond a number of blocks.
#pragma once

#include <cstdint>

namespace wbsim {

struct LaunchShape {
    uint32_t grid[3], threads[3];  // zeros, unless the entry is itself a thread function
    uint32_t dynamic_ub_bytes;
};

}  // namespace wbsim
