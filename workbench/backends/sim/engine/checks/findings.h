// Broken rules. workbench/launch/findings.py gives each kind its severity, status and fix.
#pragma once

#include <cstdarg>
#include <string>
#include <vector>

#include "machine/types.h"

namespace wbsim {

// A buffer, for the Python side to name: a line of InitBuffer, or an index into the job's GM buffers.
struct BufferName {
    static constexpr int kNotInGm = -1, kHiddenScratch = -2;

    SiteId local_site = 0;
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

class Findings {
  public:
    explicit Findings(std::vector<std::string> waived) : waived_(std::move(waived)) {}

    // A repeat only counts.
    __attribute__((cold, noinline, format(printf, 4, 5))) void add(SiteId site, Fault fault, const char* format, ...);
    __attribute__((format(printf, 4, 0))) void add_list(SiteId site, Fault fault, const char* format,
                                                        va_list arguments);

    // Drops those of a kind that name a line, as either of their two. False if there was none.
    bool withdraw(const char* kind, SiteId site);

    bool is_waived(const char* kind) const;
    const char* last_kind() const { return last_kind_; }
    const std::vector<Finding>& all() const { return all_; }

  private:
    const std::vector<std::string> waived_;
    std::vector<Finding> all_;
    const char* last_kind_ = "";
};

// Records a fault at the running core's line. In a vector call, the buffer is by default the destination's.
__attribute__((cold, noinline, format(printf, 2, 3))) void report(Fault fault, const char* format, ...);
// Ends the run, as a fault or a hang on the device would.
[[noreturn]] __attribute__((cold, noinline)) void stop();

}  // namespace wbsim
