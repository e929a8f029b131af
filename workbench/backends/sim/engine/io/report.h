// The outcome of a job, as the JSON that backends/sim/report.py reads.
#pragma once

#include <string>

#include "machine/tally.h"
#include "memory/global_memory.h"
#include "timing/timing.h"

namespace wbsim {

struct Outcome {
    bool is_finished;
    const Times& times;
    const Tally& tally;
    const Findings& findings;
    const Sites& sites;
    const std::vector<const CoreKind*>& kinds;  // of each core
    uint64_t shadow_bytes;
    const std::vector<Stored>& stores;
};

std::string json_of(const Outcome& outcome);

}  // namespace wbsim
