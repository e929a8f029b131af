// The outcome of a job, as the JSON that backends/sim/outcome.py reads.
#pragma once

#include <string>

namespace wbsim {

struct Machine;
std::string report_of(Machine& finished);

}  // namespace wbsim
