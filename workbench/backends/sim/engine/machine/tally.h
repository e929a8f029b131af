// What all the blocks of a job did, counted for the report.
#pragma once

#include <map>
#include <string>

#include "memory/local_memory.h"
#include "units/cube/state.h"

namespace wbsim {

struct Tally {
    struct MemoryPeak {
        MemoryUse use;                // of the block that had least to spare
        uint64_t capacity_bytes = 0;  // what that block had, or 0 if no core has this memory
        bool has_overflowed = false;
    };

    void note_use(const LocalMemory& memory) {
        const Buffers& buffers = memory.buffers;
        MemoryPeak& peak = memories[memory.id];
        MemoryUse touched;
        if (buffers.is_claimed_whole) touched = memory.touched_use();
        const MemoryUse& use = buffers.is_claimed_whole ? touched : buffers.peak;
        // Hidden scratch may use the top of UB, which Select keeps from declared buffers.
        const bool is_scratch_on_top = use.declared_bytes <= buffers.capacity && use.total_bytes() > buffers.capacity;
        const uint64_t capacity = is_scratch_on_top ? memory.capacity() : buffers.capacity;
        const auto excess = [](const MemoryUse& of, uint64_t most) { return int64_t(of.total_bytes() - most); };
        if (!capacity || (peak.capacity_bytes && excess(use, capacity) <= excess(peak.use, peak.capacity_bytes)))
            return;
        peak.use = use;
        peak.capacity_bytes = capacity;
    }

    uint64_t instructions[int(Op::kCount)] = {}, loads = 0, stores = 0, atomic_stores = 0;
    uint64_t cube_instructions[int(cube::Work::kCount)] = {};
    double least_mmad_cycles = 0;  // for the multiply-adds alone, without padding
    uint64_t read_bytes = 0, written_bytes = 0;
    MemoryPeak memories[kMemories];
    std::string log;
    // Each ShapeInfo that a tensor was given, once.
    std::map<std::string, uint32_t> shape_numbers;
    std::vector<const std::string*> shapes;
};

}  // namespace wbsim
