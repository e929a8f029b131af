// For a run without values: which bytes do not hold what they would with them.
#pragma once

#include "checks/gm_shadow.h"

namespace wbsim {

// Of UB. A cube core's memories hold no values at all.
class UnknownInUb {
  public:
    explicit UnknownInUb(uint32_t bytes) : marks_(bytes) {}

    void set(uint32_t begin, uint32_t end, bool is_unknown) {
        highest_ = std::max(highest_, end);
        std::memset(marks_.data() + begin, is_unknown, end - begin);
    }
    // The first byte that is unknown, or that is known. `end` if there is none.
    uint32_t find(uint32_t begin, uint32_t end, bool is_unknown) const {
        const void* found = std::memchr(marks_.data() + begin, is_unknown, end - begin);
        return found ? uint32_t(static_cast<const uint8_t*>(found) - marks_.data()) : end;
    }
    bool has_any(uint32_t begin, uint32_t end) const { return find(begin, end, true) < end; }
    // For a new block.
    void reset() {
        if (highest_) std::memset(marks_.data(), false, std::exchange(highest_, 0));
    }

  private:
    Pages<uint8_t> marks_;
    uint32_t highest_ = 0;
};

// Of one buffer in GM.
class UnknownInGm {
  public:
    UnknownInGm(uint64_t bytes, bool starts_unknown) : changed_(bytes), starts_unknown_(starts_unknown) {}

    void set(uint64_t begin, uint64_t end, bool is_unknown) {
        changed_.assign(begin, end, {is_unknown != starts_unknown_, 0, 0, Pipe(0)});
    }
    // Calls visit(begin, end) for each stretch of known bytes.
    template <class Visit>
    void for_each_known(uint64_t begin, uint64_t end, Visit visit) const {
        changed_.for_each(begin, end, [&](GmStamp, uint64_t from, uint64_t to) {
            if (starts_unknown_) return visit(from, to);
            if (begin < from) visit(begin, from);
            begin = to;
        });
        if (!starts_unknown_ && begin < end) visit(begin, end);
    }
    bool has_any(uint64_t begin, uint64_t end) const {
        uint64_t known = 0;
        for_each_known(begin, end, [&](uint64_t from, uint64_t to) { known += to - from; });
        return known < end - begin;
    }

  private:
    RunMap changed_;  // a stamp on the bytes that are not as they started
    const bool starts_unknown_;
};

}  // namespace wbsim
