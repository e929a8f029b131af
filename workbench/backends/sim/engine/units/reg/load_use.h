// How much of each recent load is used. A load has no mask, so at a tensor's end it reads bytes that another pipe may
// own. They count as read only as far as the masks of the instructions that take the value reach.
#pragma once

#include "units/reg/value.h"

namespace wbsim::reg {

// Of the loads with no mask. A set of them is a word whose lowest bit is the newest.
inline uint64_t load_count = 0;

class LoadUse {
  public:
    static constexpr unsigned kKept = 64;

    // A set as it is now, which was made when there had been `as_of` loads.
    static uint64_t aged(uint64_t loads, uint64_t as_of) {
        return load_count - as_of < kKept ? loads << (load_count - as_of) : 0;
    }

    // Returns the new load's set. The oldest must have been taken.
    uint64_t add() {
        whole_ <<= 1, masked_ <<= 1;
        ends_[load_count++ % kKept] = 0;
        return 1;
    }

    void use_whole(uint64_t loads) { whole_ |= loads; }
    void use_under(const Predicate& mask, uint64_t loads) {
        uint16_t end = 0;
        for (unsigned word = 0; word < 4; ++word) {
            if (mask.bits[word]) end = uint16_t(round_up(64 * word + 64 - __builtin_clzll(mask.bits[word]), 8));
        }
        for (masked_ |= loads; loads; loads &= loads - 1) {
            uint16_t& known = ends_[(load_count - 1 - __builtin_ctzll(loads)) % kKept];
            known = std::max(known, end);
        }
    }

    // How many of a load's bytes were used. Where nothing has told, that is all.
    uint32_t used_bytes(uint64_t number, uint32_t bytes) const {
        const bool is_partial = (masked_ & ~whole_) >> (load_count - 1 - number) & 1;
        return is_partial ? bytes * ends_[number % kKept] / kBytes : bytes;
    }

  private:
    uint64_t whole_ = 0, masked_ = 0;
    uint16_t ends_[kKept] = {};  // in bits of a mask
};

}  // namespace wbsim::reg
