#include "machine.h"

#include <dlfcn.h>
#include <unistd.h>

#include <numeric>
#include <stdexcept>

#include "wbsim/engine.h"

namespace wbsim {

Machine* machine = nullptr;
Core* running = nullptr;

namespace {

constexpr uint64_t kLeastRoomBytes = 64 << 10;  // a tiling struct's size is known only once its kernel is loaded

uint64_t room_for(const Job::Buffer& buffer) {
    return round_up(std::max<uint64_t>(buffer.bytes, kLeastRoomBytes), kLineBytes);
}

uint64_t gm_bytes_of(const Job& job) {
    uint64_t total = 0;
    for (const Job::Buffer& buffer : job.buffers) total += room_for(buffer);
    return total;
}

// The same on every host, which std::shuffle is not.
void shuffle(std::vector<unsigned>& items, uint64_t seed) {
    for (size_t left = items.size(); left > 1; --left) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        std::swap(items[left - 1], items[(seed >> 33) % left]);
    }
}

void check_exit_state(Core& core) {
    for (Queue& queue : core.buffers.queues) {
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

void run_block() {
    machine->entry(machine->pointers.data());
    Core& core = at_same_site();
    settle(core);
    check_exit_state(core);
    settle(core);
    emit(core, Record::kEnd, kS);
    core.state = Core::kFinishing;
}

template <class Function>
Function symbol_of(void* library, const char* name) {
    void* address = library ? dlsym(library, name) : nullptr;
    if (!address) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function>(address);
}

}  // namespace

Machine::Machine(const Job& described, bool is_rehearsal)
    : job(described),
      chip(job.chip),
      architecture(architecture_of(int(chip.arch))),
      timing(job, gm_bytes_of(job), sites) {
    map_arena(is_rehearsal);
    uint64_t address = 0;
    for (const Job::Buffer& buffer : job.buffers) {
        gm.push_back({int(gm.size()), arena + buffer.offset, buffer.bytes, address, !buffer.writable, buffer.poisoned,
                      buffer.writable ? std::make_unique<Writes>(buffer.bytes) : nullptr,
                      buffer.writable ? std::make_unique<SharedRuns>(buffer.bytes) : nullptr});
        address += room_for(buffer);
    }
    rendezvous.settled.resize(size_t(chip.vector_cores));
}

Machine::~Machine() { munmap(arena, job.arena_bytes); }

void Machine::map_arena(bool is_private) {
    void* start = mmap(nullptr, job.arena_bytes, PROT_READ | PROT_WRITE,
                       is_private ? MAP_PRIVATE | MAP_NORESERVE : MAP_SHARED | MAP_POPULATE, job.arena_fd, 0);
    if (start == MAP_FAILED) throw std::runtime_error("cannot map the tensors");
    arena = static_cast<uint8_t*>(start);
    // A raw pointer that writes to an input then faults, and is reported.
    const size_t page = size_t(getpagesize());
    for (const Job::Buffer& buffer : job.buffers) {
        if (!buffer.writable && buffer.offset % page == 0)
            mprotect(arena + buffer.offset, round_up(buffer.bytes, page), PROT_READ);
    }
    inputs_protected = true;
}

void Machine::unprotect_inputs() {
    if (inputs_protected) mprotect(arena, job.arena_bytes, PROT_READ | PROT_WRITE);
    inputs_protected = false;
}

void Machine::prepare(const Job::Launch& next) {
    launch = &next;
    arguments.clear();
    pointers.clear();
    for (int index : next.arguments) {
        if (index >= 0) arguments.push_back(&gm[size_t(index)]);
        pointers.push_back(index >= 0 ? arena + job.buffers[size_t(index)].offset : nullptr);
    }
    void* library = dlopen(next.library.c_str(), RTLD_NOW | RTLD_LOCAL);
    entry = symbol_of<decltype(entry)>(library, "wb_launch");
    scalar_ops = symbol_of<uint64_t* (*)(uint8_t* const*)>(library, "wb_prepare")(pointers.data());
    *scalar_ops = 0;

    block_order.resize(next.blocks);
    std::iota(block_order.begin(), block_order.end(), 0);
    if (job.schedule_seed) shuffle(block_order, job.schedule_seed);
    next_block = 0;
    const uint32_t ub_size = uint32_t(round_up(uint64_t(chip.ub_bytes), 1024));
    while (cores.size() < std::min<size_t>(next.blocks, size_t(chip.vector_cores))) {
        cores.push_back(std::make_unique<Core>(unsigned(cores.size()), ub_size));
    }
}

// Checked calls never touch the guards, so a change there comes from a raw pointer.
void Machine::check_guards() {
    running = nullptr;
    for (const GmBuffer& buffer : gm) {
        if (buffer.is_input) continue;
        const auto is_touched = [](const uint8_t* guard) {
            return std::any_of(guard, guard + kGuardBytes / 2, [](uint8_t byte) { return byte != kPoison; });
        };
        const bool before = is_touched(buffer.data - kGuardBytes / 2);
        if (before || is_touched(buffer.data + buffer.bytes)) {
            report({"gm_write_out_of_bounds", {0, buffer.index}}, "a raw pointer writes %s {buffer}, which holds %lu B",
                   before ? "before the start of" : "past the end of", buffer.bytes);
        }
    }
}

void Machine::run() {
    for (const Job::Launch& next : job.launches) {
        prepare(next);
        if (!timing.run_launch(cores)) {
            if (!stopped) report_barrier_deadlock();
            return;
        }
        settle_all_cores();
        rendezvous.words.clear();
    }
    check_guards();
    finished = true;
}

bool start_next_block(Core& core) {
    if (machine->next_block == machine->launch->blocks) return false;
    core.block = machine->block_order[machine->next_block++];
    core.state = Core::kRunning;
    core.auto_sync = machine->launch->auto_sync;
    core.first_epoch = core.order.epoch();
    core.site = 0;
    core.mask = {};
    core.atomic = {};
    core.acquired.clear();
    core.failed_poll_at = 0;
    std::memset(core.shadow.written.data(), 0, core.poisoned_to / kBlockBytes);
    core.poisoned_to = 0;
    reset_buffers(core);
    release_all_events(core);
    core.fibre.start(run_block);
    return true;
}

void resume(Core& core) {
    running = &core;
    core.ring.size = core.ring.next = 0;
    core.fibre.resume();
}

void note_ub_use(const Core& core) {
    if (core.buffers.peak.total_bytes() > machine->ub_use.total_bytes()) machine->ub_use = core.buffers.peak;
    machine->uses_select_scratch |= core.buffers.uses_select_scratch;
}

void end_block(Core& core) {
    running = &core;
    core.cache.flush_all(core, false);
    core.order.settle();  // so that the write-backs are not the next block's
    note_ub_use(core);
    core.state = Core::kIdle;
}

int64_t block_index() { return running->block; }
int64_t block_count() { return machine->launch->blocks; }

void adopt_tiling(int index, void* data, uint64_t bytes) {
    if (bytes > kLeastRoomBytes) throw std::runtime_error("the tiling struct is larger than 64 KiB");
    GmBuffer& buffer = machine->gm[size_t(machine->launch->arguments[size_t(index)])];
    machine->pointers[size_t(index)] = buffer.data = static_cast<uint8_t*>(data);
    buffer.bytes = bytes;
}

void enter_composite(Site site) { ++at(site).composite_depth; }
void leave_composite() { --running->composite_depth; }

}  // namespace wbsim
