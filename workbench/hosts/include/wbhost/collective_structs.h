// The tilings of collective communication, which some vector operators carry along unused. Their bytes are opaque.
#pragma once

#include <cstdint>

struct Mc2InitTiling {
    uint8_t reserved[64];
};

struct Mc2CcTiling {
    uint8_t reserved[512];
};
