#include "machine/machine.h"

#include "io/report.h"
#include "machine/launch.h"

namespace wbsim {

Machine::Machine(const Job& job, bool is_rehearsal)
    : job_(job),
      chip_(job.parameters, job.arch),
      gm_(job.arena, is_rehearsal),
      findings_(job.waived),
      timing_(chip_, gm_.address_space_bytes(), sites_, job.timeline_limit) {}

void Machine::run() {
    for (const Job::Launch& described : job_.launches) {
        Launch launch(described, job_.schedule_seed, shared_, cores_);
        const Timing::End end = timing_.run(launch);
        running = nullptr;
        if (end == Timing::End::kDeadlocked) launch.report_deadlock();
        if (end != Timing::End::kFinished) return;
        rendezvous_.end_launch();
        gm_.end_launch();
    }
    gm_.check_guards(findings_);
    is_finished_ = true;
}

std::string Machine::report() {
    std::vector<const CoreKind*> kinds;
    for (unsigned index = 0; index < cores_.size(); ++index) {
        kinds.push_back(&cores_[index].kind);
        for (const LocalMemory& memory : cores_[index].memories) tally_.note_use(memory);
    }
    return json_of({is_finished_, timing_.times(), tally_, findings_, sites_, kinds, gm_.shadow_bytes(), gm_.stores()});
}

}  // namespace wbsim
