// The latest accesses of one pipe to a local memory, as ranges. A loop comes back to the same few, and each then takes
// the place of its last, so a mark or a check costs the same whatever the size of the tile.
#pragma once

#include "machine/types.h"

namespace wbsim {

class RecentMarks {
  public:
    struct Mark {
        uint32_t begin, end, epoch;
        SiteId site;
    };

    // Calls keep(mark) for an old one that has to make room. They leave in the order they came.
    template <class Keep>
    void add(Mark mark, Keep keep) {
        const uint32_t last = (next_ - 1) % kCount;
        if (mark.begin && mark.begin % kBlockBytes == 0 && ends_[last] == mark.begin && epochs_[last] == mark.epoch &&
            sites_[last] == mark.site) {
            mark.begin = begins_[last];
            next_ = last;
        } else if (ends_[next_]) {
            keep(at(next_));
        }
        // Whole-vector steps spare the host a stall on narrow stores.
        for (uint32_t first = 0; first < kCount; first += kLanes) {
            const Lanes begins = load<Lanes>(begins_ + first), ends = load<Lanes>(ends_ + first);
            const auto is_new = Lanes{0, 1, 2, 3, 4, 5, 6, 7} + first == next_;
            const Lanes epochs = load<Lanes>(epochs_ + first);
            const Truths is_same = (begins == mark.begin) & (ends == mark.end);
            const Truths is_covered = (begins >= mark.begin) & (ends <= mark.end) & (epochs < mark.epoch);
            const Lanes kept = is_same | is_covered ? Lanes{} : ends;
            store(begins_ + first, is_new ? Lanes{} + mark.begin : begins);
            store(ends_ + first, is_new ? Lanes{} + mark.end : kept);
            store(epochs_ + first, is_new ? Lanes{} + mark.epoch : epochs);
        }
        sites_[next_] = mark.site;
        next_ = (next_ + 1) % kCount;
    }

    bool has_newer(uint32_t floor, uint32_t begin, uint32_t end) const {
        Truths found = {};
        for (uint32_t first = 0; first < kCount; first += kLanes) {
            found |= (load<Lanes>(epochs_ + first) > floor) & (load<Lanes>(begins_ + first) < end) &
                     (load<Lanes>(ends_ + first) > begin);
        }
        return has_sign(found);
    }

    // Gives up all of them, oldest first.
    template <class Keep>
    void empty_into(Keep keep) {
        for (uint32_t age = 0; age < kCount; ++age) {
            if (const uint32_t slot = (next_ + age) % kCount; ends_[slot]) keep(at(slot));
        }
        std::memset(ends_, 0, sizeof ends_);
    }

  private:
    static constexpr uint32_t kCount = 16, kLanes = 8;
    using Lanes = uint32_t __attribute__((vector_size(4 * kLanes)));
    using Truths = int32_t __attribute__((vector_size(4 * kLanes)));

    Mark at(uint32_t slot) const { return {begins_[slot], ends_[slot], epochs_[slot], sites_[slot]}; }

    static bool has_sign(Truths lanes) {
#ifdef __AVX__
        using Floats = float __attribute__((vector_size(4 * kLanes)));
        return __builtin_ia32_movmskps256(Floats(lanes));
#else
        return (lanes[0] | lanes[1] | lanes[2] | lanes[3] | lanes[4] | lanes[5] | lanes[6] | lanes[7]) < 0;
#endif
    }

    alignas(64) uint32_t begins_[kCount] = {};
    uint32_t ends_[kCount] = {};  // 0 where a slot is free
    uint32_t epochs_[kCount] = {};
    SiteId sites_[kCount] = {};
    uint32_t next_ = 0;
};

}  // namespace wbsim
