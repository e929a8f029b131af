// One launch: its kernel, loaded for each kind of core, and the groups of cores that take its blocks in turn.
#pragma once

#include "io/job.h"
#include "machine/cores.h"
#include "timing/timing.h"

namespace wbsim {

class Launch final : public Work {
  public:
    Launch(const Job::Launch& described, unsigned schedule_seed, const Shared& shared, Cores& cores);

    unsigned blocks() const override { return unsigned(block_order_.size()); }
    const std::vector<Group>& groups() const override { return groups_; }
    Ring& ring_of(unsigned core) override { return cores_[core].ring; }
    bool start_block(const Group& group) override;
    bool resume(unsigned core) override;
    void end(unsigned core) override { cores_[core].end(); }
    void leave_sync_all() override { shared_.rendezvous.leave_sync_all(); }
    void signal(uint64_t ticket, double at_ns) override { shared_.signals.arrive(ticket, at_ns); }
    bool await_signal(unsigned core, uint64_t id, double& until_ns) override;

    // Names the blocks that wait for ever, once timing has nothing left to do.
    void report_deadlock() const;

  private:
    bool report_flag_waits() const;

    const Shared& shared_;
    Cores& cores_;
    std::vector<Task> tasks_;  // for each core of a group
    std::vector<Group> groups_;
    std::vector<unsigned> block_order_;
    unsigned next_block_ = 0;
};

}  // namespace wbsim
