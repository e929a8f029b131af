// One core's write-back cache for scalar access to GM. It is coherent with neither transfers nor other cores.
#pragma once

#include <vector>

#include "memory/gm_buffer.h"

namespace wbsim {

struct Core;

class ScalarCache {
  public:
    static constexpr uint32_t kLineSize = 64;

    struct Line {
        uint64_t tag;  // the line's number plus one, or 0
        GmBuffer* buffer;
        uint64_t dirty;   // a bit for each byte
        uint64_t unsure;  // the same, for bytes that another block may have written only after the fill
        SiteId written_at, filled_at;
        alignas(16) uint8_t data[kLineSize], as_filled[kLineSize];
    };

    bool is_dirty(uint64_t address) const {
        const Line* line = find(address);
        return line && line->dirty >> address % kLineSize & 1;
    }
    bool holds(uint64_t address) const { return find(address); }
    // The line that holds a byte of a buffer, filled first if need be.
    Line& fetch(Core& core, GmBuffer& buffer, uint64_t offset);
    // How many lines of these bytes of the stack were not cached. They are now.
    uint32_t fetch_stack(uintptr_t address, uint64_t bytes);
    void flush_line(Core& core, uint64_t address);
    void flush_all(Core& core, bool is_asked);  // by the kernel, and not by the end of its block

  private:
    static constexpr uint32_t kSets = 128, kWays = 4;  // 32 KiB

    Line* find(uint64_t address) const {
        Line* set = &lines_[address / kLineSize % kSets * kWays];
        for (uint32_t way = 0; way < kWays; ++way) {
            if (set[way].tag == address / kLineSize + 1) return set + way;
        }
        return nullptr;
    }
    // A line that the kernel flushes may hold a flag. At the end of a block, the launch cost covers the time.
    enum Cause { kReplaced, kFlushed, kBlockEnded };
    void evict(Core& core, Line& line, Cause cause);

    Pages<Line> lines_{kSets * kWays};
    std::vector<uintptr_t> stack_lines_;  // the number of the line in each place. Their bytes stay on the host's stack
    uint8_t next_way_[kSets] = {};
    uint64_t used_sets_[kSets / 64] = {};
};

// Checks and times a scalar access, and gives the bytes in the cache that it is to use. Out of bounds, those are
// garbage.
uint8_t* cached_bytes(Core& core, const char* call, GmRef ref, uint32_t bytes, bool writes);

// Writing back the line that `dirtied` wrote to can undo the `other` write, at byte `offset`.
void report_line_conflict(const GmBuffer& buffer, uint64_t offset, GmStamp dirtied, GmStamp other);

}  // namespace wbsim
