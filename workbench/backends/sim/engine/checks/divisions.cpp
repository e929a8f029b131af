// Integer divisions, which build/divisions.py hands over. One by zero is a fault only if its result matters, and
// backends/sim/job.py finds that out by running again with another result.
#include "machine/call.h"

namespace wbsim {
namespace {

// Far from 0, and yet few enough turns for a loop.
constexpr uint64_t kResultOfDividingByZero = 0xffff;

__attribute__((cold, noinline)) uint64_t divided_by_zero(Site site) {
    if (!running) __builtin_trap();
    Core& core = *running;
    core.findings.add(core.sites.intern(site), {"division_by_zero"}, "block %u makes an integer division by zero",
                      core.task.block);
    return core.what_if.is_for(WhatIf::kOtherQuotient, site.file, site.line) ? 0 : kResultOfDividingByZero;
}

}  // namespace
}  // namespace wbsim

extern "C" __attribute__((visibility("default"))) uint64_t wb_divide(uint64_t a, uint64_t b, uint32_t has_sign,
                                                                     uint32_t wants_remainder, const char* file,
                                                                     int line) {
    if (!b) return wbsim::divided_by_zero(wbsim::Site(file, line));
    if (!has_sign) return wants_remainder ? a % b : a / b;
    if (int64_t(b) == -1) return wants_remainder ? 0 : -a;  // The least number wraps, where x86 would stop.
    return uint64_t(wants_remainder ? int64_t(a) % int64_t(b) : int64_t(a) / int64_t(b));
}
