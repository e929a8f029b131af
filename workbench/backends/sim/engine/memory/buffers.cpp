#include "memory/buffers.h"

#include <tuple>

#include "checks/local_access.h"
#include "machine/call.h"
#include "memory/budget.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kMostBuffers = 64;      // for one TPipe
constexpr uint32_t kMostQueueBuffers = 8;  // for one position: each may hold one of the pair's eight event ids
constexpr uint32_t kReservedBytes = 8 << 10;
constexpr uint64_t kFarthest = 1u << 31;

uint64_t top_of(const Buffers& buffers) { return std::max(buffers.pools[0].top, buffers.static_top); }

Pool& pool_of(Core& core, uint32_t handle) { return core.holder_of(handle).buffers.pools[number_in(handle)]; }

// Starts a call that declares something. Both kinds of core run the same declarations, so the memory may be absent.
Core& declare_at(Site site) {
    Core& core = at(site);
    BufferName& name = core.declared.newest;
    name = {core.site, BufferName::kNotInGm, name.local_site == core.site ? name.nth + 1 : 0};
    return core;
}

// Bump allocation, as TPipe does it. Returns the address of the first slot.
uint64_t carve(Core& core, uint32_t from_pool, uint32_t slots, uint64_t slot_bytes, uint32_t counted) {
    Pool& pool = pool_of(core, from_pool);
    const bool is_pipe = number_in(from_pool) == 0;
    const uint64_t address = pool.top;
    pool.top += slots * slot_bytes;
    const uint32_t count = (is_pipe ? core.declared.pipe_buffers : pool.buffers) += counted;
    if (const uint32_t most = is_pipe ? kMostBuffers : pool.most_buffers; count > most) {
        report({"too_many_buffers", core.declared.newest},
               "{buffer} brings the count of buffers to %u, and the limit is %u", count, most);
    }
    if (is_pipe) {
        LocalMemory& memory = core.holder_of(from_pool);
        memory.buffers.allocations.push_back({core.site, address, slot_bytes, slots});
        // Libraries for the cube, such as CATLASS, take each memory whole and divide it themselves.
        // They declare L1 even in a kernel that has only vector cores.
        const bool knows_cube = core.cube || core.task.is_mixed || !core.memories[kL1].buffers.allocations.empty();
        const bool is_whole = address == 0 && pool.top == memory.whole_bytes && slots == 1 && knows_cube;
        if (is_whole) memory.buffers.peak.allocations = memory.buffers.allocations;
        memory.buffers.is_claimed_whole = is_whole;
        account(core, memory, 0);
    } else if (pool.top > pool.end) {
        report({"pool_overflow", core.declared.newest, pool.site},
               "{buffer} brings its pool to %lu B, but {other} gave it %lu B", pool.top - pool.begin,
               pool.end - pool.begin);
    }
    return address;
}

uint64_t slot_bytes_of(Core& core, uint32_t bytes) {
    if (bytes == 0) report({"empty_buffer", core.declared.newest}, "{buffer} has a length of 0");
    return round_up(bytes, kBlockBytes);
}

uint32_t add_buffer(Core& core, LocalMemory& memory, uint64_t address, uint64_t bytes) {
    auto& list = memory.buffers.list;
    list.push_back({uint32_t(std::min(address, kFarthest)), uint32_t(std::min(address + bytes, kFarthest)), core.site});
    list.back().name = core.declared.newest;
    return handle_in(memory.id, uint32_t(list.size() - 1));
}

// A plain buffer that a loop declares again keeps its entry, so that memory stays flat.
LocalSpan plain_buffer(Core& core, LocalMemory& memory, uint64_t address, uint64_t bytes) {
    const auto& list = memory.buffers.list;
    for (uint32_t number = 1; number < list.size(); ++number) {
        const LocalBuffer& known = list[number];
        if (known.begin == address && known.end == address + bytes && known.site == core.site && !known.queue) {
            return core.span_of(handle_in(memory.id, number));
        }
    }
    return core.span_of(add_buffer(core, memory, address, bytes));
}

void empty_pool(Core& core, uint32_t handle) {
    for (Queue& queue : core.queues) {
        if (queue.is_live && queue.pool == handle) retire_queue(core, queue);
    }
    Pool& pool = pool_of(core, handle);
    pool.top = pool.begin;
    pool.buffers = 0;
}

