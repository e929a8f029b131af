// Happens-before between the pipes of one core, as vector clocks.
//
// A core's epoch advances at every set and barrier, and each access is stamped with the epoch that it was issued in.
#pragma once

#include <algorithm>

#include "machine/types.h"

namespace wbsim {

// For each pipe, the last epoch whose work is known to have finished.
struct Clock {
    static constexpr uint32_t kWidth = uint32_t(round_up(kPipes, 4));  // so that the clock is whole host vectors

    uint32_t done[kWidth] = {};
    // The same without the PIPE_ALL barriers that nothing has needed so far. It shows which of them order anything.
    uint32_t needed[kWidth] = {};

    void merge(const Clock& other) {
        for (uint32_t first = 0; first < 2 * kWidth; first += kLanes) {
            const Lanes own = lanes(first), given = other.lanes(first);
            set_lanes(first, own > given ? own : given);
        }
    }

    // The clock with one pipe's entries set. Whole-vector steps spare the host a stall on narrow stores.
    Clock with(Pipe pipe, uint32_t epoch) const {
        Clock changed;
        for (uint32_t first = 0; first < 2 * kWidth; first += kLanes) {
            const Lanes pipes = (Lanes{0, 1, 2, 3, 4, 5, 6, 7} + first) % kWidth;
            changed.set_lanes(first, pipes == uint32_t(pipe) ? Lanes{} + epoch : lanes(first));
        }
        return changed;
    }

  private:
    static constexpr uint32_t kLanes = 8;
    using Lanes = uint32_t __attribute__((vector_size(4 * kLanes)));

    Lanes lanes(uint32_t first) const { return load<Lanes>(reinterpret_cast<const char*>(this) + 4 * first); }
    void set_lanes(uint32_t first, Lanes values) { store(reinterpret_cast<char*>(this) + 4 * first, values); }
};

class Order {
  public:
    uint32_t epoch() const { return epoch_; }
    const Clock& known_to(Pipe pipe) const { return known_[pipe]; }
    SiteId last_full_barrier() const { return barrier_site_; }
    uint32_t last_full_barrier_epoch() const { return barrier_epoch_; }

    // What the waiter of a flag set now on `pipe` will know.
    Clock signal(Pipe pipe) { return known_[pipe].with(pipe, epoch_++); }

    // The scalar pipe issues everything, so what it knows holds for all later work.
    void learn(Pipe pipe, const Clock& clock) {
        if (pipe != kS) return known_[pipe].merge(clock);
        for (Clock& known : known_) known.merge(clock);
    }

    void full_barrier(SiteId site) {
        barrier_site_ = site;
        barrier_epoch_ = epoch_++;
        for (Clock& known : known_) std::fill_n(known.done, kPipes, barrier_epoch_);
    }

    // A barrier on all pipes that is not the author's to remove.
    void settle() {
        for (Clock& known : known_) {
            std::fill_n(known.done, kPipes, epoch_);
            std::fill_n(known.needed, kPipes, epoch_);
        }
        ++epoch_;
    }

    // The last full barrier turned out to order `from` before `to`.
    void rely_on_barrier(Pipe from, Pipe to) {
        Clock clock;
        clock.needed[from] = barrier_epoch_;
        learn(to, clock);
    }

  private:
    uint32_t epoch_ = 1, barrier_epoch_ = 0;
    SiteId barrier_site_ = 0;
    Clock known_[kPipes];
};

}  // namespace wbsim
