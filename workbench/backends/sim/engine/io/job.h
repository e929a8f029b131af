// What the Python side asks for: a chip, buffers in shared memory, and launches. backends/sim/job.py writes it.
#pragma once

#include <string>
#include <vector>

#include "machine/chip.h"
#include "machine/launch_shape.h"
#include "machine/what_if.h"
#include "memory/global_memory.h"

namespace wbsim {

struct Job {
    // The cores of one kind in each block, and the build of the kernel that they run.
    struct Part {
        std::string kind;
        unsigned cores;
        std::string library;
    };
    struct Launch {
        unsigned blocks;
        bool auto_sync;
        std::vector<int> arguments;   // buffer indices; -1 is a null pointer
        std::vector<size_t> offsets;  // of each argument in its buffer
        std::vector<Part> parts;
        LaunchShape shape{};
    };

    Parameters parameters{};
    int arch = 0;
    Arena arena;
    bool warm_l2 = false;
    unsigned schedule_seed = 0;
    size_t timeline_limit = 0;
    double timeout_s = 0;
    WhatIf what_if;
    std::vector<std::string> waived;
    std::vector<Launch> launches;
};

Job parse_job(const std::string& text);

}  // namespace wbsim
