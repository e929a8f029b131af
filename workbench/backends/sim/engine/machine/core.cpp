#include "machine/core.h"

#include "machine/call.h"
#include "memory/global_memory.h"
#include "wbsim/engine.h"

namespace wbsim {

Core* running = nullptr;

namespace {

void check_exit_state(Core& core) {
    for (Queue& queue : core.queues) {
        if (queue.is_live) retire_queue(core, queue);
    }
    report_leaked_flags(core);
    if (core.atomic.mode != Atomic::kNone) {
        core.site = core.atomic.set_at;
        report({"mode_left_on"}, "atomic mode is still on when the kernel ends");
    }
    if (core.mask.is_counter) {
        core.site = core.mask.counter_set_at;
        report({"mode_left_on"}, "the mask is still in counter mode when the kernel ends");
    }
}

void run_task() {
    running->task.entry(running->gm.arguments());
    Core& core = at_same_site();
    settle(core);
    check_exit_state(core);
    settle(core);
    emit(core, Record::kEnd, kS);
    core.state = Core::kFinishing;
}

}  // namespace

Core::Core(const Shared& shared, unsigned core_index, const CoreKind& core_kind)
    : Shared(shared), index(core_index), kind(core_kind), memories(array_of<kMemories>([&](size_t memory) {
          return LocalMemory(Memory(memory), chip.capacity_of(kind, Memory(memory)));
      })) {}

void Core::start(const Task& next) {
    task = next;
    state = kRunning;
    first_epoch = order.epoch();
    site = 0;
    mask = {};
    atomic = {};
    acquired.clear();
    failed_poll_at = 0;
    for (LocalMemory& memory : memories) memory.reset();
    declared = {};
    queues.assign(1, {});
    release_all_events(*this);
    fibre.start(run_task);
}

void Core::resume() {
    running = this;
    ring.size = ring.next = 0;
    fibre.resume();
}

void Core::end() {
    running = this;
    cache.flush_all(*this, false);
    order.settle();  // so that the write-backs are not the next block's
    for (const LocalMemory& memory : memories) tally.note_use(memory);
    state = kIdle;
}

int64_t block_index() { return running->task.block * running->task.sub_blocks + running->task.sub_block; }
int64_t block_count() { return running->task.blocks; }

void enter_composite(Site site) { ++at(site).composite_depth; }
void leave_composite() { --running->composite_depth; }

}  // namespace wbsim
