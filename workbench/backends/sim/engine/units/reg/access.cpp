#include "units/reg/access.h"

#include "checks/local_access.h"
#include "machine/call.h"

namespace wbsim::reg {

Accesses accesses;

namespace {

template <class Visit>
void for_each_block(uint32_t address, uint32_t bytes, Visit visit) {
    for (uint32_t done = 0; done < bytes;) {
        const uint32_t start = (address + done) % kBlockBytes, count = std::min(bytes - done, kBlockBytes - start);
        visit((address + done) / kBlockBytes, uint32_t(low_bits(count) << start), done, count);
        done += count;
    }
}

bool is_whole_register(Place place, uint32_t bytes) { return bytes == kBytes && place.ref.address % kBlockBytes == 0; }

__attribute__((cold, noinline)) void doubt_overrun(const char* call, Place from, uint32_t bytes, Value& into,
                                                   uint32_t first) {
    Core& core = *function.core;
    const LocalBuffer& buffer = core.buffer(from.ref.buffer);
    const int64_t offset = int32_t(from.ref.address - buffer.begin);
    const uint8_t doubt = function.number_of({"ub_read_out_of_bounds", core.site, buffer.name, 0,
                                              std::string(call) + " reads bytes " + std::to_string(offset) + " to " +
                                                  std::to_string(offset + bytes) + " of {buffer}, which holds " +
                                                  std::to_string(buffer.end - buffer.begin) +
                                                  " B, and lanes from outside it reach the store at {other}"});
    std::memset(into.doubts() + first + from.room_bytes, doubt, bytes - from.room_bytes);
    // What lies there may be right by luck, as it would be on a card.
    const uint64_t end = std::min<uint64_t>(uint64_t(from.ref.address) + bytes, core.ub().size);
    core.ub().reach(end);
    std::memset(into.bytes + first, kPoison, bytes);
    if (from.ref.address < end) std::memcpy(into.bytes + first, from.data, end - from.ref.address);
}

}  // namespace

void Accesses::begin() {
    for (Touches& touches : touches_) touches.begin(function.core->ub().size / kBlockBytes, number_);
    stretches_.clear(), tails.clear();
    retired_ = load_count;
    for (auto& recent : recent_buffers_) recent = {};
    ordered_ = {{{number_, number_}, {number_, number_}}, {}};
    last_barrier_ = number_++;
}

void Accesses::end(Instruction& job) {
    Core& core = job.core;
    for (const Tail& tail : tails) {
        core.findings.add(tail.site, {"unaligned_carry", name_of(core, tail.place.ref)},
                          "StoreUnAlign leaves its last %u B in the carry register, and no StoreUnAlignPost writes "
                          "them to {buffer}",
                          tail.count);
    }
    while (retired_ < load_count) retire_load();
    job.start_with(stretches_);
}

__attribute__((noinline)) uint32_t Accesses::buffer_of(const char* call, const void* origin) const {
    Core& core = *function.core;
    LocalMemory& ub = core.ub();
    // Kernels that lay UB out by hand give its addresses as they are.
    if (uintptr_t(origin) - uintptr_t(ub.data()) >= ub.size && uintptr_t(origin) >= ub.size) {
        report({"crash"}, "%s is given a pointer that is not into UB", call);
        stop();
    }
    const uint32_t buffer = buffer_at(ub.buffers, uint32_t(uintptr_t(origin)));
    return buffer ? buffer : rest_of_ub(0, Site(core.sites[core.site].file, core.sites[core.site].line)).ref.buffer;
}

Place Accesses::place_of(const char* call, Address address, uint32_t alignment) {
    Core& core = *function.core;
    auto& recent = recent_buffers_[core.site % kRecent];
    if (recent.origin != address.origin || !recent.buffer) recent = {address.origin, buffer_of(call, address.origin)};
    const LocalRef ref{uint32_t(uintptr_t(address.pointer)), recent.buffer};
    if (ref.address & (alignment - 1)) check_operand(core, kUb, call, ref, 0, alignment, true);
    return moved({ref, 0, nullptr}, 0);
}

Place Accesses::moved(Place place, uint64_t bytes) {
    LocalMemory& ub = function.core->ub();
    const LocalBuffer& buffer = ub.buffers.list[place.ref.buffer];
    const uint32_t address = uint32_t(place.ref.address + bytes), end = std::min(buffer.end, ub.size);
    const bool is_inside = buffer.begin <= address && address < end;
    return {{address, place.ref.buffer}, is_inside ? end - address : 0, ub.data() + address};
}

void Accesses::retire_load() {
    const Load& load = loads_[retired_ % LoadUse::kKept];
    const uint32_t bytes = std::min(function.load_use.used_bytes(retired_++, load.bytes), load.place.room_bytes);
    note_stretch(load.place.ref, bytes, load.site, false);
}

void Accesses::note_stretch(LocalRef ref, uint32_t bytes, SiteId site, bool writes) {
    if (!bytes) return;
    size_t& recent = recent_stretches_[site % kRecent];
    if (recent < stretches_.size()) {
        Stretch& last = stretches_[recent];
        if (last.site == site && last.writes == writes && last.ref.buffer == ref.buffer &&
            last.ref.address <= ref.address && ref.address <= last.end) {
            last.end = std::max(last.end, ref.address + bytes);
            return;
        }
    }
    recent = stretches_.size();
    stretches_.push_back({ref, ref.address + bytes, site, writes});
}

// Two accesses through one register keep their order (the page of LocalMemBar).
bool Accesses::is_unordered(const Touch& earlier, bool wrote, bool writes, uint32_t bytes, const void* by) const {
    return earlier.number > ordered_.number[wrote][writes] && earlier.bytes & bytes && earlier.by != by;
}

// Huawei's own softmax example has a barrier of the wrong direction, and passes on a card. So that is only a warning.
Doubt Accesses::race_with(const Touch& earlier, bool wrote, bool writes, const char* call, LocalRef ref) const {
    const auto name = [](bool stores) { return std::string(stores ? "VEC_STORE" : "VEC_LOAD"); };
    const bool has_other_barrier = earlier.number <= last_barrier_;
    return {has_other_barrier ? "wrong_mem_bar" : "register_race", function.core->site, name_of(*function.core, ref),
            earlier.site,
            std::string(call) + (writes ? " writes" : " reads") + " bytes of {buffer} that {other} " +
                (wrote ? "stores from" : "loads into") + " another register, and " +
                (has_other_barrier ? "the barrier between them is not" : "nothing between them is") +
                " a LocalMemBar<" + name(wrote) + ", " + name(writes) + ">"};
}

__attribute__((cold, noinline)) void Accesses::doubt_race(const char* call, Place from, Touch stored, uint32_t done,
                                                          uint32_t count, uint8_t* doubts) const {
    const uint8_t doubt = function.number_of(race_with(stored, true, false, call, from.ref));
    for (uint32_t byte = done; byte < done + count; ++byte) {
        if (stored.bytes >> (from.ref.address + byte) % kBlockBytes & 1) doubts[byte] = doubt;
    }
}

__attribute__((cold, noinline)) void Accesses::report_race(const char* call, Place to, Touch earlier,
                                                           bool wrote) const {
    const Doubt race = race_with(earlier, wrote, true, call, to.ref);
    report({race.kind, race.buffer, race.other_site}, "%s", race.message.c_str());
}

void Accesses::read(const char* call, Place from, uint32_t bytes, Value& into, uint32_t first, const void* by) {
    note_stretch(from.ref, std::min(bytes, from.room_bytes), function.core->site, false);
    fetch(call, from, bytes, into, first, by);
}

uint64_t Accesses::read_lanes(const char* call, Place from, uint32_t bytes, Value& into, const void* by) {
    if (load_count - retired_ == LoadUse::kKept) retire_load();
    loads_[load_count % LoadUse::kKept] = {from, bytes, function.core->site};
    fetch(call, from, bytes, into, 0, by);
    return function.load_use.add();
}

void Accesses::fetch(const char* call, Place from, uint32_t bytes, Value& into, uint32_t first, const void* by) {
    if (bytes > from.room_bytes) {
        doubt_overrun(call, from, bytes, into, first);
        if (!(bytes = from.room_bytes)) return;
    }
    function.core->ub().reach(from.ref.address + bytes);
    bytes == kBytes ? std::memcpy(into.bytes + first, from.data, kBytes)
                    : std::memcpy(into.bytes + first, from.data, bytes);
    const SiteId site = function.core->site;
    if (const uint32_t block = from.ref.address / kBlockBytes;
        is_whole_register(from, bytes) && !touches_[true].may_have_others(block, ordered_.number[true][false], by))
        return touches_[false].set<kBytes / kBlockBytes>(block, {number_, by, Touches::kWhole, site});
    for_each_block(from.ref.address, bytes, [&](uint32_t block, uint32_t bits, uint32_t done, uint32_t count) {
        touches_[true].for_each(block, [&](const Touch& stored) {
            if (is_unordered(stored, true, false, bits, by))
                doubt_race(call, from, stored, done, count, into.doubts() + first);
        });
        touches_[false].add(block, {number_, by, bits, site});
    });
}

void Accesses::write(const char* call, Place to, uint32_t bytes, const Value& source, uint32_t first, const void* by,
                     const Inputs& inputs) {
    Core& core = *function.core;
    if (!bytes) return;
    if (const uint8_t doubt = source.doubt_in(first, bytes)) function.report_doubt(doubt);
    if (bytes > to.room_bytes) check_operand(core, kUb, call, to.ref, bytes, 1, true);
    if (to.room_bytes) core.ub().reach(to.ref.address + std::min(bytes, to.room_bytes));
    note_stretch(to.ref, std::min(bytes, to.room_bytes), core.site, true);
    bytes == kBytes ? std::memcpy(to.data, source.bytes + first, kBytes)
                    : std::memcpy(to.data, source.bytes + first, bytes);
    const auto may_race = [&](bool wrote) {
        const uint64_t since = std::max(ordered_.number[wrote][true], inputs.newest_load);
        return touches_[wrote].may_have_others(to.ref.address / kBlockBytes, since, by);
    };
    if (is_whole_register(to, bytes) && !may_race(false) && !may_race(true))
        return touches_[true].set<kBytes / kBlockBytes>(to.ref.address / kBlockBytes,
                                                        {number_, by, Touches::kWhole, core.site});
    for_each_block(to.ref.address, bytes, [&](uint32_t block, uint32_t bits, uint32_t, uint32_t) {
        for (const bool wrote : {false, true}) {
            touches_[wrote].for_each(block, [&](const Touch& earlier) {
                // A store cannot pass a load that its value rests on, nor an earlier one.
                if (is_unordered(earlier, wrote, true, bits, by) && earlier.number > inputs.newest_load)
                    report_race(call, to, earlier, wrote);
            });
        }
        touches_[true].add(block, {number_, by, bits, core.site});
    });
}

Inputs Accesses::issue_load(Cost cost, Inputs inputs) {
    inputs = function.issue(cost, {std::max(inputs.ready, ordered_.ready[false]), number_++, inputs.loads});
    finished_[false] = std::max(finished_[false], inputs.ready);
    return inputs;
}

Inputs Accesses::issue_store(Cost cost, Inputs inputs) {
    ++number_;
    inputs = function.issue(cost, {std::max(inputs.ready, ordered_.ready[true]), inputs.newest_load, inputs.loads});
    finished_[true] = std::max(finished_[true], inputs.ready);
    return inputs;
}

void Accesses::barrier(unsigned earlier, unsigned later) {
    last_barrier_ = number_++;
    const auto names = [](unsigned traffic, bool stores) { return traffic & (stores ? kStores : kLoads); };
    for (const bool wrote : {false, true}) {
        for (const bool writes : {false, true}) {
            if (!names(earlier, wrote) || !names(later, writes)) continue;
            ordered_.number[wrote][writes] = last_barrier_;
            const uint64_t ready = finished_[wrote] + uint64_t(function.core->chip.vf_barrier_cycles);
            ordered_.ready[writes] = std::max(ordered_.ready[writes], ready);
        }
    }
}

// The caller does the access itself.
void scalar_access(Address address, uint32_t bytes, bool writes, Site site) {
    constexpr const char* kCall = "A raw pointer";
    function.step_at(site);
    const Place place = accesses.place_of(kCall, address, 1);
    check_operand(*function.core, kUb, kCall, place.ref, bytes, 1, writes, true);
    Value value(bits_of_size(1, true));
    bytes = std::min(bytes, value.total);
    if (writes) {
        std::memcpy(value.bytes, place.data, bytes);
        accesses.write(kCall, place, bytes, value, 0, nullptr, {});
        accesses.issue_store(kStore, {});
    } else {
        accesses.read(kCall, place, bytes, value, 0, nullptr);
        if (const uint8_t doubt = value.doubt_in(0, bytes)) function.report_doubt(doubt);
        accesses.issue_load(kLoad, {});
    }
}

void memory_barrier(unsigned earlier, unsigned later, Site site) {
    function.step(site);
    accesses.barrier(earlier, later);
}

}  // namespace wbsim::reg
