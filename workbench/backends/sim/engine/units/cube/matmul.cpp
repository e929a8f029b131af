// What the Matmul object needs beside the basic calls.
#include <utility>

#include "units/cube/access.h"

namespace wbsim {

void cube::spend_matmul_step(bool is_mdl) {
    Core& core = *running;
    if (core.cube && !std::exchange(core.cube->has_started_matmul, true))
        core.scalar_cycles += core.chip.matmul_start_cycles;
    core.scalar_cycles += is_mdl ? core.chip.matmul_mdl_step_cycles : core.chip.matmul_norm_step_cycles;
}

void cube::receive_request(void* request, uint32_t bytes, Site site) {
    Core& core = at(site);
    if (!core.task.is_mixed) {
        report({"wrong_core"},
               "the cube core waits here to serve vector cores, and has none. Define ASCENDC_CUBE_ONLY");
        stop();
    }
    await_cores(core, Signals::kRequests).copy(static_cast<char*>(request), bytes);
}

void send_request(const void* request, uint32_t bytes, Site site) {
    Core& core = at(site);
    if (!core.task.is_mixed) skip_call(core, "Matmul"), stop();
    core.scalar_cycles += core.chip.call_cycles;
    signal_cores(core, Signals::kRequest, kMte3, Signals::kRequests, {static_cast<const char*>(request), bytes});
}

GmRef matmul_staging() {
    constexpr uint64_t kStagingBytes = 192 << 10;  // as in parts.py
    const Task& task = running->task;
    return {task.last_argument + (task.block * task.sub_blocks + task.sub_block) * kStagingBytes, task.last_argument};
}

void skip_matmul(Site site) { skip_call(at(site), "Matmul"); }

void refuse_tiling(const char* rule, Site site) {
    at(site);
    report({"parameter_range"}, "%s", rule);
    stop();
}

}  // namespace wbsim
