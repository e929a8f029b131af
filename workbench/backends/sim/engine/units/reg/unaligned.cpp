// Loads and stores that start anywhere in a block, and the carry register that joins one to the next.
#include "units/reg/unaligned.h"

#include "checks/local_access.h"

namespace wbsim::reg {
namespace {

constexpr const char* kStoreCall = "StoreUnAlign";

auto tail_of(const Carry* carry) {
    auto& tails = accesses.tails;
    return std::find_if(tails.begin(), tails.end(), [&](const Accesses::Tail& tail) { return tail.carry == carry; });
}

void write_tail(const Carry* carry, const Inputs& inputs) {
    const auto tail = tail_of(carry);
    if (tail == accesses.tails.end()) return;
    Value held(bits_of_size(1));
    std::memcpy(held.bytes, tail->bytes, tail->count);
    accesses.write(kStoreCall, tail->place, tail->count, held, 0, carry, inputs);
    accesses.tails.erase(tail);
}

}  // namespace

void start_unaligned_load(Carry* carry, Address from, Site site) {
    function.step_at(site);
    carry->block = accesses.place_of("LoadUnAlignPre", from, 1).ref.address / kBlockBytes;
    carry->ready = accesses.issue_load(kLoad, {}).ready;
}

void load_unaligned(Format format, Vector* dst, Carry* carry, Address from, uint32_t step_bytes, Site site) {
    function.step_at(site);
    Value loaded(format);
    const Place place = accesses.place_of("LoadUnAlign", from, 1);
    const uint64_t this_load = accesses.read_lanes("LoadUnAlign", place, loaded.total, loaded, dst);
    const uint32_t address = place.ref.address;
    if (address % kBlockBytes && carry->block != address / kBlockBytes) {
        const uint8_t doubt =
            function.number_of({"unaligned_carry", function.core->site, name_of(*function.core, place.ref), 0,
                                "LoadUnAlign takes its first bytes from a carry register that no LoadUnAlignPre has "
                                "filled from that place "
                                "in {buffer}, and they reach the store at {other}"});
        std::memset(loaded.doubts(), doubt, kBlockBytes - address % kBlockBytes);
    }
    carry->block = (address + step_bytes) / kBlockBytes;
    loaded.write_to(dst);
    Inputs done = accesses.issue_load(kLoad, {carry->ready});
    done.loads = this_load;
    done.reach(format, dst);
}

// Only whole blocks are written. What is left over waits in the carry register for the next store.
void store_through(Carry* carry, Place to, const Value& value, uint32_t bytes, Inputs inputs) {
    if (const uint8_t doubt = value.doubt_in(0, bytes)) function.report_doubt(doubt);
    Accesses::Tail tail{carry, function.core->site, to, 0, {}};
    if (const auto earlier = tail_of(carry); earlier != accesses.tails.end()) {
        if (earlier->place.ref.address + earlier->count == to.ref.address) {
            tail = *earlier;
        } else {
            report({"unaligned_carry", name_of(*function.core, earlier->place.ref), earlier->site},
                   "StoreUnAlign goes to another place while its carry register still holds %u B for {buffer}, from "
                   "{other}",
                   earlier->count);
        }
        accesses.tails.erase(earlier);
    }
    const uint32_t end = to.ref.address + bytes, left_over = std::min(bytes, end % kBlockBytes);
    if (bytes > left_over) {
        if (tail.count) accesses.tails.push_back(tail), write_tail(carry, inputs);
        accesses.write(kStoreCall, to, bytes - left_over, value, 0, carry, inputs);
        tail = {carry, function.core->site, Accesses::moved(to, bytes - left_over), 0, {}};
    }
    std::memcpy(tail.bytes + tail.count, value.bytes + bytes - left_over, left_over);
    if ((tail.count += left_over)) accesses.tails.push_back(tail);
    carry->newest_load = std::max(carry->newest_load, inputs.newest_load);
    accesses.issue_store(kStore, inputs);
}

void store_unaligned(Format format, const Vector* source, Carry* carry, Address to, uint32_t bytes, Site site) {
    function.step_at(site);
    const Value value(format, source);
    Place place = accesses.place_of(kStoreCall, to, 1);
    if (bytes == kSqueezed) {
        uint64_t& counted = function.core->registers[Register::kSqueezed];
        place = Accesses::moved(place, counted);
        counted += bytes = function.squeezed_bytes;
    }
    if (bytes > value.total) {
        report({"parameter_range"}, "StoreUnAlign is to store %u B, and the register has %u", bytes, value.total);
        bytes = value.total;
    }
    Predicate stored;
    if (const uint32_t end = bytes >> format.is_pair) set_bit(stored, end - 1, true);
    store_through(carry, place, value, bytes, function.under(&stored, 1, Inputs().with(format, source)));
}

void finish_unaligned_store(Carry* carry, Site site) {
    function.step_at(site);
    write_tail(carry, Inputs().with(carry));
    accesses.issue_store(kStore, {});
}

}  // namespace wbsim::reg
