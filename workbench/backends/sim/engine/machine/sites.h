// Source lines, interned so that shadow state and timing records can name one in twelve bits.
#pragma once

#include <vector>

#include "machine/parts.h"

namespace wbsim {

// What happened at one source line, over all blocks.
struct SiteUse {
    const char* file;
    int line;
    uint64_t calls = 0;
    double busy_ns[kPipes] = {};
    uint64_t full_barriers = 0;
    bool orders_cores = false;    // a flag between cores has relied on this barrier
    bool polls = false;           // it waits for a flag in GM
    PipePairs needed_flags = {};  // one for each hazard that only this barrier ordered
    double conflict_cycles = 0;
    uint64_t transfers = 0, transfer_bytes = 0;
};

class Sites {
  public:
    static constexpr unsigned kBits = 12;

    Sites() { uses_.reserve(size_t(1) << kBits), uses_.push_back({"", 0}); }

    SiteId intern(Site site) {
        Slot& slot = recent_[(unsigned(site.line) ^ reinterpret_cast<uintptr_t>(site.file) * 31) % kRecent];
        if (slot.file != site.file || slot.line != site.line) slot = {site.file, int(site.line), search(site)};
        return slot.id;
    }
    SiteUse& operator[](SiteId id) { return uses_[id]; }
    const std::vector<SiteUse>& all() const { return uses_; }

  private:
    struct Slot {
        const char* file;
        int line;
        SiteId id;
    };
    static constexpr unsigned kRecent = 1024;

    // Lines past the table's size share id 0, which has no place.
    __attribute__((noinline)) SiteId search(Site site) {
        for (size_t id = 1; id < uses_.size(); ++id) {
            if (uses_[id].line == site.line && std::strcmp(uses_[id].file, site.file) == 0) return SiteId(id);
        }
        if (uses_.size() == size_t(1) << kBits) return 0;
        uses_.push_back({site.file, int(site.line)});
        return SiteId(uses_.size() - 1);
    }

    Slot recent_[kRecent] = {};
    std::vector<SiteUse> uses_;
};

}  // namespace wbsim
