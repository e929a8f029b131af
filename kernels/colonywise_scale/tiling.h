// What host.py works out for the kernel.
#pragma once

#include "../common/pipeline.h"

struct ColonywiseScaleTilingData {
    uint32_t total;  // elements
    uint32_t colonies;
    uint32_t sliceSize;     // consecutive elements that share a coefficient
    uint32_t tileSize;      // elements
    uint32_t heldColonies;  // coefficients in UB at once; 0 leaves them in GM
    uint32_t seedSize;      // factors that are gathered; the rest of a tile's are copies of those
    uint32_t buffers;
    uint32_t method;
};

namespace dense {

enum Method : uint32_t { BY_ELEMENT, BY_SLICE, BY_PATTERN };

__aicore__ inline Loop LoopOver(uint32_t tiles, const ColonywiseScaleTilingData& tiling) {
    const uint32_t tileBytes = AlignUp(tiling.tileSize * sizeof(float), BANK_PERIOD_BYTES);
    return {tiles, tileBytes, tileBytes, tiling.buffers, tiling.buffers > 1 ? 1u : 0u};
}

}  // namespace dense
