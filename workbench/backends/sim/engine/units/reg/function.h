// The vector function that is running. To the rest of its core it is one job on the vector pipe. No other core runs
// until it has ended, so there is only ever one.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "units/reg/load_use.h"
#include "units/reg/schedule.h"
#include "units/reg/value.h"
#include "units/vector/instruction.h"

namespace wbsim::reg {

// What an instruction waits for: a cycle, and a load.
struct Inputs {
    uint64_t ready = 0, newest_load = 0, loads = 0;

    template <class Register>
    Inputs& with(const Register* input) {
        if (!input) return *this;
        ready = std::max(ready, input->ready), newest_load = std::max(newest_load, input->newest_load);
        loads |= LoadUse::aged(input->loads, input->loads_as_of);
        return *this;
    }
    Inputs& with(Format format, const Vector* input) {
        return input && format.is_pair ? with(input).with(input + 1) : with(input);
    }

    template <class Register>
    void reach(Register* output) const {
        if (!output) return;
        output->ready = ready, output->newest_load = newest_load;
        output->loads = loads, output->loads_as_of = load_count;
    }
    void reach(Format format, Vector* output) const {
        reach(output), reach(output && format.is_pair ? output + 1 : nullptr);
    }
};

// A fault that a lane would be if it were stored.
struct Doubt {
    const char* kind;
    SiteId site;
    BufferName buffer;
    SiteId other_site;
    std::string message;
};

class Function {
  public:
    void enter();
    void leave();
    // With which every instruction starts.
    void step(Site site) {
        if (!is_under_way_ || wb_loops_ended != loops_ended_) catch_up(site);
    }
    // The same for those that touch UB, whose line their findings need.
    void step_at(Site site) {
        step(site);
        if (!core->composite_depth) ++core->sites[core->site = core->sites.intern(site)].calls;
    }
    // Returns what the results are to note.
    Inputs issue(Cost cost, Inputs inputs) {
        load_use.use_whole(inputs.loads);
        return {schedule.add(cost, inputs.ready), inputs.newest_load, 0};
    }
    // For an instruction that takes only the lanes of a mask. Returns the loads of which that says nothing.
    uint64_t take_lanes(Inputs& inputs, const Predicate* mask, uint32_t mask_bits) {
        if (is_full(mask, mask_bits)) return std::exchange(inputs.loads, 0);
        load_use.use_under(*mask, std::exchange(inputs.loads, 0));
        return 0;
    }
    // The same where the lanes do not stay in their places.
    Inputs under(const Predicate* mask, uint32_t mask_bits, Inputs inputs) {
        load_use.use_whole(take_lanes(inputs, mask, mask_bits));
        return inputs;
    }

    uint8_t number_of(Doubt doubt);
    __attribute__((cold, noinline)) void report_doubt(uint8_t number) const;

    Core* core = nullptr;
    Schedule schedule;
    LoadUse load_use;
    uint32_t squeezed_bytes = 0;

  private:
    __attribute__((noinline)) void catch_up(Site site);

    unsigned depth_ = 0;
    bool is_under_way_ = false;
    uint64_t loops_ended_ = 0;
    size_t first_record_ = 0;
    SiteId first_site_ = 0;
    std::vector<Doubt> doubts_;
};

extern Function function;

// What a call costs on 64-bit and complex types, which the library makes of 32-bit instructions.
constexpr Cost emulated(Cost cost, Element element) {
    if (bytes_of(element) == 8 || is_complex(element)) cost.steps = uint8_t(std::min(4 * cost.steps, 64));
    return cost;
}

// Masks a result, gives it to its register, and times the instruction.
inline void finish(Code code, Cost cost, Value& result, Vector* dst, const Predicate* mask, Inputs inputs) {
    const bool is_lanewise = code.op <= Op::kMulsCast || code.op == Op::kSelect;
    const uint64_t passed_on = is_lanewise ? function.take_lanes(inputs, mask, result.mask_bits()) : 0;
    if (code.flags & Code::kMerges) {
        const Value before(code.to, dst);
        result.keep_only(mask, &before);
        // Only these two merge by themselves. The library follows the others with a Move.
        if (code.op != Op::kMove && code.op != Op::kBroadcast)
            inputs = function.issue(cost, inputs.with(mask)), cost = kLogic;
        inputs.with(code.to, dst);
    } else {
        result.keep_only(mask);
    }
    result.write_to(dst);
    inputs = function.issue(cost, inputs.with(mask));
    inputs.loads = passed_on;
    inputs.reach(code.to, dst);
}

}  // namespace wbsim::reg
