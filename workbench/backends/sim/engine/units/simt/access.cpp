// The loads, stores and atomics of threads.
#include <cmath>

#include "checks/gm_races.h"
#include "checks/local_access.h"
#include "memory/global_memory.h"
#include "units/simt/block.h"
#include "wbsim/engine.h"

namespace wbsim::simt {
namespace {

constexpr const char* kThread = "A thread";
constexpr uint32_t kWidestBytes = 32;

// False for the thread's own variables.
__attribute__((noinline)) bool aim(Block& in, Target& target, uint8_t* base, const Access& access) {
    Core& core = in.core;
    const bool is_local = core.is_near_ub(base);
    const SiteId site = core.site = target.site ?: core.sites.intern(Site(access.file, access.line));
    target.site = site;
    if (!is_local && !core.gm.is_near(base)) return target.own_base = base, false;
    if (is_local) {
        LocalMemory& ub = core.ub();
        const uint32_t address = uint32_t(base - ub.data());
        const uint32_t handle =
            buffer_at(ub.buffers, address) ?: rest_of_ub(0, Site(access.file, access.line)).ref.buffer;
        const LocalBuffer& buffer = core.buffer(handle);
        const uint32_t begin = std::min(buffer.begin, ub.size), end = std::min(buffer.end, ub.size);
        ub.reach(end);
        target = {ub.data() + begin, end - begin, &in.races.ub, nullptr, begin, handle, site};
        return true;
    }
    GmBuffer& buffer = core.gm.buffer_of({base, base}, kThread);
    target = {buffer.data, buffer.bytes, nullptr, &buffer, buffer.address, 0, site};
    if (!buffer.is_input) {
        target.shadow = &in.races.shadow_of(buffer);
        target.meets_other_pipes = may_race_with_threads(core, buffer);
    } else if (access.flags & Access::kWrites) {
        core.gm.check_range(buffer, kThread, buffer.data, 0, true);
    }
    return true;
}

BufferName buffer_name(Block& in, const Target& target) {
    return target.buffer ? BufferName{0, target.buffer->index} : in.core.buffer(target.ub_buffer).name;
}

// The access goes to garbage instead.
__attribute__((cold, noinline)) uint8_t* out_of_bounds(Block& in, const Target& target, int64_t offset,
                                                       const Access& access) {
    alignas(kWidestBytes) static uint8_t garbage[kWidestBytes];
    const bool writes = access.flags & Access::kWrites;
    const char* kinds[2][2] = {{"ub_read_out_of_bounds", "ub_write_out_of_bounds"},
                               {"gm_read_out_of_bounds", "gm_write_out_of_bounds"}};
    in.core.findings.add(target.site, {kinds[bool(target.buffer)][writes], buffer_name(in, target)},
                         "thread %u of block %u %s bytes %ld to %ld of {buffer}, which holds %lu B", in.number,
                         in.core.task.block, writes ? "writes" : "reads", offset, offset + access.bytes, target.bytes);
    return static_cast<uint8_t*>(std::memset(garbage, kPoison, sizeof garbage));
}

[[noreturn]] __attribute__((cold, noinline)) void misaligned(Block& in, const Target& target, uint64_t offset,
                                                             const Access& access) {
    report({"misaligned", buffer_name(in, target)},
           "thread %u of block %u uses byte %lu of {buffer} as a type that is aligned to %u B", in.number,
           in.core.task.block, offset, access.alignment);
    stop();
}

// Other threads may run here. The lanes of a warp make a volatile access to UB in step, which kernels rely on.
__attribute__((noinline)) void before_volatile(Block& in, const uint8_t* pointer, const Access& access) {
    in.core.site = in.core.sites.intern(Site(access.file, access.line));
    if (access.flags & Access::kReads) in.note_poll(pointer);
    if (in.core.is_near_ub(pointer))
        in.meet({uint64_t(access.position) << 32 | 1u << 31, Exchange::kMeet, Type::kOther, 0, 0, 0, 0});
}

// For an atomic whose target starts with a byte of poison.
__attribute__((cold, noinline)) void check_cleared(Block& in, const Races::Touch& touch) {
    const uint8_t* bytes = touch.pointer;
    if (std::count(bytes, bytes + touch.bytes, *bytes) != touch.bytes || in.races.has_written(touch)) return;
    const GmBuffer* buffer = touch.buffer;
    const uint64_t end = touch.offset + touch.bytes;
    if (buffer ? !buffer->is_poisoned || buffer->writes->plain.has_any(touch.offset, end) ||
                     buffer->writes->atomics.latest.has_any(touch.offset, end)
               : in.core.ub().shadow.is_written(uint32_t(touch.offset)))
        return;
    const LocalBuffer& local = in.core.ub().buffers.list[touch.ub_buffer];
    report({"uninitialised_read", buffer ? BufferName{0, buffer->index} : local.name},
           "thread %u of block %u atomically updates byte %lu of {buffer}, which nothing has written", in.number,
           in.core.task.block, touch.offset - (buffer ? 0 : local.begin));
}

// Returns the address to use.
uint8_t* reach(uint8_t* pointer, uint8_t* base, const Access& access, bool is_merged = false, bool needs_old = false) {
    Block& in = *block;
    const uint32_t flags = access.flags, bytes = access.bytes;
    const bool reads = flags & Access::kReads, writes = flags & Access::kWrites;
    __builtin_prefetch(pointer);  // so that the host waits for these bytes and for their shadow at once
    in.races.settle_store();
    if (flags & Access::kVolatile) before_volatile(in, pointer, access);
    Target& target = in.targets[access.number];
    if (uintptr_t(base) - uintptr_t(target.data) >= target.bytes) {
        if ((base && base == target.own_base) || !aim(in, target, base, access)) return pointer;
    }
    in.core.site = target.site;
    const uint64_t offset = uintptr_t(pointer) - uintptr_t(target.data), address = target.address + offset;
    if (offset > target.bytes || offset + bytes > target.bytes)
        return out_of_bounds(in, target, int64_t(offset), access);
    if (uintptr_t(pointer) & (access.alignment - 1)) misaligned(in, target, offset, access);

    in.cost.note(access, in.number % kLanes, target.buffer ? address : address | Cost::kInUb, is_merged);
    in.has_progressed |= writes && !reads;
    if (!(flags & Access::kVolatile) && reads != writes) in.has_worked = true, in.thread().last_polled = nullptr;
    if (!target.shadow) return pointer;
    if (!target.buffer) {
        for (uint32_t done = 0, part; done < bytes; done += part) {
            part = std::min(bytes - done, kBlockBytes - uint32_t(address + done) % kBlockBytes);
            in.ub_use.note({uint32_t(address + done), target.ub_buffer}, part, writes, target.site);
        }
    } else if (target.meets_other_pipes) {
        check_for_thread(in.core, *target.buffer, offset, offset + bytes,
                         !writes ? GmUse::kRead
                         : reads ? GmUse::kAtomic
                                 : GmUse::kWrite);
    }
    const Races::Touch touch{
        *target.shadow,  target.buffer ? offset : address, bytes, in.number, target.site, pointer, target.buffer,
        target.ub_buffer};
    const Stamp::Manner manner = reads && writes             ? Stamp::kAtomic
                                 : flags & Access::kVolatile ? Stamp::kVolatile
                                                             : Stamp::kPlain;
    if (needs_old && (*pointer == kPoison || *pointer == kIntegerPoison)) check_cleared(in, touch);
    if (reads && (!writes || flags & Access::kResultUsed)) in.races.read(touch, manner);
    if (writes) in.races.write(touch, manner);
    return pointer;
}

template <class T>
T updated(Update update, T old, T value) {
    switch (update) {
        case Update::kAdd:
            return T(old + value);
        case Update::kSub:
            return T(old - value);
        case Update::kMax:
            return old < value || old != old ? value : old;
        case Update::kMin:
            return value < old || old != old ? value : old;
        case Update::kInc:
            return old >= value ? T(0) : T(old + 1);
        case Update::kDec:
            return old == 0 || old > value ? value : T(old - 1);
        default:
            return value;
    }
}

uint64_t updated(Update update, Type type, uint32_t elements, uint64_t old, uint64_t value, uint64_t compared) {
    switch (update) {
        case Update::kExch:
            return value;
        case Update::kCas:
            return old == compared ? value : old;
        case Update::kAnd:
            return old & value;
        case Update::kOr:
            return old | value;
        case Update::kXor:
            return old ^ value;
        default:
            break;
    }
    if (type == Type::kI32) return uint32_t(updated(update, int32_t(old), int32_t(value)));
    if (type == Type::kI64) return uint64_t(updated(update, int64_t(old), int64_t(value)));
    if (!is_real(type)) return updated(update, old, value) & low_bits(8 * bytes_of(type));
    for (uint32_t at = 0; at < elements * bytes_of(type); at += bytes_of(type)) {
        uint8_t* element = reinterpret_cast<uint8_t*>(&old) + at;
        const float given = load_real(type, reinterpret_cast<uint8_t*>(&value) + at);
        store_real(type, element, updated(update, load_real(type, element), given));
    }
    return old;
}

}  // namespace

Space space_of(const void* pointer) {
    return running->is_near_ub(pointer)                                ? Space::kUb
           : running->gm.is_near(static_cast<const uint8_t*>(pointer)) ? Space::kGlobal
                                                                       : Space::kLocal;
}

}  // namespace wbsim::simt

