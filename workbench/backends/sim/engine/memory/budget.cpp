#include "memory/budget.h"

#include "checks/local_access.h"
#include "machine/call.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

// The last bytes of UB, which the host keeps from a tiling, hold messages to a cube core or spilt registers.
// Shipped kernels that have neither declare them, so that is a fault which can be waived.
void grant_reserved_bytes(Core& core) {
    LocalMemory& ub = core.ub();
    const uint64_t declared = ub.buffers.declared_bytes();
    if (declared <= ub.buffers.capacity || declared > ub.size || ub.buffers.capacity != ub.capacity() ||
        (core.task.is_mixed && ub.size == ub.whole_bytes) || !core.findings.is_waived("reserved_ub"))
        return;
    ub.buffers.capacity = ub.size;
    report({"reserved_ub", core.declared.newest}, "{buffer} ends at %lu B of UB, and the platform reports only %u B",
           declared, ub.capacity());
}

}  // namespace

void account(Core& core, LocalMemory& memory, uint64_t scratch_bytes) {
    Buffers& buffers = memory.buffers;
    if (!memory.size || buffers.is_claimed_whole) return;
    if (memory.id == kUb) grant_reserved_bytes(core);
    const uint64_t declared = buffers.declared_bytes();
    const bool fits = declared <= buffers.capacity && (!scratch_bytes || declared + scratch_bytes <= memory.capacity());
    // Buffers declared after a composite call reuse its scratch, so the peak is the largest sum at any one time.
    if (declared + scratch_bytes > buffers.peak.total_bytes() || (!fits && !buffers.overflowed))
        buffers.peak = {declared, scratch_bytes, buffers.allocations};
    if (fits) return;
    buffers.overflowed = true;
    // The Python side writes the message from the memory's name, once it has the peak.
    if (!std::exchange(core.tally.memories[memory.id].has_overflowed, true))
        report({memory.id == kUb ? "ub_overflow" : "cube_overflow"}, "%s", memory.name());
}

// The last bytes, which the host keeps from a tiling, hold messages to a cube core. With none, a kernel that places
// every tensor itself may use them, as Huawei's add_high_performance does.
void account_static(Core& core, LocalMemory& memory) {
    Buffers& buffers = memory.buffers;
    const bool is_alone = !core.task.is_mixed && !buffers.pools[0].top && buffers.capacity == memory.capacity();
    if (is_alone && buffers.static_top > buffers.capacity) buffers.capacity = memory.whole_bytes;
    account(core, memory, 0);
}

// Nothing is allocated for a static tensor, so its size is only a statement. atvoss states bytes as elements, and then
// elements as bytes. So the statement is withdrawn, with what it caused, until `account_doubted`.
void doubt_size(LocalRef tensor) {
    Core& core = *running;
    LocalMemory& ub = core.ub();
    Buffers& buffers = ub.buffers;
    LocalBuffer& buffer = buffers.list[number_of(core, kUb, tensor)];
    if (!buffer.is_static || std::exchange(buffer.is_doubted, true) || buffer.end < buffers.static_top) return;
    buffers.static_top = 0;
    for (const LocalBuffer& one : buffers.list) {
        if (one.is_static && !one.is_doubted) buffers.static_top = std::max<uint64_t>(buffers.static_top, one.end);
    }
    if (buffers.peak.declared_bytes == buffer.end) buffers.peak = {};
    if (core.findings.withdraw("reserved_ub", buffer.site)) buffers.capacity = ub.capacity();
    if (core.findings.withdraw("ub_overflow", buffer.site)) core.tally.memories[kUb].has_overflowed = false;
    buffers.overflowed = false;
    account(core, ub, 0);
}

void account_doubted(Core& core) {
    LocalMemory& ub = core.ub();
    const SiteId site = core.site;
    for (const LocalBuffer& buffer : ub.buffers.list) {
        if (!buffer.is_doubted) continue;
        const uint32_t end = std::clamp(ub.reached_bytes(), buffer.begin, buffer.end);
        for (Allocation& made : ub.buffers.allocations) {
            if (made.site == buffer.site && made.offset == buffer.begin) made.slot_bytes = end - buffer.begin;
        }
        if (end <= ub.buffers.static_top || end == buffer.begin) continue;
        ub.buffers.static_top = end, core.site = buffer.site, core.declared.newest = buffer.name;
        account_static(core, ub);
    }
    if (ub.buffers.peak.allocations.size() == ub.buffers.allocations.size() &&
        ub.buffers.peak.declared_bytes == ub.buffers.static_top)
        ub.buffers.peak.allocations = ub.buffers.allocations;
    core.site = site;
}

}  // namespace wbsim
