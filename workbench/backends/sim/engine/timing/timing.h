// When each instruction runs. Timing reads every core's records, and resumes a core's fibre when they run out.
//
// A core runs ahead on its own until a pipe needs memory. Those requests, and the ends of blocks, are served from one
// heap in order of simulated time, so cores contend as they would on the chip.
#pragma once

#include <memory>
#include <vector>

#include "machine/sites.h"
#include "timing/earliest_first.h"
#include "timing/memory_system.h"

namespace wbsim {

// The cores that run one block together, by index.
using Group = std::vector<unsigned>;

// A launch, as timing drives it.
class Work {
  public:
    virtual unsigned blocks() const = 0;
    // One for each block that can run at a time. They are all of one size.
    virtual const std::vector<Group>& groups() const = 0;
    virtual Ring& ring_of(unsigned core) = 0;
    // False if no block is left.
    virtual bool start_block(const Group& group) = 0;
    // Fills the core's ring again. False if the run has stopped.
    virtual bool resume(unsigned core) = 0;
    // The core has done its part of a block.
    virtual void end(unsigned core) = 0;
    // Every core of every block has arrived.
    virtual void leave_sync_all() = 0;
    // Flags between cores: one will be seen from this time on; and whether, and when, one is there for a core.
    virtual void signal(uint64_t ticket, double at_ns) = 0;
    virtual bool await_signal(unsigned core, uint64_t id, double& until_ns) = 0;

  protected:
    ~Work() = default;
};

struct Times {
    struct Usage {
        double start_ns = -1, end_ns = 0, busy_ns[kPipes] = {};
    };
    struct Span {
        double start_ns, end_ns;
        uint8_t core;
        Pipe pipe;
        SiteId site;
        Op op;
        const char* name;  // null where `op` gives it
    };

    double end_ns = 0;  // of the last launch
    std::vector<Usage> cores;
    std::vector<Span> timeline;
    bool timeline_truncated = false;
    // Busy time that rests on one parameter each.
    double atomic_ns = 0, scalar_miss_ns = 0, sync_all_ns = 0;
    double threads_ns = 0;     // of SIMT threads
    double cross_flag_ns = 0;  // what cores have waited for flags that were on their way
};

class Timing {
  public:
    enum class End { kFinished, kStopped, kDeadlocked };

    // Each line's busy time is added to `sites`.
    Timing(const Parameters& chip, uint64_t gm_bytes, Sites& sites, size_t timeline_limit);

    End run(Work& work);
    const Times& times() const { return times_; }
    MemorySystem& memory_system() { return memory_; }

  private:
    static constexpr unsigned kDeepestQueue = 64, kRememberedSets = 64;

    struct Issued {
        Record record;
        double issued_ns;
    };
    // What cannot start at once waits in `queue`, which begins again at its front whenever it empties. That keeps the
    // state of all the cores in the host's cache.
    struct PipeState {
        double ready_ns = 0;  // when the next instruction may start
        double done_ns = 0;   // when all that have started will have finished
        uint64_t started = 0, transfers = 0, sets = 0;
        unsigned front = 0, waiting = 0;
        bool awaits_memory = false;
        double started_ns[kDeepestQueue] = {},
               arrived_ns[kDeepestQueue] = {};  // of the latest instructions and transfers
        double set_ns[kRememberedSets];
        Issued queue[kDeepestQueue];

        bool is_idle() const { return waiting == 0; }
        Issued& head() { return queue[front]; }
        void pop() { front = --waiting ? (front + 1) % kDeepestQueue : 0; }
    };
    struct CoreState {
        unsigned index, group;
        Ring* ring;
        double scalar_ns = 0;
        bool is_charged = false;  // whether the next record's scalar time is already counted
        bool is_parked = true;    // at SyncAll, or with no block
        bool is_at_sync_all = false;
        bool is_at_flag = false;
        SiteId sync_all_site = 0;
        int pipes_used = kMte3 + 1;  // one past the last that has had work
        PipeState pipes[kPipes];
    };
    struct Event {
        double at_ns;
        uint16_t core;
        Pipe pipe;  // kPipes for the end of the core's part in a block
    };

    void dispatch(unsigned group, double start_ns);
    void advance(CoreState& state);
    bool issue(CoreState& state, const Record& record);
    bool try_start(CoreState& state, const Record& record, double issued_ns);
    bool work_through(CoreState& state, Pipe pipe);
    bool await_set(CoreState& state, const Record& wait, double& until_ns) const;
    void serve(const Event& event);
    void end_part(CoreState& state, double at_ns);
    void leave_sync_all();
    void send_signal(const Record& record, double at_ns);
    void wake_waiters();
    void occupy(CoreState& state, Pipe pipe, SiteId site, const char* name, double start_ns, double end_ns, Op op = {});
    void keep(const Times::Span& span);
    void schedule(const CoreState& state, Pipe pipe, double at_ns);

    const Parameters& chip_;
    const double cycle_ns_;
    const unsigned depth_;
    const size_t timeline_limit_;
    Sites& sites_;
    MemorySystem memory_;
    Times times_;
    std::vector<std::unique_ptr<CoreState>> states_;
    EarliestFirst events_;  // each is a core above a pipe

    // The launch in progress.
    Work* work_ = nullptr;
    std::vector<size_t> unfinished_;  // for each group, the cores that are still in its block
    double dispatcher_ns_ = 0;
    size_t at_sync_all_ = 0, blocks_ended_ = 0;
    bool is_stopped_ = false, has_new_signals_ = false;
};

}  // namespace wbsim
