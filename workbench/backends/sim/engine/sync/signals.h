// Flags between cores. Each core has a counter for each id, which a round of sets adds one to and a wait takes one
// from.
//
// A set is executed when its core's kernel reaches it, and takes effect when timing does. A wait holds its core until
// then.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "sync/rendezvous.h"

namespace wbsim {

class Signals {
  public:
    static constexpr uint32_t kIds = 16, kMostPending = 15;
    static constexpr uint32_t kRequests = kIds;  // one more counter, of what vector cores ask of a Matmul object
    enum Mode : uint8_t { kAllOfKind, kBlockOfKind, kAcrossKinds, kRequest, kModes };

    struct Arrival {
        std::shared_ptr<const CoreClock> clock;
        double at_ns;
        std::string request;
    };

    // The groups of cores that will run its blocks.
    void begin_launch(std::vector<std::vector<Core*>> groups);
    void begin_block(const Core& core);

    // Returns a ticket, which timing hands to `arrive` with the time at which the flag is seen.
    uint64_t set(const Core& core, Mode mode, uint32_t id, const CoreClock& finished, std::string request);
    void arrive(uint64_t ticket, double at_ns);
    std::deque<Arrival>& counter(unsigned core, uint32_t id) { return ends_[core].counters[id]; }
    // Whether a core that waits will go on without any more being executed.
    bool may_wake(unsigned core, uint32_t id);

  private:
    struct Round {
        unsigned missing, unset;  // of its sets, those that timing and that their cores have yet to reach
        uint32_t id;
        std::vector<unsigned> targets;
        std::shared_ptr<CoreClock> clock = std::make_shared<CoreClock>();
        double at_ns = 0;
        std::string request = {};
    };
    struct End {
        uint32_t sets[kModes][kIds + 1] = {};
        std::deque<Arrival> counters[kIds + 1];
    };

    Round round_for(const Core& core, Mode mode, uint32_t id) const;

    std::vector<std::vector<Core*>> groups_;
    std::map<unsigned, End> ends_;      // made when a core first uses a flag
    std::map<uint64_t, Round> rounds_;  // by ticket
};

// The core's pipe sets a flag, and its scalar pipe waits for one.
void signal_cores(Core& core, Signals::Mode mode, Pipe pipe, uint32_t id, std::string request = {});
std::string await_cores(Core& core, uint32_t id);

}  // namespace wbsim
