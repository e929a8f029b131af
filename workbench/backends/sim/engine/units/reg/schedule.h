// When each instruction of a vector function runs. They enter a queue in order, and leave it as soon as their operands
// and a unit are ready.
#pragma once

#include <algorithm>

#include "machine/chip.h"

namespace wbsim::reg {

// Two instructions compute in a cycle, and UB serves two loads, or a load and a store (asc-devkit, the API appendix on
// dual issue).
enum Unit : uint8_t { kAnyAlu, kOneAlu, kSpecial, kUbPort, kStorePort, kUnits };

struct Cost {
    Unit unit;
    uint8_t cycles;     // for which it holds the unit
    uint8_t latency;    // until its result is there
    uint8_t steps = 1;  // where the library makes the call of several instructions, each waiting for the last

    bool touches_ub() const { return unit >= kUbPort; }
};

// Cycles are the vendor's peak rates (the API appendix on register performance). Latencies are the parameters of a
// public model, hw-native-sys/pto-isa@3186c381. One that it lacks is that of the most similar instruction.
constexpr Cost kLogic{kAnyAlu, 1, 6}, kSum{kAnyAlu, 1, 7}, kProduct{kAnyAlu, 1, 8}, kIntegerSum{kAnyAlu, 2, 7},
    kIntegerProduct{kAnyAlu, 2, 8}, kExponential{kSpecial, 4, 16}, kQuotient{kSpecial, 4, 17},
    kReduction{kOneAlu, 1, 22}, kShuffle{kOneAlu, 1, 11}, kLoad{kUbPort, 1, 9}, kWideLoad{kUbPort, 4, 10},
    kStore{kStorePort, 1, 9}, kWideStore{kStorePort, 2, 10};

class Schedule {
  public:
    // Cycles count on from one function to the next, so that a register from an earlier one is simply ready.
    void begin(const Chip& chip) {
        while (now_ < finished_) advance();
        begun_ = now_, entered_ = 0;
        queue_entries_[0] = unsigned(chip.vf_queue_entries), queue_entries_[1] = kMemoryQueueEntries;
        forwarding_cycles_ = chip.vf_forwarding_cycles, owed_ = 0;
    }
    uint64_t cycles() const { return std::max(finished_, now_) - begun_; }

    // Returns the cycle in which another instruction can use the result.
    uint64_t add(Cost cost, uint64_t operands_ready) {
        for (unsigned step = 0; step < cost.steps; ++step) operands_ready = add_one(cost, operands_ready);
        return operands_ready;
    }

    // Nothing enters the queue for so long.
    void pause(double cycles) {
        for (paused_ += cycles; paused_ >= 1; --paused_) advance();
    }

  private:
    static constexpr unsigned kEnteringEachCycle = 5, kMemoryQueueEntries = 26;
    static constexpr uint8_t kPorts[kUnits] = {2, 1, 2, 2, 1};
    // A full queue of the slowest instructions, each waiting for the last, ends well within this.
    static constexpr uint64_t kHorizon = 1 << 14;

    struct Cycle {
        uint8_t taken[kUnits];
        uint8_t leaving[2];  // of each queue
        uint8_t unused;
    };

    Cycle& at(uint64_t cycle) { return calendar_[cycle % kHorizon]; }

    void advance() {
        Cycle& passed = at(now_++);
        waiting_[0] -= passed.leaving[0], waiting_[1] -= passed.leaving[1];
        passed = {}, entered_ = 0;
    }

    // A unit that only some instructions use is reached through one of the general ports.
    uint64_t take(Unit unit, uint64_t cycle, bool starts) {
        const Unit port = !starts ? unit : unit == kStorePort ? kUbPort : unit < kUbPort ? kAnyAlu : unit;
        while (at(cycle).taken[unit] == kPorts[unit] || at(cycle).taken[port] == kPorts[port]) ++cycle;
        ++at(cycle).taken[unit];
        at(cycle).taken[port] += port != unit;
        return cycle;
    }

    uint64_t add_one(Cost cost, uint64_t operands_ready) {
        const unsigned queue = cost.touches_ub();
        while (entered_ == kEnteringEachCycle || waiting_[queue] >= queue_entries_[queue]) advance();
        ++entered_, ++waiting_[queue];
        const uint64_t start = take(cost.unit, std::max(now_, operands_ready), true);
        ++at(start).leaving[queue];
        uint64_t last = start;
        for (unsigned held = 1; held < cost.cycles; ++held) last = take(cost.unit, last, false);
        const uint64_t done = std::max(start + cost.latency, last + 1);
        finished_ = std::max(finished_, done);
        // Fractions of a cycle add up, so that the time changes smoothly with the parameter.
        const auto saved = int64_t(owed_ += forwarding_cycles_);
        owed_ -= double(saved);
        return done - std::min(uint64_t(saved), done - start - 1);
    }

    Cycle calendar_[kHorizon] = {};
    uint64_t now_ = 0, begun_ = 0, finished_ = 0;
    unsigned entered_ = 0, waiting_[2] = {}, queue_entries_[2] = {};
    double forwarding_cycles_ = 0, owed_ = 0, paused_ = 0;
};

}  // namespace wbsim::reg
