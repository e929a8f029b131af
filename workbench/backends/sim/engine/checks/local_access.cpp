#include "checks/local_access.h"

#include "checks/values.h"
#include "machine/call.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

__attribute__((noinline)) void require_order(Core& core, StampMap& earlier, Pipe from, bool wrote, Pipe pipe,
                                             LocalRef ref, uint32_t begin, uint32_t end, bool writes) {
    const uint64_t stamp = earlier.newest_on(core.order.known_to(pipe).needed[from], begin, end);
    if (is_ordered(core, from, StampMap::epoch_of(stamp), pipe)) return;
    report({"pipe_race", name_of(core, ref), StampMap::site_of(stamp)},
           "%s %s {buffer} while %s may still be %s it at {other}: nothing orders them (%s)", kPipeNames[pipe],
           writes ? "writes" : "reads", kPipeNames[from], wrote ? "writing" : "reading",
           missing_order(from, pipe).c_str());
}

__attribute__((noinline)) void check_initialised(Core& core, Memory where, const char* call, LocalRef ref,
                                                 uint64_t bytes) {
    // Production kernels compute on padding and copy out partly filled blocks, so only a wholly fresh operand counts.
    if (core.memories[where].shadow.is_any_written(ref.address, ref.address + bytes)) return;
    report({"uninitialised_read", name_of(core, ref)}, "%s reads %lu B of {buffer} that nothing has written", call,
           bytes);
}

// Cube instructions take whole fractals, and Huawei's own examples size their tensors without that padding. So there an
// overrun counts only where it destroys another buffer, or leaves the memory.
bool is_harmless_overrun(const LocalMemory& memory, const LocalBuffer& own, uint64_t end, bool writes) {
    const auto is_hit = [&](const LocalBuffer& other) { return other.begin >= own.end && other.begin < end; };
    const auto& all = memory.buffers.list;
    return memory.id != kUb && end <= memory.size && !(writes && std::any_of(all.begin(), all.end(), is_hit));
}

__attribute__((cold, noinline)) void report_operand(Core& core, Memory where, const char* call, LocalRef ref,
                                                    uint64_t bytes, uint32_t alignment, bool writes) {
    const LocalMemory &memory = core.memories[where], &holder = core.holder_of(ref.buffer);
    if (!number_of(core, holder.id, ref)) {
        core.findings.add(core.site, {"unassigned_tensor"},
                          "%s is given a LocalTensor that does not come from any buffer", call);
        stop();
    }
    const LocalBuffer& buffer = core.buffer(ref.buffer);
    const BufferName name = buffer.name;
    if (holder.id != where) {
        report({"parameter_range", name}, "%s needs a tensor in %s, and {buffer} is in %s", call, memory.name(),
               holder.name());
        stop();
    }
    if (!memory.size) {
        report({"wrong_core", name}, "%s uses {buffer}, which is in %s, and a %s core has none", call, memory.name(),
               core.kind.name);
        stop();
    }
    const int64_t offset = int32_t(ref.address - buffer.begin);
    if (buffer.state == LocalBuffer::kFree) {
        report({"use_after_free", name, buffer.freed_at}, "%s uses a tensor of {buffer} that was freed at {other}",
               call);
    }
    if (ref.address % alignment) {
        report({"misaligned", name},
               "%s starts at byte offset %ld of {buffer} (%s address %u), which is not a multiple of %u B", call,
               offset, memory.name(), ref.address, alignment);
        if (!core.findings.is_waived("misaligned")) stop();
    }
    if (ref.address < buffer.begin ||
        (ref.address + bytes > buffer.end && !is_harmless_overrun(memory, buffer, ref.address + bytes, writes))) {
        report({where != kUb ? "cube_out_of_bounds"
                : writes     ? "ub_write_out_of_bounds"
                             : "ub_read_out_of_bounds",
                name},
               "%s %s bytes %ld to %ld of {buffer}, which holds %u B", call, writes ? "writes" : "reads", offset,
               offset + int64_t(bytes), buffer.end - buffer.begin);
    }
    if (ref.address + bytes > memory.size) {
        if (!memory.buffers.overflowed)
            report({"crash", name}, "%s passes the end of %s, which faults the core", call, memory.name());
        stop();
    }
}