void empty_pipe(Core& core) {
    for (Queue& queue : core.queues) {
        if (queue.is_live) retire_queue(core, queue);
    }
    for (LocalMemory& memory : core.memories) {
        memory.buffers.pools[0] = {};
        memory.buffers.allocations.clear();
    }
    core.declared.pipe_buffers = 0;
    release_all_events(core);
    if (core.cube && core.cube->holds_pipe_flags) core.events.reserved[kM][kMte1] = uint8_t(low_bits(kPipeFlags));
}

void give_mutexes(Core& core, Queue& queue) {
    while (queue.mutexes.size() < queue.slots) queue.mutexes.push_back(take_mutex(core));
    if (queue.mutexes.empty() || queue.mutexes.back() < kMutexIds) return;
    report({"too_many_queue_buffers", core.declared.newest},
           "{buffer} brings the mutexes in use to %d, since each of its buffers takes one, and there are only %d",
           queue.mutexes.back() + 1, kMutexIds);
}

// A queue of depth 0 takes an id for each buffer at once. Other queues take one only while a flag is set.
void check_queue_buffers(Core& core, const Queue& added) {
    if (added.depth) return;
    uint32_t slots = 0;
    for (const Queue& queue : core.queues) {
        if (queue.is_live && !queue.depth && number_in(queue.pool) == number_in(added.pool) &&
            queue.pair.from == added.pair.from && queue.pair.to == added.pair.to) {
            slots += queue.slots;
        }
    }
    if (slots <= kMostQueueBuffers) return;
    report({"too_many_queue_buffers", core.declared.newest},
           "{buffer} brings the queue buffers of its position to %u, but %s_%s has only %u event ids", slots,
           kPipeNames[added.pair.to], kPipeNames[added.pair.from], kMostQueueBuffers);
}

}  // namespace

void use_select_scratch(Core& core) {
    LocalMemory& ub = core.ub();
    const uint32_t begin = uint32_t(core.chip.ub_bytes_with_select);
    if (std::exchange(ub.buffers.capacity, begin) != begin) account(core, ub, 0);
    core.late_loads.land_in(begin, ub.size);
    if (!core.composite_depth) ub.poison_from(begin);
}

LocalSpan reserved_scratch(Site site) {
    Core& core = at(site);
    LocalMemory& ub = core.ub();
    use_select_scratch(core);
    const uint32_t begin = std::min(uint32_t(core.chip.ub_bytes_with_select), ub.whole_bytes - kReservedBytes);
    const LocalSpan span = plain_buffer(core, ub, begin, kReservedBytes);
    core.buffer(span.ref.buffer).name = {0, BufferName::kHiddenScratch};
    return span;
}

uint32_t buffer_at(const Buffers& buffers, uint32_t address) {
    const auto rank = [&](const LocalBuffer& buffer) {
        const bool holds = address < buffer.end;
        return std::tuple(holds, holds ? buffer.pointer_taken : buffer.end);
    };
    uint32_t best = 0;
    for (uint32_t number = 1; number < buffers.list.size(); ++number) {
        const LocalBuffer& buffer = buffers.list[number];
        if (buffer.begin <= address && (!best || rank(buffer) >= rank(buffers.list[best]))) best = number;
    }
    return best;
}

LocalSpan span_at(uint64_t pointer) {
    const Buffers& buffers = running->ub().buffers;
    const uint32_t address = uint32_t(pointer), number = buffer_at(buffers, address), end = buffers.list[number].end;
    return {{address, handle_in(kUb, number)}, end - std::min(end, address)};
}

void* current_pipe() { return running->declared.pipe; }

void open_pipe(void* pipe, Site site) {
    Core& core = at(site);
    if (core.declared.pipes_open++) report({"second_pipe"}, "a TPipe is made while another is live");
    core.declared.pipe = pipe;
    if (core.cube) take_pipe_flags(core);
    empty_pipe(core);
}

void close_pipe(bool waits) {
    Core& core = at_same_site();
    --core.declared.pipes_open;
    if (core.cube) return_pipe_flags(core);
    empty_pipe(core);
    if (waits) settle(core), core.declared.closed_epoch = core.order.epoch();
}

void reset_pool(uint32_t pool, Site site) { pool ? empty_pool(at(site), pool) : empty_pipe(at(site)); }

