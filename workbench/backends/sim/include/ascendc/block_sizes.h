// The constants that host code has too, through tiling_api.h.
#pragma once

#include <stdint.h>

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;

}  // namespace AscendC
