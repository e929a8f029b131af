#include "buffers.h"

#include "machine.h"
#include "sync.h"
#include "ub_access.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kMostBuffers = 64;      // for one TPipe
constexpr uint32_t kMostQueueBuffers = 8;  // for one position: each may hold one of the pair's eight event ids
constexpr uint64_t kFarthest = 1u << 31;

uint64_t top_of(const Buffers& buffers) { return std::max(buffers.pools[0].top, buffers.static_top); }

uint64_t capacity_of(const Buffers& buffers) {
    return uint64_t(buffers.uses_select_scratch ? machine->chip.ub_bytes_with_select : machine->chip.ub_bytes);
}

// Starts a call that declares a buffer.
Core& declare_at(Site site) {
    Core& core = at(site);
    BufferName& name = core.buffers.newest;
    name = {core.site, BufferName::kNotInGm, name.ub_site == core.site ? name.nth + 1 : 0};
    return core;
}

void account(Core& core, uint64_t scratch_bytes) {
    Buffers& buffers = core.buffers;
    const uint64_t declared = top_of(buffers);
    // Buffers declared after a composite call reuse its scratch, so the peak is the largest sum at any one time.
    if (declared + scratch_bytes > buffers.peak.total_bytes())
        buffers.peak = {declared, scratch_bytes, buffers.allocations};
    if (buffers.peak.total_bytes() > capacity_of(buffers) && !buffers.overflowed) {
        buffers.overflowed = true;
        if (!machine->overflow_reported) report({"ub_overflow"}, "UB overflows");
        machine->overflow_reported = true;
    }
}

// Bump allocation, as TPipe does it. Returns the address of the first slot.
uint64_t carve(Core& core, uint32_t pool_id, uint32_t slots, uint64_t slot_bytes, uint32_t counted) {
    Pool& pool = core.buffers.pools[pool_id];
    const uint64_t address = pool.top;
    pool.top += slots * slot_bytes;
    pool.buffers += counted;
    if (pool.buffers > pool.most_buffers) {
        report({"too_many_buffers", core.buffers.newest},
               "{buffer} brings the count of buffers to %u, and the limit is %u", pool.buffers, pool.most_buffers);
    }
    if (pool_id == 0) {
        core.buffers.allocations.push_back({core.site, address, slot_bytes, slots});
        account(core, 0);
    } else if (pool.top > pool.end) {
        report({"pool_overflow", core.buffers.newest, pool.site},
               "{buffer} brings its pool to %lu B, but {other} gave it %lu B", pool.top - pool.begin,
               pool.end - pool.begin);
    }
    return address;
}

uint64_t slot_bytes_of(Core& core, uint32_t bytes) {
    if (bytes == 0) report({"empty_buffer", core.buffers.newest}, "{buffer} has a length of 0");
    return round_up(bytes, kBlockBytes);
}

uint32_t add_buffer(Core& core, uint64_t address, uint64_t bytes) {
    core.buffers.list.push_back(
        {uint32_t(std::min(address, kFarthest)), uint32_t(std::min(address + bytes, kFarthest)), core.site});
    core.buffers.list.back().name = core.buffers.newest;
    return uint32_t(core.buffers.list.size() - 1);
}

// A plain buffer that a loop declares again keeps its entry, so that memory stays flat.
LocalSpan plain_buffer(Core& core, uint64_t address, uint64_t bytes) {
    const auto& list = core.buffers.list;
    for (uint32_t id = 1; id < list.size(); ++id) {
        const UbBuffer& known = list[id];
        if (known.begin == address && known.end == address + bytes && known.site == core.site && !known.queue) {
            return span_of(core, id);
        }
    }
    return span_of(core, add_buffer(core, address, bytes));
}

void empty_pool(Core& core, uint32_t pool_id) {
    Buffers& buffers = core.buffers;
    for (Queue& queue : buffers.queues) {
        if (queue.is_live && (pool_id == 0 || queue.pool == pool_id)) retire_queue(core, queue);
    }
    buffers.pools[pool_id].top = buffers.pools[pool_id].begin;
    buffers.pools[pool_id].buffers = 0;
    if (pool_id == 0) {
        buffers.allocations.clear();
        release_all_events(core);
    }
}

void check_queue_buffers(Core& core, const Queue& added) {
    uint32_t slots = 0;
    for (const Queue& queue : core.buffers.queues) {
        if (queue.is_live && queue.pool == added.pool && queue.pair.from == added.pair.from &&
            queue.pair.to == added.pair.to) {
            slots += queue.slots;
        }
    }
    if (slots <= kMostQueueBuffers) return;
    report({"too_many_queue_buffers", core.buffers.newest},
           "{buffer} brings the queue buffers of its position to %u, but %s_%s has only %u event ids", slots,
           kPipeNames[added.pair.to], kPipeNames[added.pair.from], kMostQueueBuffers);
}

}  // namespace

void reset_buffers(Core& core) {
    core.buffers = {};
    core.buffers.list.emplace_back();
    core.buffers.queues.emplace_back();
    core.buffers.pools.push_back({0, 0, 0, 0, 0, kMostBuffers, 0});
}

