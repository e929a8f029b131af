// Broken rules. workbench/launch/findings.py gives each kind its severity, status and fix.
#pragma once

#include <string>
#include <vector>

#include "types.h"

namespace wbsim {

// A buffer, for the Python side to name: a line of InitBuffer, or an index into the job's GM buffers.
struct BufferName {
    static constexpr int kNotInGm = -1, kHiddenScratch = -2;

    SiteId ub_site = 0;
    int gm_index = kNotInGm;
    uint32_t nth = 0;  // among the buffers of that line
};

struct Finding {
    const char* kind;
    SiteId site, other_site;
    BufferName buffer;
    std::string message;  // may hold {buffer} and {other}
    uint64_t count;
};

struct Fault {
    const char* kind;
    BufferName buffer = {};
    SiteId other_site = 0;
};

// Records a fault at the running core's line. A repeat only counts. In a vector call, the buffer is by default the
// destination's.
__attribute__((cold, noinline, format(printf, 2, 3))) void report(Fault fault, const char* format, ...);
__attribute__((cold, noinline, format(printf, 3, 4))) void report_at(SiteId site, Fault fault, const char* format, ...);
bool is_waived(const char* kind);
// Ends the run, as a fault or a hang on the device would.
[[noreturn]] __attribute__((cold, noinline)) void stop();

}  // namespace wbsim