[[noreturn]] __attribute__((cold, noinline)) void report_path(Core& core, Memory where, Pipe pipe, LocalRef ref,
                                                              bool writes) {
    report({"unsupported_on_chip", name_of(core, ref)}, "%s cannot %s {buffer}, which is in %s", kPipeNames[pipe],
           writes ? "write" : "read", kMemoryPaths[where].name);
    stop();
}

__attribute__((cold, noinline)) void check_watches(Core& core, Pipe pipe, uint32_t begin, uint32_t end, bool writes) {
    for (const Watch& watch : core.registers.watches) {
        if (!((writes ? watch.writers : watch.readers) & bit(pipe)) || end <= watch.begin || watch.end <= begin)
            continue;
        report({"crash"}, "%s %s bytes %u to %u of UB, which CheckLocalMemoryIA watches", kPipeNames[pipe],
               writes ? "writes" : "reads", begin, end);
        stop();
    }
}

// Timing only. The compiler's pass is static: it cannot tell offsets in a buffer, or the slots of queues, apart.
void stall_for_vector(Core& core, LocalRef ref, bool writes) {
    const LocalBuffer& buffer = core.ub().buffers.list[ref.buffer];
    uint64_t last = buffer.queue ? core.last_queue_write : buffer.last_vector_write;
    if (writes) last = std::max(last, buffer.last_vector_read);
    if (last > core.vectors_seen_by_scalar) drain(core, kV);
}

// Calls visit(stamps, pipe, whether it wrote) for each kind of earlier access that may not have finished.
template <class Visit>
void for_each_hazard(Core& core, Memory where, Pipe pipe, uint32_t begin, uint32_t end, bool writes, Visit visit) {
    LocalShadow& shadow = core.memories[where].shadow;
    const uint32_t* floors = core.order.known_to(pipe).needed;
    const bool orders_vectors = core.orders_vectors();
    const auto check_all = [&](bool wrote) __attribute__((always_inline)) {
        // Unrolled, this leaves only the pipes that reach the memory.
#pragma GCC unroll 16
        for (int index = kPipes - 1; index >= 0; --index) {
            const Pipe from = Pipe(index);
            if (!kMemoryPaths[where].allows(from, wrote)) continue;
            // The scalar pipe runs in order. Scalar accesses that auto-sync orders leave no mark.
            // No page asks for a barrier between two loads from L1.
            if (from == pipe && (pipe == kS || pipe == kMte1 || (pipe == kV && orders_vectors))) continue;
            StampMap& earlier = shadow.of(from, wrote);
            if (earlier.may_be_newer(floors[from], begin, end)) visit(earlier, from, wrote);
        }
    };
    check_all(true);
    if (writes) check_all(false);
}

}  // namespace

std::string missing_order(Pipe from, Pipe to) {
    const std::string first = kPipeNames[from];
    return from == to ? "PipeBarrier<PIPE_" + first + ">" : "HardEvent::" + first + "_" + kPipeNames[to];
}

bool is_ordered(Core& core, Pipe from, uint32_t epoch, Pipe to) {
    const Clock& known = core.order.known_to(to);
    if (epoch <= known.needed[from]) return true;
    if (core.task.auto_sync && to == kS) {
        // After a full barrier the compiler has no flag to add, so later work of that pipe stays unordered.
        epoch <= known.done[from] ? core.order.rely_on_barrier(from, kS)
                                  : core.order.learn(kS, core.order.signal(from));
        drain(core, from);
        return true;
    }
    if (epoch > known.done[from]) return false;
    core.sites[core.order.last_full_barrier()].needed_flags.add({from, to});
    core.order.rely_on_barrier(from, to);
    return true;
}