void use_select_scratch(Core& core) {
    if (!core.buffers.uses_select_scratch) {
        core.buffers.uses_select_scratch = true;
        account(core, 0);
    }
    const uint32_t begin = uint32_t(machine->chip.ub_bytes_with_select);
    if (core.poisoned_to > begin && machine->chip.ub_bytes > begin) {
        std::memset(core.ub.data() + begin, kPoison, core.poisoned_to - begin);
    }
}

void* current_pipe() { return running->buffers.pipe; }

void open_pipe(void* pipe, Site site) {
    Core& core = at(site);
    if (core.buffers.pipes_open++) report({"second_pipe"}, "a TPipe is made while another is live");
    core.buffers.pipe = pipe;
    empty_pool(core, 0);
}

void close_pipe() {
    Core& core = at_same_site();
    --core.buffers.pipes_open;
    empty_pool(core, 0);
    settle(core);
}

void reset_pool(uint32_t pool, Site site) { empty_pool(at(site), pool); }

uint32_t init_pool(uint32_t parent, uint32_t bytes, uint32_t shared_with, uint32_t most_buffers, Site site) {
    Core& core = declare_at(site);
    auto& pools = core.buffers.pools;
    const uint64_t size = slot_bytes_of(core, bytes);
    const uint64_t begin = shared_with ? pools[shared_with].begin : carve(core, parent, 1, size, 0);
    if (shared_with && begin + size > pools[shared_with].end) {
        report({"pool_overflow", core.buffers.newest, pools[shared_with].site},
               "{buffer} takes %lu B, but shares the %lu B of {other}", size, pools[shared_with].end - begin);
    }
    pools.push_back({parent, begin, begin + size, begin, 0, most_buffers, core.site});
    return uint32_t(pools.size() - 1);
}

LocalSpan init_buffer(uint32_t pool, uint32_t bytes, Site site) {
    Core& core = declare_at(site);
    core.scalar_cycles += machine->chip.queue_call_cycles;
    const uint64_t size = slot_bytes_of(core, bytes);
    return plain_buffer(core, carve(core, pool, 1, size, 1), size);
}

uint32_t init_queue(uint32_t pool, PipePair pair, uint32_t depth, uint32_t slots, uint32_t bytes, Site site) {
    Core& core = declare_at(site);
    core.scalar_cycles += machine->chip.queue_call_cycles;
    auto& queues = core.buffers.queues;
    auto& list = core.buffers.list;
    const uint64_t size = slot_bytes_of(core, bytes), address = carve(core, pool, slots, size, slots);
    // As with plain buffers, a queue that a loop declares again keeps its entry.
    uint32_t id = 1;
    for (; id < queues.size(); ++id) {
        const Queue& known = queues[id];
        if (known.is_live || known.slots != slots || slots == 0) continue;
        const UbBuffer& first = list[known.first_slot];
        if (first.site == core.site && first.begin == address && first.end == address + size) break;
    }
    if (id == queues.size()) {
        queues.emplace_back().first_slot = uint32_t(list.size());
        for (uint32_t slot = 0; slot < slots; ++slot) list[add_buffer(core, address + slot * size, size)].queue = id;
    }
    queues[id] = {pair, pool, depth, queues[id].first_slot, slots, 0, {}, true};
    for (uint32_t slot = 0; slot < slots; ++slot) list[queues[id].first_slot + slot].state = UbBuffer::kFree;
    check_queue_buffers(core, queues[id]);
    return id;
}

LocalSpan static_buffer(uint32_t address, uint32_t bytes, Site site) {
    Core& core = declare_at(site);
    Buffers& buffers = core.buffers;
    const size_t known = buffers.list.size();
    const uint64_t size = round_up(bytes, kBlockBytes);
    const LocalSpan span = plain_buffer(core, address, size);
    if (buffers.list.size() > known) {
        buffers.static_top = std::max(buffers.static_top, address + size);
        buffers.allocations.push_back({core.site, address, size, 1});
        account(core, 0);
    }
    return {span.ref, bytes};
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
    account(core, round_up(least_bytes, kBlockBytes));
    const uint64_t top = top_of(core.buffers), capacity = capacity_of(core.buffers);
    if (top + least_bytes > capacity) stop();
    const LocalSpan span = plain_buffer(core, top, capacity - top);
    core.buffers.list[span.ref.buffer].name = {0, BufferName::kHiddenScratch};
    return span;
}

void require_scratch(LocalSpan given, uint32_t least_bytes, Site site) {
    Core& core = at(site);
    check_operand(core, "The call", given.ref, 1, kBlockBytes, true);
    if (given.bytes >= least_bytes) return;
    report({"scratch_too_small", name_of(core, given.ref)},
           "the call needs %u B of scratch, and is given %u B of {buffer}", least_bytes, given.bytes);
}

void require_disjoint(LocalSpan first, LocalSpan second, Site site) {
    Core& core = at(site);
    if (!first.bytes || !second.bytes || !first.ref.buffer || first.ref.buffer >= core.buffers.list.size()) return;
    if (first.ref.address < second.ref.address + second.bytes && second.ref.address < first.ref.address + first.bytes) {
        report({"overlap", name_of(core, first.ref)},
               "two operands overlap in {buffer}, which this call does not allow");
    }
}

}  // namespace wbsim
