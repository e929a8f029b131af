// The latest access of each pipe to every byte of one local memory.
#pragma once

#include <algorithm>
#include <memory>

#include "checks/recent_marks.h"
#include "machine/parts.h"
#include "memory/pages.h"

namespace wbsim {

// Stamps only grow, so nothing is ever cleared: a byte's stamp is the largest of those that cover it. Whole blocks
// take one stamp, and only partly touched blocks take one for each byte. A mark is stamped there only once
// it has left the recent ones.
class StampMap {
  public:
    explicit StampMap(uint32_t bytes)
        : recent_(bytes ? std::make_unique<RecentMarks>() : nullptr),
          blocks_(bytes / kBlockBytes),
          memory_(2 * size_t(blocks_) + bytes) {}

    static uint64_t stamp(uint32_t epoch, SiteId site) { return uint64_t(epoch) << 32 | site; }
    static uint32_t epoch_of(uint64_t stamp) { return uint32_t(stamp >> 32); }
    static SiteId site_of(uint64_t stamp) { return SiteId(stamp); }

    void mark(uint32_t begin, uint32_t end, uint64_t stamp) {
        note(begin, end, stamp);
        recent_->add({begin, end, epoch_of(stamp), site_of(stamp)}, [&](RecentMarks::Mark old) { keep(old); });
    }
    // For more ranges than the recent marks would hold. `ranges` calls its argument with each.
    template <class Ranges>
    void mark_many(uint64_t stamp, Ranges ranges) {
        keep_all();
        ranges([&](uint32_t begin, uint32_t end) { note(begin, end, stamp), put(begin, end, stamp); });
    }

    // Whether any of these bytes may have a stamp above epoch `floor`. It is quick, and never wrongly says no.
    bool may_be_newer(uint32_t floor, uint32_t begin, uint32_t end) const {
        if (newest_ <= floor || begin >= highest_ || end <= lowest_) return false;
        return recent_->has_newer(floor, begin, end) || (newest_kept_ > floor && has_kept_newer(floor, begin, end));
    }

    uint64_t newest_on(uint32_t floor, uint32_t begin, uint32_t end) {
        keep_all();
        const uint32_t first = begin / kBlockBytes, last = uint32_t(divide_up(end, kBlockBytes));
        uint64_t newest = *std::max_element(whole() + first, whole() + last);
        for (uint32_t block = first; newest_part_ > floor && block < last; ++block) {
            if (epoch_of(part()[block]) <= floor) continue;
            const uint32_t from = std::max(begin, block * kBlockBytes), to = std::min(end, (block + 1) * kBlockBytes);
            newest = std::max(newest, *std::max_element(bytes() + from, bytes() + to));
        }
        return newest;
    }

  private:
    uint64_t* whole() const { return memory_.data(); }
    uint64_t* part() const { return memory_.data() + blocks_; }
    uint64_t* bytes() const { return memory_.data() + 2 * size_t(blocks_); }

    // Most ranges are a few dozen stamps, where a general loop spends its time starting and stopping. These go four at
    // a time, and let the last step overlap the one before.
    using Four = int64_t __attribute__((vector_size(32)));

    static void fill(uint64_t* stamps, uint32_t count, uint64_t stamp) {
        if (count < 4) {
            if (count) stamps[0] = stamps[count / 2] = stamps[count - 1] = stamp;
            return;
        }
        const Four four = Four{} + int64_t(stamp);
        for (uint32_t i = 0; i < count - 4; i += 4) store(stamps + i, four);
        store(stamps + count - 4, four);
    }

    static bool any_above(const uint64_t* stamps, uint32_t count, uint32_t floor) {
        const uint64_t limit = stamp(floor, UINT16_MAX);
        if (count < 4) return std::max({stamps[0], stamps[count / 2], stamps[count - 1]}) > limit;
        Four signs = int64_t(limit) - load<Four>(stamps + count - 4);
        for (uint32_t i = 0; i < count - 4; i += 4) signs |= int64_t(limit) - load<Four>(stamps + i);
        return (signs[0] | signs[1] | signs[2] | signs[3]) < 0;
    }

    __attribute__((noinline)) bool has_kept_newer(uint32_t floor, uint32_t begin, uint32_t end) const {
        const uint32_t first = begin / kBlockBytes, count = uint32_t(divide_up(end, kBlockBytes)) - first;
        return any_above(whole() + first, count, floor) ||
               (newest_part_ > floor && any_above(part() + first, count, floor));
    }

    void note(uint32_t begin, uint32_t end, uint64_t stamp) {
        newest_ = epoch_of(stamp);
        lowest_ = std::min(lowest_, begin);
        highest_ = std::max(highest_, end);
    }

    __attribute__((noinline)) void keep(RecentMarks::Mark mark) {
        put(mark.begin, mark.end, stamp(mark.epoch, mark.site));
    }
    __attribute__((noinline)) void keep_all() {
        recent_->empty_into([&](RecentMarks::Mark old) { keep(old); });
    }

    void put(uint32_t begin, uint32_t end, uint64_t stamp) {
        newest_kept_ = epoch_of(stamp);
        const uint32_t first = uint32_t(divide_up(begin, kBlockBytes)), last = end / kBlockBytes;
        if (first > last) return mark_part(begin, end, stamp);
        fill(whole() + first, last - first, stamp);
        if (begin % kBlockBytes) mark_part(begin, first * kBlockBytes, stamp);
        if (end % kBlockBytes) mark_part(last * kBlockBytes, end, stamp);
    }

    __attribute__((noinline)) void mark_part(uint32_t begin, uint32_t end, uint64_t stamp) {
        newest_part_ = epoch_of(stamp);
        part()[begin / kBlockBytes] = stamp;
        fill(bytes() + begin, end - begin, stamp);
    }

    std::unique_ptr<RecentMarks> recent_;
    uint32_t blocks_;
    Pages<uint64_t> memory_;
    uint32_t newest_ = 0, newest_kept_ = 0, newest_part_ = 0, lowest_ = ~0u, highest_ = 0;
};

class LocalShadow {
  public:
    LocalShadow(const MemoryPaths& paths, uint32_t bytes)
        : written_(bytes ? bytes / kBlockBytes + 1 : 0), maps_(array_of<2 * kPipes>([&](size_t index) {
              return StampMap(paths.allows(Pipe(index / 2), index % 2) ? bytes : 0);
          })) {}

    // The reads or the writes of a pipe, which must have a path to this memory.
    StampMap& of(Pipe pipe, bool writes) { return maps_[2 * pipe + writes]; }

    // Whether anything has written to a byte is kept for whole blocks.
    void note_written(uint32_t begin, uint32_t end) {
        constexpr uint64_t kOnes = 0x0101010101010101;
        uint8_t *first = written_.data() + begin / kBlockBytes, *last = written_.data() + divide_up(end, kBlockBytes);
        *first = 1;
        if (last - first >= 8 && last - first <= 16) return store(first, kOnes), store(last - 8, kOnes);
        if (last - first > 1) std::fill(first, last, 1);
    }
    bool is_written(uint32_t address) const { return written_[address / kBlockBytes]; }
    bool is_any_written(uint32_t begin, uint64_t end) const {
        const uint8_t *first = written_.data() + begin / kBlockBytes,
                      *last = written_.data() + divide_up(end, kBlockBytes);
        return std::find(first, last, 1) != last;
    }
    void forget_written(uint32_t end) { std::fill_n(written_.data(), end / kBlockBytes, 0); }

  private:
    Pages<uint8_t> written_;
    std::array<StampMap, 2 * kPipes> maps_;
};

}  // namespace wbsim
