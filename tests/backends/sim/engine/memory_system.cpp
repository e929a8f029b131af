// L2, HBM and shared lines. Each expected time is worked out from `round_figures`.
#include "timing/memory_system.cpp"

#include "check.h"
#include "timing/threads.cpp"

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

TEST(a_shared_line_costs_by_how_many_others_have_just_read_it) {
    Parameters chip = round_figures();
    chip.shared_line_read_ns = 47;
    MemorySystem memory(chip, kGmBytes);
    memory.hold_everything();
    for (unsigned core = 0; core < 5; ++core) CHECK(near(memory.serve(core, transfer(0, 512), 0).done_ns, 2 + core));
    CHECK(near(memory.serve(4, transfer(0, 512), 500).done_ns, 500 + 2 + 4));
    CHECK(near(memory.serve(0, transfer(0, 512), 2000).done_ns, 2000 + 2));
}

TEST(a_line_that_another_core_has_missed_comes_no_sooner_for_the_second) {
    Parameters chip = round_figures();
    chip.hbm_latency_ns = 50;
    MemorySystem memory(chip, kGmBytes);
    CHECK(near(memory.serve(0, transfer(0, 4096), 0).done_ns, 64 + 50));
    CHECK(near(memory.serve(1, transfer(0, 4096), 10).done_ns, 64 + 50));
    CHECK(near(memory.serve(2, transfer(0, 4096), 200).done_ns, 200 + 16));
}

TEST(a_miss_waits_for_writes_and_not_for_as_many_reads) {
    Parameters chip = round_figures();
    chip.hbm_write_wait_ns = 600;
    for (const bool writes : {false, true}) {
        MemorySystem memory(chip, kGmBytes);
        memory.serve(0, transfer(0, 256000, Record::kBypass | (writes ? Record::kStore : 0)), 0);  // for 2000 ns
        const double wait_ns = memory.serve(1, transfer(1 << 20, 512), 2000).done_ns - 2000 - 8;
        CHECK(near(wait_ns, writes ? 600 * 0.5 * 2000 / 2004 : 0));
    }
}

TEST(a_load_as_nz_takes_each_line_in_halves) {
    const Parameters chip = round_figures();
    for (const uint32_t row_bytes : {128u, 256u, 512u}) {
        MemorySystem memory(chip, kGmBytes);
        memory.hold_everything();
        const double done_ns = memory.serve(0, transfer(0, row_bytes, Record::kToNz, 16, 1024), 0).done_ns;
        CHECK(near(done_ns, (row_bytes == 512 ? 32 : 16) * 512 / 256));
    }
}