void check_operand(Core& core, Memory where, const char* call, LocalRef ref, uint64_t bytes, uint32_t alignment,
                   bool writes, bool may_be_fresh) {
    LocalMemory& memory = core.memories[where];
    const LocalBuffer& buffer = memory.buffers.list[number_of(core, where, ref)];
    const uint64_t end = ref.address + bytes;
    if (buffer.state == LocalBuffer::kFree || ref.address & (alignment - 1) || ref.address < buffer.begin ||
        end > buffer.end || end > memory.size) {
        report_operand(core, where, call, ref, bytes, alignment, writes);
    }
    memory.reach(end);
    if (where == kUb) core.late_loads.land_in(ref.address, end);
    if (!writes && !may_be_fresh && !core.composite_depth && !memory.shadow.is_written(ref.address))
        check_initialised(core, where, call, ref, bytes);
}

bool may_race(Core& core, Memory where, Pipe pipe, uint32_t begin, uint32_t end, bool writes) {
    bool found = false;
    for_each_hazard(core, where, pipe, begin, end, writes, [&](StampMap&, Pipe, bool) { found = true; });
    return found;
}

void check_hazards(Core& core, Memory where, Pipe pipe, LocalRef ref, uint32_t begin, uint32_t end, bool writes) {
    if (!kMemoryPaths[where].allows(pipe, writes)) report_path(core, where, pipe, ref, writes);
    for_each_hazard(core, where, pipe, begin, end, writes, [&](StampMap& earlier, Pipe from, bool wrote) {
        require_order(core, earlier, from, wrote, pipe, ref, begin, end, writes);
    });
}

void mark_access(Core& core, Memory where, Pipe pipe, uint32_t begin, uint32_t end, bool writes) {
    LocalShadow& shadow = core.memories[where].shadow;
    if (where == kUb && !core.registers.watches.empty()) check_watches(core, pipe, begin, end, writes);
    if (writes) shadow.note_written(begin, end);
    if (pipe == kS && core.task.auto_sync) return;
    shadow.of(pipe, writes).mark(begin, end, StampMap::stamp(core.order.epoch(), core.site));
}

void scalar_access(Core& core, const char* call, LocalRef ref, uint32_t bytes, bool writes) {
    core.scalar_cycles += writes ? core.chip.ub_store_cycles : core.chip.ub_access_cycles;
    check_operand(core, kUb, call, ref, bytes, 1, writes);
    check_hazards(core, kUb, kS, ref, ref.address, ref.address + bytes, writes);
    mark_access(core, kUb, kS, ref.address, ref.address + bytes, writes);
    if (core.task.auto_sync) stall_for_vector(core, ref, writes);
    if (!core.has_values) follow_scalar(core, call, ref, bytes, writes);
}

WB_HOT uint64_t ub_read(LocalRef ref, uint32_t bytes, Site site) {
    Core& core = at(site);
    scalar_access(core, "GetValue", ref, bytes, false);
    return load<uint64_t>(core.ub().data() + ref.address) & low_bits(8 * bytes);
}

WB_HOT void ub_write(LocalRef ref, uint32_t bytes, uint64_t value, Site site) {
    Core& core = at(site);
    scalar_access(core, "SetValue", ref, bytes, true);
    std::memcpy(core.ub().data() + ref.address, &value, bytes);
}

void* local_pointer(LocalSpan span) {
    // A debug build does not show what raw pointers do, so their bytes count as written.
    LocalMemory& memory = running->holder_of(span.ref.buffer);
    const uint32_t begin = std::min(span.ref.address, memory.size);
    const uint32_t end = uint32_t(std::min<uint64_t>(uint64_t(begin) + span.bytes, memory.size));
    memory.reach(end);
    running->late_loads.land();
    memory.buffers.list[number_of(*running, memory.id, span.ref)].pointer_taken = ++memory.buffers.pointers_taken;
    if (begin < end) memory.shadow.note_written(begin, end);
    return memory.data() + span.ref.address;
}

}  // namespace wbsim
