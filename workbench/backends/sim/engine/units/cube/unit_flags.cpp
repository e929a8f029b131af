#include "units/cube/unit_flags.h"

namespace wbsim::cube {
namespace {

// The hardware does this by itself, so it costs no scalar time.
uint64_t time_turn(Core& core, Pipe pipe) {
    emit(core, Record::kSet, pipe).flags = Record::kCube;
    return core.events.sets[pipe]++;
}

void time_unit_wait(Core& core, Pipe pipe, Pipe other, uint64_t ordinal) {
    Record& record = emit(core, Record::kWait, pipe);
    record.other = other;
    record.ordinal = ordinal;
}

}  // namespace

UnitFlags::UnitFlags(Core& core, const char* call, Pipe pipe, uint8_t mode)
    : core_(core), call_(call), pipe_(pipe), other_(pipe == kM ? kFix : kM), mode_(mode) {
    if (mode == 1 || mode > 3) report({"parameter_range"}, "%s has a unitFlag of %u, and takes 0, 2 or 3", call, mode);
}

void UnitFlags::await(LocalRef ref, const Stretches& stretches) {
    if (mode_ != 2 && mode_ != 3) return;
    std::vector<UnitFlag>& flags = core_.cube->unit_flags;
    flags.resize(core_.memories[kL0c].size / kSumFractalBytes);
    for (const Stretches::One& one : stretches.all()) {
        const uint64_t end =
            std::min<uint64_t>(divide_up(uint64_t(ref.address + one.end), kSumFractalBytes), flags.size());
        for (uint64_t fractal = uint64_t(ref.address + one.begin) / kSumFractalBytes; fractal < end; ++fractal) {
            UnitFlag& flag = flags[fractal];
            if (flag.is_full && pipe_ == kM) {
                report({"unit_flag_hang", name_of(core_, ref), flag.site},
                       "Mmad waits for fractal %lu of L0C, in {buffer}, to be empty. It was filled at {other}, and no "
                       "Fixpipe with unitFlag 3 has drained it",
                       fractal);
                stop();
            }
            if (!flag.is_full && pipe_ == kFix) {
                report({"unit_flag_hang", name_of(core_, ref)},
                       "%s waits for fractal %lu of L0C, in {buffer}, to be full, and no Mmad with unitFlag 3 has "
                       "filled it",
                       call_, fractal);
                stop();
            }
            fractals_.push_back(uint32_t(fractal));
            if (!flag.site) continue;
            core_.order.learn(pipe_, flag.clock);
            waits_ = true;
            awaited_start_ = std::max(awaited_start_, flag.begun), awaited_end_ = std::max(awaited_end_, flag.ended);
            if (pipe_ == kM) flag.site = 0;
        }
    }
}

void UnitFlags::time_wait_for_start() const {
    if (waits_) time_unit_wait(core_, pipe_, other_, awaited_start_);
}

void UnitFlags::time_wait_for_end() const {
    if (waits_) time_unit_wait(core_, pipe_, other_, awaited_end_);
}

void UnitFlags::note_start() {
    if (turns()) started_ = time_turn(core_, pipe_);
}

void UnitFlags::finish() {
    if (!turns()) return;
    const uint64_t ended = time_turn(core_, pipe_);
    const UnitFlag turned{pipe_ == kM, core_.site, core_.order.signal(pipe_), started_.value_or(ended), ended};
    for (const uint32_t fractal : fractals_) core_.cube->unit_flags[fractal] = turned;
}

void report_full_units(Core& core) {
    for (const UnitFlag& flag : core.cube->unit_flags) {
        if (!flag.is_full) continue;
        return core.findings.add(
            flag.site, {"leaked_flag"},
            "this Mmad's unit flags are never cleared by a Fixpipe, and stay set for the next kernel");
    }
}

}  // namespace wbsim::cube
