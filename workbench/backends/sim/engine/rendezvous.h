// Synchronisation between cores.
#pragma once

#include <map>
#include <vector>

#include "types.h"

namespace wbsim {

// For each physical core, its last epoch that is known to have finished.
using CoreClock = std::vector<uint32_t>;

struct Rendezvous {
    struct Word {
        CoreClock clock, previous;  // of the last two posts
        int32_t arrivals = 0;
    };

    CoreClock settled;  // what every core knows, from SyncAll and earlier launches
    std::map<const uint8_t*, Word> words;
    uint64_t phase = 1;  // goes up whenever `settled` does
    uint64_t posts = 0;
};

// Every core has arrived at SyncAll, or a launch has ended.
void settle_all_cores();
// Names the cores that wait for ever, once timing has nothing left to do.
void report_barrier_deadlock();

}  // namespace wbsim
