// Synchronisation between cores.
#pragma once

#include <map>
#include <vector>

#include "machine/sites.h"
#include "sync/order.h"

namespace wbsim {

struct Core;

// For each pipe of each core, its last epoch that is known to have finished.
using CoreClock = std::vector<uint32_t>;
constexpr size_t place_in_clock(unsigned core, Pipe pipe) { return size_t(core) * kPipes + pipe; }
void merge(CoreClock& into, const CoreClock& other);
// Reports a call that signals other cores in a kernel whose type cannot.
void require_scheduler(const Core& core, const char* call);

// What a signal on one pipe stands for: that pipe's work so far, and whatever it was ordered after.
class Release {
  public:
    void take(Core& core, Pipe pipe);
    // For whoever sees the signal, who then relies on the barrier that the signal did.
    CoreClock clock(Sites& sites) const;

  private:
    unsigned core_ = 0;
    Pipe pipe_ = kS;
    SiteId barrier_ = 0;
    Clock known_;
    CoreClock acquired_;
};

class Rendezvous {
  public:
    // Cores join in the order of their indices.
    void join(Core& core) { cores_.push_back(&core), settled_.push_back(0); }
    const Core& core(unsigned index) const { return *cores_[index]; }
    const std::vector<Core*>& cores() const { return cores_; }

    // Whether a SyncAll, or the end of a launch, has come since a core's epoch.
    bool is_settled(unsigned core, uint32_t epoch) const { return epoch <= settled_[core]; }
    // It goes up at each of those.
    uint64_t phase() const { return phase_; }
    void leave_sync_all();
    void end_launch();

    // Words in GM by which cores signal each other. Whoever sees a post acquires what the poster had done and acquired.
    void post(Core& core, const uint8_t* word);
    // The same, but what earlier posters had done stays.
    void add(Core& core, const uint8_t* word);
    void acquire(Core& core, const uint8_t* word, int32_t arrivals_awaited);
    // The count that a software SyncAll has reached in a word.
    int32_t& arrivals_at(const uint8_t* word) { return words_[word].arrivals; }
    // Something has happened that may lead to a post.
    void note_progress() { ++posts_; }
    // Notes what a look at some words found. Returns false if it failed, and no core is left to change them.
    bool note_poll(Core& core, bool succeeded);

  private:
    struct Word {
        CoreClock clock, previous;  // of the last two posts
        int32_t arrivals = 0;
    };

    void settle_all();
    void add_to(Word& word, Core& core);

    CoreClock settled_;
    uint64_t phase_ = 1, posts_ = 0;
    std::vector<Core*> cores_;
    std::map<const uint8_t*, Word> words_;
};

}  // namespace wbsim
