// The latest write, or read, of every byte of one writable GM buffer, as runs of bytes that share a stamp.
#pragma once

#include <algorithm>

#include "pages.h"
#include "types.h"

namespace wbsim {

struct GmStamp {
    enum Kind : uint8_t { kLoad, kStore, kAtomicStore, kScalar };

    uint32_t epoch;  // 0 for bytes that nothing has touched
    uint8_t core;
    SiteId site;
    Kind kind;
    bool shared;  // other cores made the same kind of access, with nothing ordering them

    static constexpr uint32_t kLastEpoch = (1u << 29) - 1;

    uint64_t pack() const { return uint64_t(epoch) << 23 | uint64_t(core) << 15 | site << 3 | kind << 1 | shared; }
    static GmStamp unpack(uint64_t bits) {
        return {uint32_t(bits >> 23), uint8_t(bits >> 15), SiteId(bits >> 3 & 0xfff), Kind(bits >> 1 & 3),
                bool(bits & 1)};
    }
};

class RunMap {
  public:
    explicit RunMap(uint64_t bytes) : count_(divide_up(bytes, kPageBytes)), pages_(count_) {}
    ~RunMap();

    bool is_empty() const { return is_empty_; }
    uint64_t host_bytes() const { return is_empty_ ? 0 : count_ * sizeof(Page) + run_bytes_; }

    // Calls visit(packed stamp, begin, end) for each touched run in the range.
    template <class Visit>
    void for_each(uint64_t begin, uint64_t end, Visit visit) const {
        if (is_empty_) return;
        for_each_page(begin, end, [&](const Page& page, uint64_t base, uint32_t from, uint32_t to) {
            const uint64_t* runs = page.runs();
            for (uint32_t i = page.find(from), size = page.size(); i < size && start_of(runs[i]) < to; ++i) {
                if (!stamp_of(runs[i])) continue;
                const uint32_t run_end = i + 1 < size ? start_of(runs[i + 1]) : kPageBytes;
                visit(stamp_of(runs[i]), base + std::max(from, start_of(runs[i])), base + std::min(to, run_end));
            }
        });
    }

    void assign(uint64_t begin, uint64_t end, uint64_t stamp);

  private:
    static constexpr uint32_t kPageBytes = 4096;
    static constexpr int kStampBits = 52;

    // A run is its start in the page above its stamp. A page of zeros is one untouched run.
    struct Page {
        union {
            uint64_t only;
            uint64_t* many;
        };
        uint32_t extra, capacity;

        uint32_t size() const { return extra + 1; }
        const uint64_t* runs() const { return capacity ? many : &only; }
        uint64_t* runs() { return capacity ? many : &only; }
        uint32_t find(uint32_t offset) const {
            const uint64_t* first = runs();
            if (start_of(first[extra]) <= offset) return extra;
            return uint32_t(std::upper_bound(first, first + extra, run_of(offset, low_bits(kStampBits))) - first - 1);
        }
    };

    static uint64_t run_of(uint32_t start, uint64_t stamp) { return uint64_t(start) << kStampBits | stamp; }
    static uint32_t start_of(uint64_t run) { return uint32_t(run >> kStampBits); }
    static uint64_t stamp_of(uint64_t run) { return run & low_bits(kStampBits); }

    template <class Visit>
    void for_each_page(uint64_t begin, uint64_t end, Visit visit) const {
        for (uint64_t base = begin - begin % kPageBytes; base < end; base += kPageBytes) {
            visit(pages_[base / kPageBytes], base, uint32_t(std::max(begin, base) - base),
                  uint32_t(std::min<uint64_t>(end - base, kPageBytes)));
        }
    }
    void assign_in(Page& page, uint32_t from, uint32_t to, uint64_t stamp);

    uint64_t count_, run_bytes_ = 0;
    Pages<Page> pages_;
    bool is_empty_ = true;
};

}  // namespace wbsim
