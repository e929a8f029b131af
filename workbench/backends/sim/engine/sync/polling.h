// Polling that a kernel writes by hand: a loop that reads a flag in GM until another core has changed it.
//
// A read that races with a flag's store may see the value from before it. So the first such read at each line is given
// that value. If the core then looks again, with no store between, the line polls: its reads race with nothing, and
// what follows them is ordered after the stores that they see.
#pragma once

#include <vector>

#include "checks/gm_shadow.h"
#include "sync/order.h"
#include "sync/rendezvous.h"

namespace wbsim {

class Polling {
  public:
    // A flag is set by a scalar line that is flushed, or by a copy of integers no longer than one. A single copy may
    // read every core's flag.
    static constexpr uint32_t kMostFlagBytes = 64, kMostLookBytes = 4096;

    // Call before the bytes change.
    void note_flag(Core& core, const uint8_t* begin, uint32_t bytes, Pipe pipe);
    void note_store() { awaited_ = nullptr; }

    // Whether the core's line polls, given that it now reads afresh at `begin`.
    bool polls(Core& core, const uint8_t* begin);
    // For a read that has raced. `seen` holds what it read.
    void show_old_value(Core& core, const uint8_t* begin, uint32_t bytes, uint8_t* seen);
    // For a read that polls.
    static void acquire(Core& core, const uint8_t* begin, uint32_t bytes);

  private:
    static constexpr size_t kFlagsKept = 32;

    struct Flag {
        const uint8_t *begin, *end;
        GmStamp stamp;
        Release release;
        uint8_t before[kMostFlagBytes];
    };

    // Calls visit(flag) for each store to the range that nothing has ordered before the core.
    template <class Visit>
    static void for_each_unordered(const Core& core, const uint8_t* begin, uint32_t bytes, Visit visit);

    std::vector<Flag> flags_;  // this core's latest
    size_t flags_noted_ = 0;
    std::vector<SiteId> tried_;         // the lines that have been given an old value
    const uint8_t* awaited_ = nullptr;  // where the last of them read
};

}  // namespace wbsim
