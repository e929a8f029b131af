// The constants that host code has too, through tiling_api.h.
#pragma once

#include <stdint.h>

namespace AscendC {

// Their types differ between the two sides, which decides the template that a call with one of them finds.
#if defined(__CCE__) || defined(WB_IN_KERNEL_FILE)
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
#else
constexpr uint32_t ONE_BLK_SIZE = 32, BLOCK_CUBE = 16;
#endif

}  // namespace AscendC
