// Small loads from inputs into UB whose bytes have not moved yet. A gather's rows are rarely in the host's cache, and
// it fetches many at once far faster than one by one. Whoever touches UB has the loads in that range land first.
#pragma once

#include <algorithm>

#include "machine/types.h"

namespace wbsim {

class LateLoads {
  public:
    static constexpr uint32_t kMostBytes = 1024;

    // Whole blocks only.
    void add(uint8_t* ub, uint32_t address, const uint8_t* from, uint32_t bytes) {
        if (count_ == kMost) land();
        loads_[count_++] = {ub + address, from, bytes};
        begin_ = std::min(begin_, address);
        end_ = std::max(end_, address + bytes);
    }
    void land_in(uint32_t begin, uint64_t end) {
        if (begin < end_ && begin_ < end) land();
    }
    __attribute__((noinline)) void land() {
        const Load* const last = loads_ + std::exchange(count_, 0);
        const Load* fetched = loads_;
        for (const Load* load = loads_; load < last; ++load) {
            for (; fetched < last && fetched <= load + kAhead; ++fetched) {
                for (uint32_t byte = 0; byte < fetched->bytes; byte += 64) __builtin_prefetch(fetched->from + byte);
            }
            const auto [to, from, bytes] = *load;
            for (uint32_t byte = 0; byte < bytes; byte += kBlockBytes) std::memcpy(to + byte, from + byte, kBlockBytes);
        }
        begin_ = UINT32_MAX, end_ = 0;
    }

  private:
    static constexpr uint32_t kMost = 32, kAhead = 8;
    struct Load {
        uint8_t* to;
        const uint8_t* from;
        uint32_t bytes;
    };

    uint32_t begin_ = UINT32_MAX, end_ = 0;  // in UB, around them all
    uint32_t count_ = 0;
    Load loads_[kMost];
};

}  // namespace wbsim
