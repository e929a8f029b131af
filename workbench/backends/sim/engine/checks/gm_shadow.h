// The latest accesses to every byte of one writable GM buffer, as runs of bytes that share a stamp.
#pragma once

#include <algorithm>
#include <map>

#include "machine/sites.h"
#include "memory/pages.h"

namespace wbsim {

struct GmStamp {
    uint32_t epoch;  // 0 for bytes that nothing has touched
    uint8_t core;
    SiteId site;
    Pipe pipe;
    bool is_atomic = false;
    bool has_rival = false;  // see SharedRuns

  private:
    // From the lowest bit: the two flags, the pipe, the site, the core, and the epoch in what is left.
    static constexpr int kPipeShift = 2, kPipeBits = 32 - __builtin_clz(kPipes - 1);
    static constexpr int kSiteShift = kPipeShift + kPipeBits, kCoreShift = kSiteShift + Sites::kBits;
    static constexpr int kEpochShift = kCoreShift + 8;

  public:
    static constexpr int kBits = 52;
    static constexpr unsigned kMostCores = 256;
    static constexpr uint32_t kLastEpoch = uint32_t(low_bits(kBits - kEpochShift));

    uint64_t pack() const {
        return uint64_t(epoch) << kEpochShift | uint64_t(core) << kCoreShift | site << kSiteShift | pipe << kPipeShift |
               is_atomic << 1 | has_rival;
    }
    static GmStamp unpack(uint64_t bits) {
        return {uint32_t(bits >> kEpochShift),
                uint8_t(bits >> kCoreShift),
                SiteId(bits >> kSiteShift & low_bits(Sites::kBits)),
                Pipe(bits >> kPipeShift & low_bits(kPipeBits)),
                bool(bits & 2),
                bool(bits & 1)};
    }
};

class RunMap {
  public:
    explicit RunMap(uint64_t bytes) : count_(divide_up(bytes, kPageBytes)), pages_(count_) {}
    ~RunMap();

    uint64_t host_bytes() const { return is_empty_ ? 0 : count_ * sizeof(Page) + run_bytes_; }

    // Calls visit(stamp, begin, end) for each touched run in the range.
    template <class Visit>
    void for_each(uint64_t begin, uint64_t end, Visit visit) const {
        if (is_empty_) return;
        for_each_page(begin, end, [&](const Page& page, uint64_t base, uint32_t from, uint32_t to) {
            const uint64_t* runs = page.runs();
            for (uint32_t i = page.find(from), size = page.size(); i < size && start_of(runs[i]) < to; ++i) {
                if (!stamp_of(runs[i])) continue;
                const uint32_t run_end = i + 1 < size ? start_of(runs[i + 1]) : kPageBytes;
                visit(GmStamp::unpack(stamp_of(runs[i])), base + std::max(from, start_of(runs[i])),
                      base + std::min(to, run_end));
            }
        });
    }

    void assign(uint64_t begin, uint64_t end, GmStamp stamp);
    bool has_any(uint64_t begin, uint64_t end) const {
        bool found = false;
        for_each(begin, end, [&](GmStamp, uint64_t, uint64_t) { found = true; });
        return found;
    }

    uint64_t phase = 0;  // Rendezvous::phase at the newest stamp. In later phases there is nothing here to race with.

  private:
    static constexpr uint32_t kPageBytes = 4096;
    static constexpr int kStampBits = GmStamp::kBits;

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

// Reads, or atomic updates, which many blocks may make to one byte with no order between them. Two from different
// blocks are enough to keep: whoever comes next without a barrier races with at least one.
struct SharedRuns {
    explicit SharedRuns(uint64_t bytes) : latest(bytes), rivals(bytes) {}

    uint64_t host_bytes() const { return latest.host_bytes() + rivals.host_bytes(); }

    RunMap latest;
    RunMap rivals;  // another block's, where the latest has `has_rival`
};

struct Writes {
    explicit Writes(uint64_t bytes) : plain(bytes), write_backs(bytes), atomics(bytes) {}

    uint64_t host_bytes() const {
        uint64_t bytes = plain.host_bytes() + write_backs.host_bytes() + atomics.host_bytes();
        for (const auto& of_core : repeated) bytes += of_core.second.host_bytes();
        return bytes;
    }

    RunMap plain;
    std::map<uint8_t, RunMap> repeated;  // by core: stores that another block has repeated, and that may yet land last
    RunMap write_backs;  // of scalar cache lines: pipe S on the bytes that were set, and MTE3 on the rest
    SharedRuns atomics;
    bool has_scalars = false;
};

}  // namespace wbsim
