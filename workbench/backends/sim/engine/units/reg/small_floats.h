// The 950's floats of 8 and 4 bits.
#pragma once

#include "wbsim/reg.h"

namespace wbsim::reg {

float decode(Element element, uint8_t bits);

struct Rounding {
    uint8_t mode;  // a RoundMode
    bool saturates, keeps_nan;
    double threshold;  // for CAST_HYBRID: from how far between two neighbours a value goes to the larger
};
uint8_t encode(Element element, float value, Rounding rounding);

}  // namespace wbsim::reg