#pragma GCC visibility push(default)
extern "C" {

using wbsim::simt::Access;

WB_HOT uint8_t* wb_thread_access(uint8_t* pointer, uint8_t* base, const Access* access) {
    return wbsim::simt::reach(pointer, base, *access);
}

// A struct moves in pieces as wide as its alignment.
void wb_thread_move(uint8_t* to, uint8_t* to_base, const Access* store, uint8_t* from, uint8_t* from_base,
                    const Access* load, uint64_t bytes) {
    const bool goes_down = to > from && to < from + bytes;
    for (uint64_t done = 0; done < bytes; done += load->bytes) {
        const uint64_t at = goes_down ? bytes - done - load->bytes : done;
        uint8_t piece[wbsim::simt::kWidestBytes];
        std::memcpy(piece, wb_thread_access(from + at, from_base, load), load->bytes);
        std::memcpy(wb_thread_access(to + at, to_base, store), piece, load->bytes);
    }
}

void wb_thread_fill(uint8_t* to, uint8_t* base, const Access* store, uint8_t byte, uint64_t bytes) {
    for (uint64_t at = 0; at < bytes; at += store->bytes)
        std::memset(wb_thread_access(to + at, base, store), byte, store->bytes);
}

uint64_t wb_thread_update(void* pointer, uint32_t how, uint64_t value, uint64_t compared, void* base,
                          const Access* access) {
    using namespace wbsim;
    using namespace wbsim::simt;
    const Type type = Type(uint8_t(how >> 8));
    const uint32_t elements = how >> 16, bytes = elements * bytes_of(type);
    uint8_t* place = static_cast<uint8_t*>(pointer);
    if (access) {
        const bool is_used = access->flags & Access::kResultUsed;
        // Only narrow atomics with no result merge (asc-devkit's example atomic_add_perf).
        place = reach(place, static_cast<uint8_t*>(base), *access, bytes <= 4 && !is_used,
                      is_used || Update(uint8_t(how)) != Update::kExch);
    }
    uint64_t old = 0;
    std::memcpy(&old, place, bytes);
    const uint64_t now = updated(Update(uint8_t(how)), type, elements, old, value, compared);
    std::memcpy(place, &now, bytes);
    if (!block) return old;
    if (now != old) block->has_progressed = true;
    if (now == old && (!access || access->flags & Access::kResultUsed)) block->note_poll(place);
    return old;
}
}
#pragma GCC visibility pop
