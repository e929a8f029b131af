// The registers that one call leaves for later ones.
#pragma once

#include <vector>

#include "machine/types.h"
#include "wbsim/nested_copies.h"

namespace wbsim {

struct MaskRegister {
    bool is_counter = false;
    uint64_t low = ~uint64_t(0), high = ~uint64_t(0);
    SiteId counter_set_at = 0;
};

struct LoopMode {
    CopyLoops loops = {};
    SiteId set_at = 0;
    bool is_on = false;
};

struct AtomicRegister {
    Atomic mode = Atomic::kNone;
    Type type = Type::kF32;
    SiteId set_at = 0;
};

// Nothing sets them for a new block, so those that have no default start as garbage.
class Registers {
  public:
    Registers() {
        values_.fill(~uint64_t(0));
        compare.fill(kPoison);
        (*this)[Register::kControl] = kKeepsInfinities;
        (*this)[Register::kStoreAtomic] = 0;
    }

    uint64_t& operator[](Register which) { return values_[int(which)]; }

    std::array<uint8_t, 16> compare;  // a bit for each lane, a scalar, or the address of Select's bits
    bool has_deq_scale = false;
    std::vector<Watch> watches;

  private:
    std::array<uint64_t, int(Register::kCount)> values_;
};

}  // namespace wbsim
