#include "sync/polling.h"

#include "checks/gm_races.h"
#include "machine/core.h"

namespace wbsim {

template <class Visit>
void Polling::for_each_unordered(const Core& core, const uint8_t* begin, uint32_t bytes, Visit visit) {
    for (const Core* other : core.rendezvous.cores()) {
        for (const Flag& flag : other->polling.flags_) {
            if (flag.begin < begin + bytes && begin < flag.end && is_concurrent(core, flag.stamp)) visit(flag);
        }
    }
}

void Polling::note_flag(Core& core, const uint8_t* begin, uint32_t bytes, Pipe pipe) {
    if (flags_.size() < kFlagsKept) flags_.emplace_back();
    Flag& flag = flags_[flags_noted_++ % kFlagsKept];
    flag.begin = begin;
    flag.end = begin + bytes;
    flag.stamp = {core.order.epoch(), uint8_t(core.index), core.site, pipe};
    flag.release.take(core, pipe);
    std::memcpy(flag.before, begin, bytes);
}

bool Polling::polls(Core& core, const uint8_t* begin) {
    if (begin == awaited_ && core.site == tried_.back()) {
        core.sites[core.site].polls = true;
        core.findings.withdraw("core_race", core.site);
        awaited_ = nullptr;
    }
    return core.sites[core.site].polls;
}

void Polling::show_old_value(Core& core, const uint8_t* begin, uint32_t bytes, uint8_t* seen) {
    if (std::find(tried_.begin(), tried_.end(), core.site) != tried_.end()) return;
    bool differs = false;
    for_each_unordered(core, begin, bytes, [&](const Flag& flag) {
        const uint8_t *from = std::max(begin, flag.begin), *old = flag.before + (from - flag.begin);
        const size_t shared = size_t(std::min(begin + bytes, flag.end) - from);
        if (std::memcmp(from, old, shared) == 0) return;
        std::memcpy(seen + (from - begin), old, shared);
        differs = true;
    });
    if (!differs) return;
    tried_.push_back(core.site);
    awaited_ = begin;
}

void Polling::acquire(Core& core, const uint8_t* begin, uint32_t bytes) {
    for_each_unordered(core, begin, bytes,
                       [&](const Flag& flag) { merge(core.acquired, flag.release.clock(core.sites)); });
}

}  // namespace wbsim
