#include "machine/core.h"

#include "machine/call.h"
#include "memory/budget.h"
#include "memory/global_memory.h"
#include "units/cube/unit_flags.h"
#include "wbsim/engine.h"

namespace wbsim {

Core* running = nullptr;

namespace {

// A TPipe drains every pipe when it is destroyed. A kernel without one must end with a barrier of its own (the static
// tensor page of the programming guide), which is then not the advice's to remove. So must one that destroys its TPipe
// early and works on, as CATLASS does. That page is not about `__ubuf__` arrays, and Huawei's kernels with those just
// end. So do those for the 950 that are built on atvoss.
void check_ending(Core& core) {
    if (core.declared.pipes_open) return;
    const auto [epoch, site, pipe] = core.last_store;
    if (core.order.last_full_barrier_epoch() >= std::max({epoch, core.first_epoch, core.declared.closed_epoch})) {
        --core.sites[core.order.last_full_barrier()].full_barriers;
    } else if (!core.declared.pipe && !core.chip.architecture.registers && core.ub().buffers.arrays.empty() &&
               epoch >= core.first_epoch && epoch > core.order.known_to(kS).done[pipe]) {
        core.findings.add(site, {"unfinished_copy"},
                          "the kernel has no TPipe, and ends while this copy may still be running");
    }
}

void check_exit_state(Core& core) {
    account_doubted(core);
    for (Queue& queue : core.queues) {
        if (queue.is_live) retire_queue(core, queue);
    }
    if (core.cube) return_pipe_flags(core), cube::report_full_units(core);
    report_leaked_flags(core);
    if (core.atomic.mode != Atomic::kNone) {
        core.site = core.atomic.set_at;
        report({"mode_left_on"}, "atomic mode is still on when the kernel ends");
    }
    for (const LoopMode& mode : core.loop_modes) {
        if (!mode.is_on) continue;
        core.site = mode.set_at;
        report({"mode_left_on"}, "loop mode is still on when the kernel ends");
    }
    if (core.mask.is_counter) {
        core.site = core.mask.counter_set_at;
        report({"mode_left_on"}, "the mask is still in counter mode when the kernel ends");
    }
}

void run_task() {
    running->task.entry(running->gm.arguments());
    Core& core = at_same_site();
    check_ending(core);
    settle(core);
    check_exit_state(core);
    settle(core);
    emit(core, Record::kEnd, kS);
    core.state = Core::kFinishing;
}

}  // namespace

Core::Core(const Shared& shared, unsigned core_index, const CoreKind& core_kind)
    : Shared(shared),
      index(core_index),
      kind(core_kind),
      memories(array_of<kMemories>([&](size_t memory) {
          return LocalMemory(Memory(memory), chip.capacity_of(kind, Memory(memory)),
                             chip.spill_bytes_of(Memory(memory)));
      })),
      cube(kind.pipes & bit(kM) ? std::make_unique<cube::State>() : nullptr) {}

void Core::start(const Task& next) {
    task = next;
    state = kRunning;
    first_epoch = order.epoch();
    site = 0;
    mask = {};
    atomic = {};
    loop_modes[0] = loop_modes[1] = {};
    registers = {};
    if (chip.architecture.registers) registers[Register::kControl] |= kOneSaturationMode;
    acquired.clear();
    signals.begin_block(*this);
    if (cube) cube->reset();
    failed_poll_at = 0;
    for (LocalMemory& memory : memories) {
        if (memory.size || memory.buffers.list.size() > 1) memory.reset();
    }
    unknown.reset();
    declared = {};
    queues.assign(1, {});
    release_all_events(*this);
    block_locals.assign(task.block_locals[0], task.block_locals[1]);
    fibre.start(run_task);
}

void Core::resume() {
    running = this;
    ring.size = ring.next = 0;
    std::swap_ranges(block_locals.begin(), block_locals.end(), task.block_locals[0]);
    fibre.resume();
    std::swap_ranges(block_locals.begin(), block_locals.end(), task.block_locals[0]);
    late_loads.land();
}

void Core::end() {
    running = this;
    cache.flush_all(*this, false);
    order.settle();  // so that the write-backs are not the next block's
    for (const LocalMemory& memory : memories) tally.note_use(memory);
    state = kIdle;
}

void skip_call(Core& core, const char* call) {
    if (core.task.is_mixed) return;
    report({"wrong_core"}, "%s does nothing on a %s core, and this kernel's blocks have no other", call,
           core.kind.name);
}

void let_timing_catch_up(Core& core) {
    if (core.is_in_vector_function) {
        report({"vector_function_scope"}, "a vector function makes many calls that are not those of Reg");
        stop();
    }
    core.fibre.yield();
}

void declare_no_scheduler() { running->task.has_scheduler = false; }

int64_t block_index() { return running->task.block * running->task.sub_blocks + running->task.sub_block; }
int64_t block_count() { return running->task.blocks; }

uint32_t keep_shape(const void* shape, uint32_t bytes) {
    Tally& tally = running->tally;
    const auto [place, is_new] =
        tally.shape_numbers.try_emplace({static_cast<const char*>(shape), bytes}, uint32_t(tally.shapes.size() + 1));
    if (is_new) tally.shapes.push_back(&place->first);
    return place->second;
}

void recall_shape(uint32_t number, void* shape, uint32_t bytes) {
    const auto& shapes = running->tally.shapes;
    if (number - 1 < shapes.size()) shapes[number - 1]->copy(static_cast<char*>(shape), bytes);
}

void enter_composite(Site site) { ++at(site).composite_depth; }
void enter_reduction(Site site) { enter_composite(site), running->is_reducing = true; }
void leave_composite() { --running->composite_depth, running->is_reducing = false; }

}  // namespace wbsim

extern "C" __attribute__((visibility("default"))) const char* wb_caller_file(const char* otherwise) {
    return otherwise;
}
extern "C" __attribute__((visibility("default"))) int wb_caller_line(int otherwise) { return otherwise; }