uint32_t init_pool(uint32_t parent, uint32_t bytes, uint32_t shared_with, uint32_t most_buffers, Site site) {
    Core& core = declare_at(site);
    const uint64_t size = slot_bytes_of(core, bytes);
    const Pool shared = pool_of(core, shared_with);
    // Huawei's example of TBufPool gives a pool all of UB, with the last bytes that the host keeps from a tiling.
    if (LocalMemory& all = core.holder_of(parent);
        !number_in(parent) && all.buffers.capacity == all.capacity() && top_of(all.buffers) + size == all.whole_bytes)
        all.buffers.capacity = all.whole_bytes;
    const uint64_t begin = shared_with ? shared.begin : carve(core, parent, 1, size, 0);
    if (shared_with && begin + size > shared.end) {
        report({"pool_overflow", core.declared.newest, shared.site},
               "{buffer} takes %lu B, but shares the %lu B of {other}", size, shared.end - begin);
    }
    LocalMemory& memory = core.holder_of(parent);
    memory.buffers.pools.push_back({begin, begin + size, begin, 0, most_buffers, core.site});
    return handle_in(memory.id, uint32_t(memory.buffers.pools.size() - 1));
}

uint32_t pool_top(uint32_t pool) { return uint32_t(pool_of(*running, pool).top); }
void move_pool_top(uint32_t pool, uint32_t address) { pool_of(*running, pool).top = address; }

BufferNotes& notes_of(LocalRef tensor) {
    LocalMemory& memory = running->holder_of(tensor.buffer);
    return memory.buffers.list[number_of(*running, memory.id, tensor)].notes;
}

void set_position(uint32_t id, bool is_queue, int32_t position) {
    const uint32_t first = is_queue ? running->queues[id].first_slot : id,
                   count = is_queue ? running->queues[id].slots : 1;
    for (uint32_t slot = 0; slot < count; ++slot) running->buffer(first + slot).notes.position = position;
}

LocalSpan init_buffer(uint32_t pool, uint32_t bytes, Site site) {
    Core& core = declare_at(site);
    core.scalar_cycles += core.chip.queue_call_cycles;
    const uint64_t size = slot_bytes_of(core, bytes);
    return plain_buffer(core, core.holder_of(pool), carve(core, pool, 1, size, 1), size);
}

uint32_t init_queue(uint32_t pool, PipePair pair, uint32_t depth, uint32_t slots, uint32_t bytes, Site site) {
    Core& core = declare_at(site);
    core.scalar_cycles += core.chip.queue_call_cycles;
    auto& queues = core.queues;
    LocalMemory& memory = core.holder_of(pool);
    const uint64_t size = slot_bytes_of(core, bytes), address = carve(core, pool, slots, size, slots);
    // As with plain buffers, a queue that a loop declares again keeps its entry.
    uint32_t id = 1;
    for (; id < queues.size(); ++id) {
        const Queue& known = queues[id];
        if (known.is_live || known.slots != slots || slots == 0 || memory_in(known.pool) != memory.id) continue;
        const LocalBuffer& first = core.buffer(known.first_slot);
        if (first.site == core.site && first.begin == address && first.end == address + size) break;
    }
    if (id == queues.size()) {
        queues.emplace_back().first_slot = handle_in(memory.id, uint32_t(memory.buffers.list.size()));
        for (uint32_t slot = 0; slot < slots; ++slot)
            core.buffer(add_buffer(core, memory, address + slot * size, size)).queue = id;
    }
    queues[id] = {pair, pool, depth, queues[id].first_slot, slots, 0, {}, true};
    for (uint32_t slot = 0; slot < slots; ++slot) core.buffer(queues[id].first_slot + slot).state = LocalBuffer::kFree;
    const bool has_mutexes = core.chip.architecture.queue_mutexes && !core.cube && memory.id == kUb;
    has_mutexes ? give_mutexes(core, queues[id]) : check_queue_buffers(core, queues[id]);
    return id;
}

LocalSpan static_buffer(Memory where, uint32_t address, uint32_t bytes, Site site) {
    Core& core = declare_at(site);
    LocalMemory& memory = core.memories[where];
    Buffers& buffers = memory.buffers;
    const size_t known = buffers.list.size();
    const uint64_t size = round_up(bytes, kBlockBytes);
    const LocalSpan span = plain_buffer(core, memory, address, size);
    if (buffers.list.size() > known) {
        buffers.list.back().is_static = true;
        buffers.static_top = std::max(buffers.static_top, address + size);
        buffers.allocations.push_back({core.site, address, size, 1});
        account_static(core, memory);
    }
    return {span.ref, bytes};
}

