// One allocation in global memory.
#pragma once

#include <memory>

#include "checks/gm_shadow.h"

namespace wbsim {

struct GmBuffer {
    int index;
    uint8_t* data;
    uint64_t bytes;
    uint64_t address;  // where timing places it, on a line boundary
    bool is_input;
    bool is_poisoned;  // it starts as garbage
    // An input has neither.
    std::unique_ptr<Writes> writes;
    std::unique_ptr<SharedRuns> reads;
    bool is_tiling = false;

    uint64_t address_of(const uint8_t* pointer) const { return address + uint64_t(pointer - data); }
};

}  // namespace wbsim
