// The block of SIMT threads that a core is running. To the rest of the core it is one job on the vector pipe.
//
// Warps run one after another, and so do the threads of a warp, each until it ends or has to wait for others. Only a
// thread that waits keeps a stack.
#pragma once

#include "units/simt/cost.h"
#include "units/simt/races.h"
#include "units/simt/stack.h"
#include "units/simt/ub_use.h"

namespace wbsim::simt {

// What a lane brings to a warp call.
struct Meeting {
    uint64_t order;  // of the call in the code
    Exchange kind;
    Type type;
    int32_t operand, width;
    uint64_t value, result;
};

struct Thread {
    enum State : uint8_t { kNew, kReady, kPolling, kInWarpCall, kAtBarrier, kEnded };

    State state = kNew;
    SiteId site = 0;  // at which it waits
    uint32_t polls = 0;
    const uint8_t *lowest_polled = nullptr, *highest_polled = nullptr, *last_polled = nullptr;
    Meeting* meeting = nullptr;
    std::unique_ptr<Stack> stack;
};

// Where one Access last went. Most go there again.
struct Target {
    const uint8_t* data = nullptr;
    uint64_t bytes = 0;
    Shadow* shadow = nullptr;
    GmBuffer* buffer = nullptr;  // null in UB
    uint64_t address = 0;        // of `data`
    uint32_t ub_buffer = 0;
    SiteId site = 0;
    bool meets_other_pipes = false;
    const uint8_t* own_base = nullptr;  // the last that was neither GM nor UB
};

class Block {
  public:
    explicit Block(Core& on);

    void run(Body body, void* closure, const Code* code, Dims dims);

    // These are for the running thread.
    Thread& thread() { return threads_[number]; }
    void wait(Thread::State state);
    uint64_t meet(Meeting meeting);
    // A volatile load, or an atomic that changed nothing. Many in a row let other threads run.
    void note_poll(const uint8_t* pointer);

    Core& core;
    uint32_t number = 0;          // of the running thread
    bool has_progressed = false;  // a thread has stored something, or ended
    bool has_worked = false;      // one has done more than poll
    std::vector<Target> targets;
    Cost cost;
    Races races;
    UbUse ub_use;

  private:
    static void work();
    void enter(uint32_t next);
    void resume(uint32_t next);
    void run_warp(uint32_t first, uint32_t end);
    bool hold_meeting(uint32_t first, uint32_t end);
    void pass_barrier();
    void await_other_blocks(uint32_t& idle_rounds);
    void hand_over_traffic();
    void activate();

    Body body_ = nullptr;
    void* closure_ = nullptr;
    Dims dims_{};
    SiteId site_ = 0;
    uint32_t warp_end_ = 0;
    Stack* stack_ = nullptr;
    std::vector<Thread> threads_;
};

// Null outside SIMT code.
extern Block* block;
// For a call that only a thread can make.
Block& block_at(Site site);
// Gives each of these lanes the result of its call.
void exchange_values(Block& in, Thread* warp, uint32_t lanes);

}  // namespace wbsim::simt

#pragma GCC visibility push(default)
extern "C" {
extern wbsim::simt::Dims wb_thread_index, wb_block_dims;
// How often the running thread has entered each basic block.
extern uint32_t* wb_thread_counts;
// Of the warp call that follows, in an order in which a branch's arms come before their join, and a loop before its
// exits. The lanes that are furthest behind go first, so the others wait for them as they would on the device.
extern uint32_t wb_thread_position;
}
#pragma GCC visibility pop
