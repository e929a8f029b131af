#include "units/reg/value.h"

namespace wbsim::reg {

void Value::join(const Vector* pair) {
    const uint32_t half = size / 2;
    has_doubts = false;
    for (uint32_t part = 0; part < 2; ++part) {
        for (uint32_t byte = 0; byte < kBytes; ++byte) {
            const uint32_t place = byte / half * size + part * half + byte % half;
            bytes[place] = pair[part].bytes[byte];
            if (pair[part].doubted_in == function_number) doubts()[place] = pair[part].doubts[byte];
        }
    }
}

void Value::split(Vector* pair) const {
    const uint32_t half = size / 2;
    for (uint32_t part = 0; part < 2; ++part) {
        pair[part].doubted_in = has_doubts ? function_number : 0;
        for (uint32_t byte = 0; byte < kBytes; ++byte) {
            const uint32_t place = byte / half * size + part * half + byte % half;
            pair[part].bytes[byte] = bytes[place];
            if (has_doubts) pair[part].doubts[byte] = doubts_[place];
        }
    }
}

void Value::replace_others(const Predicate* mask, const Value* other) {
    Value zero(format);
    if (!other) zero.clear();
    for (uint32_t word = 0; word < 4; ++word) {
        for (uint64_t left = ~mask->bits[word] & lane_bits(mask_bits()); left; left &= left - 1) {
            const uint32_t lane = (64 * word + uint32_t(__builtin_ctzll(left))) >> __builtin_ctz(mask_bits());
            copy_lane(lane, other ? *other : zero, lane);
        }
    }
    for (uint32_t lane = 0; reg::has_doubts(mask) && lane < lanes(); ++lane)
        add_doubt(lane, doubt_of(mask, lane * mask_bits()));
}

}  // namespace wbsim::reg
