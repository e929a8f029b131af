// The simulated chip during one job. It owns the parts and joins them; none of them knows it.
#pragma once

#include "io/job.h"
#include "machine/cores.h"
#include "memory/global_memory.h"
#include "timing/timing.h"

namespace wbsim {

class Machine {
  public:
    // A rehearsal works on a private copy of the buffers.
    Machine(const Job& job, bool is_rehearsal);

    void run();
    // The report of what has run so far.
    std::string report();

    MemorySystem& memory_system() { return timing_.memory_system(); }
    // For a signal that has interrupted the run.
    Findings& findings() { return findings_; }
    GlobalMemory& gm() { return gm_; }

  private:
    const Job job_;
    const Chip chip_;
    Sites sites_;
    Tally tally_;
    GlobalMemory gm_;
    Rendezvous rendezvous_;
    Signals signals_;
    Findings findings_;
    const Shared shared_{chip_,     job_.what_if,         sites_, tally_, gm_, rendezvous_, signals_,
                         findings_, job_.arena.has_values};
    Cores cores_{shared_};
    Timing timing_;
    bool is_finished_ = false;
};

}  // namespace wbsim
