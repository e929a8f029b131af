#include "units/reg/function.h"

#include "checks/values.h"
#include "machine/call.h"
#include "units/reg/access.h"
#include "wbsim/engine.h"

namespace wbsim::reg {

Function function;

void Function::enter() {
    // A run that has stopped inside a function may have left it open.
    if (running->is_in_vector_function) return void(++depth_);
    core = &at_same_site();
    if (core->ring.size > Ring::kCapacity / 2) {
        core->fibre.yield();  // now, so that it need not later
        core = running;
    }
    core->late_loads.land();  // It may be given plain addresses, for which no pointer was taken.
    core->is_in_vector_function = true;
    depth_ = 1, is_under_way_ = false, first_record_ = core->ring.size;
}

void Function::catch_up(Site site) {
    if (!running->is_in_vector_function) {
        at(site);
        report({"vector_function_scope"}, "a call of Reg is made outside any vector function");
        stop();
    }
    if (is_under_way_) {
        schedule.pause(double(wb_loops_ended - loops_ended_) * core->chip.vf_loop_cycles);
    } else {
        first_site_ = core->composite_depth ? core->site : core->sites.intern(site);
        core->site = first_site_;
        if (!core->has_values) refuse_computed("A vector function", "the values in its registers");
        is_under_way_ = true, ++function_number;
        doubts_.clear();
        schedule.begin(core->chip);
        accesses.begin();
    }
    loops_ended_ = wb_loops_ended;
}

void Function::leave() {
    if (--depth_) return;
    core->is_in_vector_function = false;
    for (size_t i = first_record_; i < core->ring.size; ++i) {
        if (const Record& record = core->ring.records[i]; record.pipe != kS) {
            core->site = record.site;
            report({"vector_function_scope"}, "a vector function makes a call that is not one of Reg");
            stop();
        }
    }
    // Its plain C++ has run on the vector unit's own scalar helper.
    *core->task.scalar_work = {};
    if (!std::exchange(is_under_way_, false)) return;
    if (core->cube) return skip_call(*core, "A vector function");
    Instruction job(*core, wbsim::Op::kFunction);
    accesses.end(job);
    core->site = first_site_;
    core->scalar_cycles += core->chip.call_cycles;
    job.charge_cycles(double(schedule.cycles()) + core->chip.vf_start_cycles);
}

uint8_t Function::number_of(Doubt doubt) {
    const auto is_alike = [&](const Doubt& known) { return known.kind == doubt.kind && known.site == doubt.site; };
    const size_t place = size_t(std::find_if(doubts_.begin(), doubts_.end(), is_alike) - doubts_.begin());
    if (place == doubts_.size() && place < UINT8_MAX) doubts_.push_back(std::move(doubt));
    return uint8_t(std::min(place + 1, doubts_.size()));
}

void Function::report_doubt(uint8_t number) const {
    const Doubt& doubt = doubts_[number - 1];
    const SiteId other = doubt.other_site ? doubt.other_site : core->site;
    core->findings.add(doubt.site, {doubt.kind, doubt.buffer, other}, "%s", doubt.message.c_str());
}

void clear_squeezed(Site site) {
    if (!running->is_in_vector_function) scalar_instruction(site);
    running->registers[Register::kSqueezed] = 0;
}

}  // namespace wbsim::reg

uint64_t wb_loops_ended = 0;
void wb_enter_vector_function() { wbsim::reg::function.enter(); }
void wb_leave_vector_function() { wbsim::reg::function.leave(); }
const void* wb_origin(const void* pointer) { return pointer; }
