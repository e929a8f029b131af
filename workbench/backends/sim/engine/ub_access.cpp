#include "ub_access.h"

#include "machine.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

__attribute__((noinline)) void require_order(Core& core, const StampMap& earlier, Pipe from, bool wrote, Pipe pipe,
                                             LocalRef ref, uint32_t begin, uint32_t end, bool writes) {
    const uint64_t stamp = earlier.newest_on(core.order.known_to(pipe).needed[from], begin, end);
    if (is_ordered(core, from, StampMap::epoch_of(stamp), pipe)) return;
    report({"pipe_race", name_of(core, ref), StampMap::site_of(stamp)},
           "%s %s {buffer} while %s may still be %s it at {other}: nothing orders them (%s)", kPipeNames[pipe],
           writes ? "writes" : "reads", kPipeNames[from], wrote ? "writing" : "reading",
           missing_order(from, pipe).c_str());
}

__attribute__((noinline)) void check_initialised(Core& core, const char* call, LocalRef ref, uint64_t bytes) {
    // Production kernels compute on padding and copy out partly filled blocks, so only a wholly fresh operand counts.
    const uint8_t* written = core.shadow.written.data();
    const uint8_t* end = written + divide_up(ref.address + bytes, kBlockBytes);
    if (std::find(written + ref.address / kBlockBytes, end, 1) != end) return;
    report({"uninitialised_read", name_of(core, ref)}, "%s reads %lu B of {buffer} that nothing has written", call,
           bytes);
}

__attribute__((cold, noinline)) void report_operand(Core& core, const char* call, LocalRef ref, uint64_t bytes,
                                                    uint32_t alignment, bool writes) {
    if (ref.buffer == 0 || ref.buffer >= core.buffers.list.size()) {
        report_at(core.site, {"unassigned_tensor"}, "%s is given a LocalTensor that does not come from any buffer",
                  call);
        stop();
    }
    const UbBuffer& buffer = core.buffers.list[ref.buffer];
    const BufferName name = name_of(core, ref);
    const int64_t offset = int32_t(ref.address - buffer.begin);
    if (buffer.state == UbBuffer::kFree) {
        report({"use_after_free", name, buffer.freed_at}, "%s uses a tensor of {buffer} that was freed at {other}",
               call);
    }
    if (ref.address % alignment) {
        report({"misaligned", name},
               "%s starts at byte offset %ld of {buffer} (UB address %u), which is not a multiple of %u B", call,
               offset, ref.address, alignment);
        if (!is_waived("misaligned")) stop();
    }
    if (ref.address < buffer.begin || ref.address + bytes > buffer.end) {
        report({writes ? "ub_write_out_of_bounds" : "ub_read_out_of_bounds", name},
               "%s %s bytes %ld to %ld of {buffer}, which holds %u B", call, writes ? "writes" : "reads", offset,
               offset + int64_t(bytes), buffer.end - buffer.begin);
    }
    if (ref.address + bytes > core.ub_size) {
        if (!core.buffers.overflowed) report({"crash", name}, "%s passes the end of UB, which faults the core", call);
        stop();
    }
}

// Timing only. The compiler's pass is static: it cannot tell offsets in a buffer, or the slots of queues, apart.
void stall_for_vector(Core& core, LocalRef ref, bool writes) {
    const UbBuffer& buffer = core.buffers.list[ref.buffer];
    uint64_t last = buffer.queue ? core.last_queue_write : buffer.last_vector_write;
    if (writes) last = std::max(last, buffer.last_vector_read);
    if (last > core.vectors_seen_by_scalar) drain(core, kV);
}

void scalar_access(Core& core, const char* call, LocalRef ref, uint32_t bytes, bool writes) {
    core.scalar_cycles += machine->chip.ub_access_cycles;
    check_operand(core, call, ref, bytes, 1, writes);
    check_hazards(core, kS, ref, ref.address, ref.address + bytes, writes);
    mark_access(core, kS, ref.address, ref.address + bytes, writes);
    if (core.auto_sync) stall_for_vector(core, ref, writes);
}

}  // namespace

std::string missing_order(Pipe from, Pipe to) {
    const std::string first = kPipeNames[from];
    return from == to ? "PipeBarrier<PIPE_" + first + ">" : "HardEvent::" + first + "_" + kPipeNames[to];
}

