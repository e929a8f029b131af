// L2, HBM and shared lines. Each expected time is worked out from `round_figures`.
#include "timing/memory_system.cpp"

#include "check.h"

constexpr uint64_t kGmBytes = 16 << 20;

Record transfer(uint64_t address, uint32_t bytes, uint8_t flags = 0, uint32_t bursts = 1, uint64_t pitch = 0) {
    Record record{};
    record.kind = Record::kTransfer;
    record.flags = flags;
    record.transfer = {address, pitch, bytes, bursts};
    return record;
}

TEST(a_miss_streams_at_the_rate_of_hbm_and_a_hit_at_that_of_l2) {
    Parameters chip = round_figures();
    chip.load_latency_ns = 100, chip.hbm_latency_ns = 50;
    MemorySystem memory(chip, kGmBytes);
    const auto miss = memory.serve(0, transfer(0, 4096), 0), hit = memory.serve(0, transfer(0, 4096), 1000);
    CHECK(near(miss.released_ns, 4096 / 64) && near(miss.done_ns, 64 + 150));
    CHECK(near(hit.released_ns, 1000 + 4096 / 256) && near(hit.done_ns, 1016 + 100));
}

TEST(cores_take_turns_at_hbm) {
    const Parameters chip = round_figures();
    MemorySystem memory(chip, kGmBytes);
    for (unsigned core = 0; core < 108; ++core) {
        const double done_ns = memory.serve(core, transfer(core * 4096, 4096), 0).done_ns;
        CHECK(near(done_ns, std::max(4096.0 / 64, (core + 1) * 4096.0 / 128)));
    }
}

TEST(a_small_burst_costs_its_core_a_whole_line) {
    const Parameters chip = round_figures();
    MemorySystem memory(chip, kGmBytes);
    memory.hold_everything();
    CHECK(near(memory.serve(0, transfer(0, 32, 0, 16, 1024), 0).done_ns, 16 * 512 / 256));
}

TEST(l2_forgets_what_a_larger_stream_pushes_out) {
    const Parameters chip = round_figures();
    for (const uint32_t stream_bytes : {256u << 10, 4u << 20}) {
        MemorySystem memory(chip, kGmBytes);
        memory.serve(0, transfer(0, 4096), 0);
        memory.serve(0, transfer(4096, stream_bytes), 0);
        MemorySystem next(chip, kGmBytes);
        next.inherit(memory);
        CHECK(near(next.serve(0, transfer(0, 4096), 0).done_ns, stream_bytes > chip.l2_bytes ? 64 : 16));
    }
}

TEST(a_load_that_bypasses_l2_leaves_nothing_in_it) {
    const Parameters chip = round_figures();
    MemorySystem memory(chip, kGmBytes);
    memory.serve(0, transfer(0, 4096, Record::kBypass), 0);
    CHECK(near(memory.serve(0, transfer(0, 4096), 1000).done_ns, 1000 + 64));
}

TEST(cores_take_turns_to_write_parts_of_one_line) {
    Parameters chip = round_figures();
    chip.shared_line_write_ns = 50;
    MemorySystem memory(chip, kGmBytes);
    CHECK(near(memory.serve(0, transfer(0, 32, Record::kStore), 0).done_ns, 2));
    CHECK(near(memory.serve(1, transfer(32, 32, Record::kStore), 0).done_ns, 50));
    CHECK(near(memory.serve(2, transfer(64, 32, Record::kStore), 0).done_ns, 100));
    CHECK(near(memory.serve(3, transfer(512, 32, Record::kStore), 0).done_ns, 2));
}
