// The arithmetic of Mmad.
#pragma once

#include "units/cube/access.h"

namespace wbsim::cube {

struct Product {
    enum Rounding { kExact, kTiesToEven, kTiesAway };  // of float inputs, to HF32

    Type type;
    uint32_t m, n, k;
    uint32_t a_fractals_across;
    const uint8_t *a, *b;
    const uint8_t* sparse_indices;  // or null
    const uint8_t* bias;            // or null
    uint8_t* c;
    bool accumulates;
    Rounding rounding;
    bool is_newer = false;  // A is Nz and not Zz, and HF32 keeps a bit less
};

// Adds along k in order, so results repeat on every host. A card's order is not published.
void multiply(const Product& product);

}  // namespace wbsim::cube
