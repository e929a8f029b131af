// How much of each recent load is used. A load has no mask, so at a tensor's end it reads bytes that another pipe may
// own. They count as read only as far as the masks of the instructions that take the value reach.
#pragma once

#include "units/reg/value.h"

namespace wbsim::reg {

class LoadUse {
  public:
    // A register names the loads that its lanes rest on by a bit for each slot.
    static constexpr unsigned kSlots = 64;

    void use_whole(uint64_t loads) { whole_ |= loads; }
    void use_under(const Predicate& mask, uint64_t loads) {
        uint16_t end = 0;
        for (unsigned word = 0; word < 4; ++word) {
            if (mask.bits[word]) end = uint16_t(round_up(64 * word + 64 - __builtin_clzll(mask.bits[word]), 8));
        }
        for (masked_ |= loads; loads; loads &= loads - 1) {
            uint16_t& known = ends_[__builtin_ctzll(loads)];
            known = std::max(known, end);
        }
    }

    // Frees a slot, and gives how many of its load's bytes were used. Where nothing has told, that is all.
    uint32_t take(unsigned slot, uint32_t bytes) {
        const uint64_t bit = uint64_t(1) << slot;
        const uint32_t end = std::exchange(ends_[slot], 0);
        const bool is_partial = masked_ & ~whole_ & bit;
        whole_ &= ~bit, masked_ &= ~bit;
        return is_partial ? bytes * end / kBytes : bytes;
    }

  private:
    uint64_t whole_ = 0, masked_ = 0;
    uint16_t ends_[kSlots] = {};  // in bits of a mask
};

}  // namespace wbsim::reg
