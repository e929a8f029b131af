// Races between threads, and between blocks of them.
//
// Each access is stamped with a tick, which goes up wherever threads may become ordered. Two accesses are ordered by a
// barrier, by a warp call of their warp, by whatever orders their cores, or by a signal: the earlier thread has passed
// a fence, and the later one has since seen a volatile or atomic value that another thread wrote.
#pragma once

#include "machine/core.h"
#include "memory/gm_buffer.h"
#include "wbsim/simt.h"

namespace wbsim::simt {

// From the top: the tick, the thread, the site and the manner. 0 for bytes that no thread has touched.
struct Stamp {
    // A signal is a plain store that follows a fence, which may then be polled.
    enum Manner : uint64_t { kPlain, kSignal, kVolatile, kAtomic };
    static constexpr int kSiteShift = 2, kThreadShift = kSiteShift + Sites::kBits, kTickShift = kThreadShift + 11;

    uint64_t tick() const { return bits >> kTickShift; }
    uint32_t thread() const { return uint32_t(bits >> kThreadShift) % kMostThreads; }
    SiteId site() const { return SiteId(bits >> kSiteShift & low_bits(Sites::kBits)); }
    Manner manner() const { return Manner(bits & 3); }

    uint64_t bits;
};

// The stamps of one memory, with a cell for each stretch of bytes that threads use whole.
class Shadow {
  public:
    // A covered write is a plain one that an atomic or volatile one has followed. Others of those may overlap that, but
    // not the plain one. A rival is a second reader that nothing orders.
    enum Layer { kWrite, kCoveredWrite, kRead, kRivalRead, kLayers };

    explicit Shadow(uint64_t bytes) : bytes_(bytes) {}

    // Makes the cells small enough for an access.
    void fit(uint64_t offset, uint32_t bytes) {
        if ((offset | bytes) & ((1u << shift) - 1)) refine(unsigned(__builtin_ctzll(offset | bytes)));
    }
    Stamp* make(Layer layer);
    uint64_t host_bytes() const;

    unsigned shift = 4;
    Stamp* layers[kLayers] = {};

  private:
    __attribute__((noinline)) void refine(unsigned to);
    uint64_t cells() const { return (bytes_ >> shift) + 1; }

    const uint64_t bytes_;
    std::unique_ptr<Pages<Stamp>> pages_[kLayers];
};

// One run of a block of threads, for as long as others can race with it.
struct Call {
    GmStamp stamp;
    uint32_t block;
    // For each thread, the tick before which its accesses are fenced: for its block, and for all blocks.
    std::vector<uint64_t> fenced[2];
    uint64_t all_fenced[2] = {};
};

// What the threads of all cores have done.
class History {
  public:
    struct Turn {
        uint64_t first_tick;
        std::shared_ptr<Call> call;
    };

    // A SyncAll, or the end of a launch, orders everything before it.
    void catch_up(const Rendezvous& rendezvous);
    const Call& call_at(uint64_t when) const;

    uint64_t tick = 1, settled_tick = 1;
    std::vector<Turn> turns;

  private:
    uint64_t phase_ = 0;
};

class GmThreads final : public ThreadAccesses {
  public:
    GmThreads(History& history, uint64_t bytes) : shadow(bytes), history_(history) {}

    void for_each(const Rendezvous& rendezvous, uint64_t begin, uint64_t end, bool with_reads,
                  const Visit& visit) override;
    uint64_t host_bytes() const override { return shadow.host_bytes(); }

    Shadow shadow;
    uint64_t last_turn_tick = 0;

  private:
    History& history_;
};

class Races {
  public:
    struct Touch {
        Shadow& shadow;
        uint64_t offset;
        uint32_t bytes, thread;
        SiteId site;
        const uint8_t* pointer;
        const GmBuffer* buffer;  // null in UB
        uint32_t ub_buffer;
    };

    explicit Races(Core& core);

    void begin(uint32_t threads);
    void resume();
    void pass_barrier();
    void meet(uint32_t warp, uint32_t lanes);
    void fence(uint32_t thread, bool is_for_all_blocks);
    Shadow& shadow_of(GmBuffer& buffer);

    void read(const Touch& touch, Stamp::Manner manner);
    void write(const Touch& touch, Stamp::Manner manner);
    // Whether a thread has written there. In UB, only those of this block count.
    bool has_written(const Touch& touch) const;
    // Two threads may store one value, and a store is seen before its value is. So this follows each store, before the
    // next access.
    void settle_store() {
        if (doubt_.bytes) judge_store();
    }

    Shadow ub;

  private:
    struct Doubt {
        uint32_t bytes = 0;
        const uint8_t* pointer;
        uint8_t before[32];
        Stamp earlier, later;
        BufferName name;
        int64_t offset;
    };

    Stamp stamp_for(const Touch& touch, Stamp::Manner manner) const;
    // Quick, and never wrongly says yes.
    bool is_plainly_before(Stamp earlier, const Touch& touch) const;
    __attribute__((noinline)) bool is_before(Stamp earlier, const Touch& touch) const;
    __attribute__((noinline)) void require_order(Stamp earlier, bool wrote, Stamp own, bool writes, const Touch& touch);
    void check_covered(uint64_t cell, Stamp own, bool writes, const Touch& touch);
    __attribute__((cold, noinline)) void report_race(const Doubt& race, bool wrote, bool writes);
    __attribute__((noinline)) void judge_store();

    Core& core_;
    History& history_;
    std::shared_ptr<Call> call_;
    uint64_t first_tick_ = 0, turn_tick_ = 0, barrier_tick_ = 0, all_acquired_ = 0;
    uint64_t met_[kMostThreads / kLanes] = {};
    std::vector<uint64_t> acquired_;  // for each thread, when it last saw another's signal
    bool has_acquired_ = false;
    Doubt doubt_;
};

}  // namespace wbsim::simt
