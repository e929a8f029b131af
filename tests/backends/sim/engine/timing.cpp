// Pipes, flags and groups of cores, on records that are written by hand.
#include "timing/timing.cpp"

#include <functional>

#include "check.h"

Record record_of(Record::Kind kind, Pipe pipe, Pipe other = kS) {
    Record record{};
    record.kind = kind, record.pipe = pipe, record.other = other, record.ordinal = 0;
    return record;
}

Record compute(Pipe pipe, float cycles) {
    Record record = record_of(Record::kCompute, pipe);
    record.compute = {cycles, 0};
    return record;
}

// Each core runs what `program` gives for its block and its place in the group.
struct Script final : Work {
    using Program = std::function<std::vector<Record>(unsigned block, unsigned place)>;

    Script(unsigned block_count, std::vector<Group> all, Program each, const Parameters& figures = round_figures())
        : chip(figures), count(block_count), cores(all), program(each), rings(all.size() * all[0].size()) {
        ending = timing.run(*this);
    }

    unsigned blocks() const override { return count; }
    const std::vector<Group>& groups() const override { return cores; }
    Ring& ring_of(unsigned core) override { return rings[core]; }
    bool start_block(const Group& group) override {
        if (started == count) return false;
        for (unsigned place = 0; place < group.size(); ++place) {
            std::vector<Record> records = program(started, place);
            records.push_back(record_of(Record::kDrain, kPipes));
            records.push_back(record_of(Record::kEnd, kS));
            Ring& ring = rings[group[place]];
            std::copy(records.begin(), records.end(), ring.records);
            ring.next = 0, ring.size = unsigned(records.size());
        }
        return ++started;
    }
    bool resume(unsigned) override { return false; }
    void end(unsigned) override { ++ended; }
    void signal(uint64_t, double) override {}
    bool await_signal(unsigned, uint64_t, double&) override { return false; }
    void leave_sync_all() override {}

    const Parameters chip;
    unsigned count, started = 0, ended = 0;
    std::vector<Group> cores;
    Program program;
    std::vector<Ring> rings;
    Sites sites;
    Timing timing{chip, 0, sites, 0};
    const Times& times = timing.times();
    Timing::End ending;
};

TEST(all_pipes_run_at_once) {
    const Script run(1, {{0}}, [](unsigned, unsigned) {
        std::vector<Record> records;
        for (int pipe = 1; pipe < kPipes; ++pipe) records.push_back(compute(Pipe(pipe), 10.f * float(pipe)));
        return records;
    });
    CHECK(run.ending == Timing::End::kFinished && near(run.times.end_ns, 10 * kLastPipe));
    for (int pipe = 0; pipe < kPipes; ++pipe) CHECK(near(run.times.cores[0].busy_ns[pipe], 10 * pipe));
}

TEST(a_chain_of_flags_makes_the_pipes_take_turns) {
    const Script run(1, {{0}}, [](unsigned, unsigned) {
        // The waits are issued before their sets, so each pipe has to queue its work.
        std::vector<Record> records;
        for (int pipe = kLastPipe; pipe > kS; --pipe) {
            if (pipe > 1) records.push_back(record_of(Record::kWait, Pipe(pipe), Pipe(pipe - 1)));
            records.push_back(compute(Pipe(pipe), 10));
            records.push_back(record_of(Record::kSet, Pipe(pipe)));
        }
        return records;
    });
    CHECK(run.ending == Timing::End::kFinished && near(run.times.end_ns, 10 * kLastPipe));
}

TEST(a_flag_waits_for_the_transfers_before_it_and_does_not_hold_up_the_next) {
    Parameters chip = round_figures();
    chip.load_latency_ns = 1000, chip.hbm_latency_ns = chip.hbm_queue_ns = 0;
    const auto end_ns = [&](Record::Kind between) {
        Record load = record_of(Record::kTransfer, kMte2);
        load.transfer = {0, 0, 32, 1};
        const std::vector records{load,
                                  record_of(between, kMte2),
                                  load,
                                  record_of(Record::kSet, kMte2),
                                  record_of(Record::kWait, kV, kMte2),
                                  compute(kV, 500)};
        return Script(
                   1, {{0}}, [&](unsigned, unsigned) { return records; }, chip)
            .times.end_ns;
    };
    CHECK(end_ns(Record::kSet) > 1500 && end_ns(Record::kSet) < 2000 && end_ns(Record::kBarrier) > 2500);
}

TEST(a_group_takes_its_next_block_when_its_slowest_core_is_done) {
    const Script run(3, {{0, 2, 3}, {1, 4, 5}}, [](unsigned block, unsigned place) {
        return std::vector{compute(kLastPipe, place != 1 ? 10 : block == 0 ? 500 : 100)};
    });
    CHECK(run.ending == Timing::End::kFinished && run.ended == 9);
    const double ends_ns[] = {10, 110, 500, 10, 200, 110};
    for (unsigned core = 0; core < 6; ++core) CHECK(near(run.times.cores[core].end_ns, ends_ns[core]));
}

TEST(a_block_is_dispatched_once_however_many_cores_it_has) {
    Parameters chip = round_figures();
    chip.launch_ns = 1000, chip.launch_per_block_ns = 30;
    const Script run(
        2, {{0, 1, 2}, {3, 4, 5}}, [](unsigned, unsigned) { return std::vector<Record>(); }, chip);
    for (unsigned core = 0; core < 6; ++core) CHECK(near(run.times.cores[core].start_ns, core < 3 ? 1030 : 1060));
}

TEST(blocks_start_one_after_another_but_not_in_their_order) {
    Parameters chip = round_figures();
    chip.launch_ns = 1000, chip.launch_per_block_ns = 30;
    const Script run(
        5, {{0}, {1}, {2}, {3}, {4}}, [](unsigned, unsigned) { return std::vector<Record>(); }, chip);
    const double starts_ns[] = {1030, 1120, 1060, 1150, 1090};
    for (unsigned core = 0; core < 5; ++core) CHECK(near(run.times.cores[core].start_ns, starts_ns[core]));
}

TEST(sync_all_waits_for_every_core_of_every_block) {
    const auto program = [](unsigned block, unsigned place) {
        return std::vector{compute(kV, block == 1 && place == 2 ? 300 : 10), record_of(Record::kDrain, kPipes),
                           record_of(Record::kSyncAll, kS), compute(kV, 5)};
    };
    const Script run(2, {{0, 1, 2}, {3, 4, 5}}, program), too_many(3, {{0, 1, 2}, {3, 4, 5}}, program);
    CHECK(run.ending == Timing::End::kFinished && too_many.ending == Timing::End::kDeadlocked);
    for (const Times::Usage& core : run.times.cores) CHECK(near(core.end_ns, 305));
}