bool is_ordered(Core& core, Pipe from, uint32_t epoch, Pipe to) {
    const Clock& known = core.order.known_to(to);
    if (epoch <= known.needed[from]) return true;
    if (core.auto_sync && from == kS) return true;
    if (core.auto_sync && to == kS) {
        // After a full barrier the compiler has no flag to add, so later work of that pipe stays unordered.
        epoch <= known.done[from] ? core.order.rely_on_barrier(from, kS)
                                  : core.order.learn(kS, core.order.signal(from));
        drain(core, from);
        return true;
    }
    if (epoch > known.done[from]) return false;
    machine->sites[core.order.last_full_barrier()].needed_edges |= 1u << (kPipes * from + to);
    core.order.rely_on_barrier(from, to);
    return true;
}

void check_operand(Core& core, const char* call, LocalRef ref, uint64_t bytes, uint32_t alignment, bool writes) {
    const auto& list = core.buffers.list;
    const UbBuffer& buffer = list[ref.buffer < list.size() ? ref.buffer : 0];
    const uint64_t end = ref.address + bytes;
    if (buffer.state == UbBuffer::kFree || ref.address & (alignment - 1) || ref.address < buffer.begin ||
        end > buffer.end || end > core.ub_size) {
        report_operand(core, call, ref, bytes, alignment, writes);
    }
    if (end > core.poisoned_to) poison_to(core, uint32_t(end));
    if (!writes && !core.composite_depth && !core.shadow.written[ref.address / kBlockBytes]) {
        check_initialised(core, call, ref, bytes);
    }
}

void check_hazards(Core& core, Pipe pipe, LocalRef ref, uint32_t begin, uint32_t end, bool writes) {
    const UbShadow& shadow = core.shadow;
    const uint32_t* floors = core.order.known_to(pipe).needed;
    const auto check = [&](const StampMap& earlier, Pipe from, bool wrote) __attribute__((always_inline)) {
        if (earlier.may_be_newer(floors[from], begin, end))
            require_order(core, earlier, from, wrote, pipe, ref, begin, end, writes);
    };
    const bool with_vector = pipe != kV || !core.auto_sync, with_scalar = pipe != kS && !core.auto_sync;
    check(shadow.loads, kMte2, true);
    if (with_vector) check(shadow.vector_writes, kV, true);
    if (with_scalar) check(shadow.scalar_writes, kS, true);
    if (!writes) return;
    check(shadow.stores, kMte3, false);
    if (with_vector) check(shadow.vector_reads, kV, false);
    if (with_scalar) check(shadow.scalar_reads, kS, false);
}

void mark_access(Core& core, Pipe pipe, uint32_t begin, uint32_t end, bool writes) {
    UbShadow& shadow = core.shadow;
    if (writes) {
        uint8_t* written = shadow.written.data();
        written[begin / kBlockBytes] = 1;
        if ((end - 1) / kBlockBytes > begin / kBlockBytes)
            std::fill(written + begin / kBlockBytes, written + divide_up(end, kBlockBytes), 1);
    }
    if (pipe == kS && core.auto_sync) return;
    StampMap& map = pipe == kV   ? (writes ? shadow.vector_writes : shadow.vector_reads)
                    : pipe == kS ? (writes ? shadow.scalar_writes : shadow.scalar_reads)
                    : writes     ? shadow.loads
                                 : shadow.stores;
    map.mark(begin, end, StampMap::stamp(core.order.epoch(), core.site));
}

WB_HOT uint64_t ub_read(LocalRef ref, uint32_t bytes, Site site) {
    Core& core = at(site);
    scalar_access(core, "GetValue", ref, bytes, false);
    // UB's host memory is padded, so a whole word can be read at any address.
    return load<uint64_t>(core.ub.data() + ref.address) & low_bits(8 * bytes);
}

WB_HOT void ub_write(LocalRef ref, uint32_t bytes, uint64_t value, Site site) {
    Core& core = at(site);
    scalar_access(core, "SetValue", ref, bytes, true);
    std::memcpy(core.ub.data() + ref.address, &value, bytes);
}

void* ub_pointer(LocalSpan span) {
    // What raw pointers do is out of sight, so their bytes count as written.
    Core& core = *running;
    const uint32_t begin = std::min(span.ref.address, core.ub_size);
    const uint32_t end = uint32_t(std::min<uint64_t>(uint64_t(begin) + span.bytes, core.ub_size));
    poison_to(core, end);
    uint8_t* written = core.shadow.written.data();
    std::fill(written + begin / kBlockBytes, written + divide_up(end, kBlockBytes), 1);
    return core.ub.data() + span.ref.address;
}

}  // namespace wbsim
