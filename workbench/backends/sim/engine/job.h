// What the Python side asks for: a chip, buffers in shared memory, and launches. backends/sim/job.py writes it.
#pragma once

#include <string>
#include <vector>

#include "parameters.h"

namespace wbsim {

// Changes to the timing alone, which tell what a piece of advice would save.
struct WhatIf {
    enum Kind { kNothing, kFlagsForBarrier, kNoBankConflict, kWholeTransfers } kind = kNothing;
    int line = 0;
    std::string file;
    unsigned edges = 0;  // bit 4 * from + to, for each flag that replaces the barrier
};

struct Job {
    struct Buffer {
        size_t offset, bytes;
        bool writable, poisoned;
    };
    struct Launch {
        unsigned blocks;
        bool auto_sync;
        std::vector<int> arguments;  // buffer indices; -1 is a null pointer
        std::string library;
    };

    Parameters chip{};
    int arena_fd = -1;
    size_t arena_bytes = 0;
    bool warm_l2 = false;
    unsigned schedule_seed = 0;
    size_t timeline_limit = 0;
    double timeout_s = 0;
    WhatIf what_if;
    std::vector<std::string> waived;
    std::vector<Buffer> buffers;
    std::vector<Launch> launches;
};

Job parse_job(const std::string& text);

}  // namespace wbsim
