// When each instruction runs. Timing reads every core's records, and resumes a core's fibre when they run out.
//
// A core runs ahead on its own until a pipe needs memory. Those requests, and the ends of blocks, are served from one
// heap in order of simulated time, so cores contend as they would on the chip.
#pragma once

#include <memory>
#include <queue>
#include <vector>

#include "memory_system.h"
#include "sites.h"

namespace wbsim {

struct Core;

class Timing {
  public:
    struct Usage {
        double start_ns = -1, end_ns = 0, busy_ns[kPipes] = {};
    };
    struct Span {
        double start_ns, end_ns;
        uint8_t core;
        Pipe pipe;
        SiteId site;
        const char* name;
    };

    Timing(const Job& job, uint64_t gm_bytes, Sites& sites);

    // False if the launch stopped or deadlocked.
    bool run_launch(const std::vector<std::unique_ptr<Core>>& cores);

    MemorySystem memory;
    double now_ns = 0;  // the end of the last launch
    std::vector<Usage> usage;
    std::vector<Span> timeline;
    bool timeline_truncated = false;
    // Busy time that rests on one parameter each.
    double atomic_ns = 0, scalar_miss_ns = 0, sync_all_ns = 0;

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
        Core* core;
        double scalar_ns = 0;
        bool is_charged = false;  // whether the next record's scalar time is already counted
        bool is_parked = true;    // at SyncAll, or with no block
        PipeState pipes[kPipes];
    };
    struct Event {
        double at_ns;
        uint32_t order;  // breaks ties
        uint16_t core;
        Pipe pipe;  // kPipes for the end of a block

        bool operator<(const Event& other) const {
            return at_ns != other.at_ns ? at_ns > other.at_ns : order > other.order;
        }
    };

    void dispatch(CoreState& state, double free_ns, double start_up_ns);
    void advance(CoreState& state);
    bool issue(CoreState& state, const Record& record);
    bool try_start(CoreState& state, const Record& record, double issued_ns);
    bool work_through(CoreState& state, Pipe pipe);
    bool await_set(CoreState& state, const Record& wait, double& until_ns) const;
    void serve(const Event& event);
    void leave_sync_all();
    void occupy(CoreState& state, Pipe pipe, SiteId site, const char* name, double start_ns, double end_ns);
    void keep(const Span& span);
    void schedule(const CoreState& state, Pipe pipe, double at_ns);

    const Parameters& chip_;
    const double cycle_ns_;
    const unsigned depth_;
    const size_t timeline_limit_;
    Sites& sites_;
    std::vector<std::unique_ptr<CoreState>> states_;
    std::priority_queue<Event> events_;
    uint32_t events_made_ = 0;
    double dispatcher_ns_ = 0;
    unsigned at_sync_all_ = 0, blocks_ended_ = 0;
};

}  // namespace wbsim
