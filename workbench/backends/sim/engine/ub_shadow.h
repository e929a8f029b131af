// The latest access of each kind to every byte of one core's UB.
#pragma once

#include <algorithm>

#include "pages.h"
#include "types.h"

namespace wbsim {

// Stamps only grow, so nothing is ever cleared: a byte's stamp is the largest of those that cover it. Whole blocks
// take one stamp, and only partly touched blocks take one for each byte.
class StampMap {
  public:
    explicit StampMap(uint32_t bytes) : blocks_(bytes / kBlockBytes), memory_(2 * size_t(blocks_) + bytes) {}

    static uint64_t stamp(uint32_t epoch, SiteId site) { return uint64_t(epoch) << 32 | site; }
    static uint32_t epoch_of(uint64_t stamp) { return uint32_t(stamp >> 32); }
    static SiteId site_of(uint64_t stamp) { return SiteId(stamp); }

    void mark(uint32_t begin, uint32_t end, uint64_t stamp) {
        newest_ = epoch_of(stamp);
        lowest_ = std::min(lowest_, begin);
        highest_ = std::max(highest_, end);
        const uint32_t first = uint32_t(divide_up(begin, kBlockBytes)), last = end / kBlockBytes;
        if (first > last) return mark_part(begin, end, stamp);
        std::fill(whole() + first, whole() + last, stamp);
        if (begin % kBlockBytes) mark_part(begin, first * kBlockBytes, stamp);
        if (end % kBlockBytes) mark_part(last * kBlockBytes, end, stamp);
    }

    // The newest stamp on these bytes if its epoch is above `floor`, else 0.
    uint64_t newer_than(uint32_t floor, uint32_t begin, uint32_t end) const {
        if (newest_ <= floor || begin >= highest_ || end <= lowest_) return 0;
        const uint32_t first = begin / kBlockBytes, last = uint32_t(divide_up(end, kBlockBytes));
        uint64_t newest = largest(whole(), first, last);
        if (newest_part_ > floor && epoch_of(largest(part(), first, last)) > floor) {
            for (uint32_t block = first; block < last; ++block) {
                if (epoch_of(part()[block]) <= floor) continue;
                const uint32_t from = std::max(begin, block * kBlockBytes),
                               to = std::min(end, (block + 1) * kBlockBytes);
                newest = std::max(newest, largest(bytes(), from, to));
            }
        }
        return epoch_of(newest) > floor ? newest : 0;
    }

  private:
    uint64_t* whole() const { return memory_.data(); }
    uint64_t* part() const { return memory_.data() + blocks_; }
    uint64_t* bytes() const { return memory_.data() + 2 * size_t(blocks_); }

    static uint64_t largest(const uint64_t* stamps, uint32_t begin, uint32_t end) {
        uint64_t result = 0;
        for (uint32_t i = begin; i < end; ++i) result = std::max(result, stamps[i]);
        return result;
    }

    void mark_part(uint32_t begin, uint32_t end, uint64_t stamp) {
        newest_part_ = epoch_of(stamp);
        part()[begin / kBlockBytes] = stamp;
        std::fill(bytes() + begin, bytes() + end, stamp);
    }

    uint32_t blocks_;
    Pages<uint64_t> memory_;
    uint32_t newest_ = 0, newest_part_ = 0, lowest_ = ~0u, highest_ = 0;
};

struct UbShadow {
    explicit UbShadow(uint32_t bytes)
        : scalar_writes(bytes),
          scalar_reads(bytes),
          vector_writes(bytes),
          vector_reads(bytes),
          loads(bytes),
          stores(bytes),
          written(bytes / kBlockBytes) {}

    StampMap scalar_writes, scalar_reads;  // kept only without auto-sync
    StampMap vector_writes, vector_reads;
    StampMap loads, stores;  // MTE2 writes UB, and MTE3 reads it
    Pages<uint8_t> written;  // for each block, whether anything has written to it
};

}  // namespace wbsim