void* ub_array(const void* declaration, uint64_t bytes, const char* file, int line) {
    Core& core = *running;
    LocalMemory& ub = core.ub();
    Buffers& buffers = ub.buffers;
    for (const auto& [known, address] : buffers.arrays) {
        if (known == declaration) return ub.data() + address;
    }
    core.site = core.sites.intern(Site(file, line));
    const bool is_dynamic = bytes == 0;
    if (is_dynamic) bytes = core.task.shape.dynamic_ub_bytes;
    const uint64_t size = round_up(bytes, kBlockBytes);
    is_dynamic ? buffers.static_top = std::max(buffers.static_top, size) : buffers.array_bytes += size;
    const uint32_t address =
        is_dynamic ? 0 : uint32_t(ub.capacity() - std::min<uint64_t>(buffers.array_bytes, ub.capacity()));
    buffers.allocations.push_back({core.site, address, size, 1});
    account(core, ub, 0);
    if (buffers.overflowed) stop();
    core.declared.newest = {core.site, BufferName::kNotInGm, 0};
    // Copies move whole blocks, so the padding of the last is the array's own.
    core.buffer(add_buffer(core, ub, address, size)).pointer_taken = ++buffers.pointers_taken;
    buffers.arrays.emplace_back(declaration, address);
    ub.reach(address + size);
    return ub.data() + address;
}

LocalSpan rest_of_ub(uint32_t address, Site site) {
    Core& core = declare_at(site);
    return plain_buffer(core, core.ub(), address, core.ub().whole_bytes - std::min(address, core.ub().whole_bytes));
}

LocalSpan view_buffer(LocalSpan whole, uint64_t offset, uint64_t bytes, Site site) {
    Core& core = at(site);
    if (whole.ref.buffer && offset % kBlockBytes) {
        report({"misaligned", name_of(core, whole.ref)},
               "GetWithOffset starts at byte offset %lu of {buffer}, which is not a multiple of 32 B", offset);
    } else if (whole.ref.buffer && offset + bytes > whole.bytes) {
        report({"view_out_of_bounds", name_of(core, whole.ref)},
               "the tensor covers bytes %lu to %lu of {buffer}, which holds %u B", offset, offset + bytes, whole.bytes);
    }
    return {{uint32_t(whole.ref.address + offset), whole.ref.buffer}, uint32_t(bytes)};
}

LocalSpan hidden_scratch(uint32_t least_bytes, Site site) {
    Core& core = at(site);
    LocalMemory& ub = core.ub();
    if (core.cube) return plain_buffer(core, ub, 0, least_bytes);
    account(core, ub, round_up(least_bytes, kBlockBytes));
    const uint64_t top = top_of(ub.buffers), capacity = ub.capacity() - ub.buffers.array_bytes;
    if (top + least_bytes > capacity) stop();
    const LocalSpan span = plain_buffer(core, ub, top, capacity - top);
    core.buffer(span.ref.buffer).name = {0, BufferName::kHiddenScratch};
    return span;
}

void require_scratch(LocalSpan given, uint32_t least_bytes, Site site) {
    Core& core = at(site);
    if (core.cube) return;
    check_operand(core, kUb, "The call", given.ref, 1, kBlockBytes, true);
    if (given.bytes >= least_bytes) return;
    report({"scratch_too_small", name_of(core, given.ref)},
           "the call needs %u B of scratch, and is given %u B of {buffer}", least_bytes, given.bytes);
}

void require_disjoint(LocalSpan first, LocalSpan second, Site site) {
    Core& core = at(site);
    const Memory where = Core::memory_of(first.ref.buffer);
    if (!first.bytes || !second.bytes || !number_of(core, where, first.ref)) return;
    if (where == Core::memory_of(second.ref.buffer) && first.ref.address < second.ref.address + second.bytes &&
        second.ref.address < first.ref.address + first.bytes) {
        report({"overlap", name_of(core, first.ref)},
               "two operands overlap in {buffer}, which this call does not allow");
    }
}

}  // namespace wbsim
