// What all the blocks of a job did, counted for the report.
#pragma once

#include <string>

#include "memory/local_memory.h"

namespace wbsim {

struct Tally {
    struct MemoryPeak {
        MemoryUse use;                // of the block that used most
        uint64_t capacity_bytes = 0;  // the least that any block had, or 0 if no core has this memory
        bool has_overflowed = false;
    };

    void note_use(const LocalMemory& memory) {
        const Buffers& buffers = memory.buffers;
        MemoryPeak& peak = memories[memory.id];
        if (buffers.peak.total_bytes() > peak.use.total_bytes()) peak.use = buffers.peak;
        if (buffers.capacity && (!peak.capacity_bytes || buffers.capacity < peak.capacity_bytes))
            peak.capacity_bytes = buffers.capacity;
    }

    uint64_t instructions[int(Op::kCount)] = {}, loads = 0, stores = 0, atomic_stores = 0;
    uint64_t read_bytes = 0, written_bytes = 0;
    MemoryPeak memories[kMemories];
    std::string log;
};

}  // namespace wbsim
