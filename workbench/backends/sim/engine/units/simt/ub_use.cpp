#include "units/simt/ub_use.h"

#include "units/vector/instruction.h"

namespace wbsim::simt {

void UbUse::end(Instruction& job) {
    std::vector<Stretch> stretches;
    std::sort(touched_.begin(), touched_.end());
    for (const uint32_t index : touched_) {
        const Touch touch = std::exchange(blocks_[index], {});
        const bool writes = index >= blocks_.size() / 2;
        const uint32_t base = index % uint32_t(blocks_.size() / 2) * kBlockBytes;
        for (uint64_t bytes = touch.bytes; bytes;) {
            const uint32_t from = uint32_t(__builtin_ctzll(bytes)),
                           to = from + uint32_t(__builtin_ctzll(~(bytes >> from)));
            bytes &= ~low_bits(to);
            Stretch* last = stretches.empty() ? nullptr : &stretches.back();
            if (last && last->end == base + from && last->site == touch.site && last->writes == writes &&
                last->ref.buffer == touch.buffer) {
                last->end = base + to;
            } else {
                stretches.push_back({{base + from, touch.buffer}, base + to, touch.site, writes});
            }
        }
    }
    touched_.clear();
    // What the threads read, they may have written themselves.
    for (const Stretch& one : stretches) {
        if (one.writes) job.core.ub().shadow.note_written(one.ref.address, one.end);
    }
    job.start_with(stretches);
}

}  // namespace wbsim::simt
