// The plain C++ that a kernel has run since its last call. workbench/build/scalar_weights.py makes it count.
#pragma once

namespace wbsim {

struct ScalarWork {
    double cycles;      // if loads and divisions took no time
    double load_waits;  // how many latencies of a UB load no other work has hidden
    double divisions;
};

}  // namespace wbsim
