// Making, combining, loading and storing masks.
#include "units/reg/unaligned.h"

namespace wbsim::reg {
namespace {

constexpr uint32_t kMaskBytes = kBytes / 8;

bool bit_in(const void* bytes, uint32_t bit) { return static_cast<const uint8_t*>(bytes)[bit / 8] >> bit % 8 & 1; }

template <class BitAt>
Predicate mask_of(BitAt bit_at) {
    Predicate made;
    for (uint32_t bit = 0; bit < kBytes; ++bit) set_bit(made, bit, bit_at(bit));
    return made;
}

Predicate combined(Code code, const Predicate& a, const Predicate& b, const Predicate* mask, uint32_t part) {
    const uint32_t group = bytes_of(code.to.element), half = kBytes / 2, first = code.place * half;
    switch (code.op) {
        case Op::kInterleave:
            return mask_of([&](uint32_t bit) {
                return is_set(bit / group % 2 ? &b : &a, part * half + bit / group / 2 * group + bit % group);
            });
        case Op::kDeInterleave:
            return mask_of([&](uint32_t bit) {
                return is_set(bit < half ? &a : &b, (bit % half / group * 2 + part) * group + bit % group);
            });
        case Op::kPack:
            return mask_of([&](uint32_t bit) { return bit - first < half && is_set(&a, 2 * (bit - first)); });
        case Op::kUnPack:
            return mask_of([&](uint32_t bit) { return bit % 2 == 0 && is_set(&a, first + bit / 2); });
        default:
            break;
    }
    Predicate result;
    for (uint32_t word = 0; word < 4; ++word) {
        const uint64_t x = a.bits[word], y = b.bits[word], on = mask ? mask->bits[word] : ~uint64_t(0);
        result.bits[word] = code.op == Op::kSelect ? (x & on) | (y & ~on)
                            : code.op == Op::kAnd  ? x & y & on
                            : code.op == Op::kOr   ? (x | y) & on
                            : code.op == Op::kXor  ? (x ^ y) & on
                            : code.op == Op::kNot  ? ~x & on
                                                   : x & on;
    }
    return result;
}

Predicate with_doubted_bits(const Predicate& mask, bool on) {
    Predicate made = mask;
    for (uint32_t word = 0; has_doubts(&mask) && word < 4; ++word)
        made.bits[word] = (mask.bits[word] & ~mask.doubted[word]) | (on ? mask.doubted[word] : 0);
    return made;
}

// A bit of the result is in doubt if the doubted bits of any one operand decide it.
Predicate combined_with_doubts(Code code, const Predicate& a, const Predicate& b, const Predicate* mask,
                               uint32_t part) {
    Predicate result = combined(code, a, b, mask, part);
    for (const Predicate* operand : {&a, &b, mask}) {
        if (!has_doubts(operand)) continue;
        const auto given = [&](bool on) {
            const Predicate set = with_doubted_bits(*operand, on);
            return combined(code, operand == &a ? set : a, operand == &b ? set : b, operand == mask ? &set : mask,
                            part);
        };
        const Predicate off = given(false), on = given(true);
        for (uint32_t bit = 0; bit < kBytes; ++bit)
            add_doubt(result, bit, is_set(&off, bit) != is_set(&on, bit) ? operand->doubt : 0);
    }
    return result;
}

}  // namespace

WB_HOT void set_lanes(Predicate* dst, uint32_t lane_bytes, uint32_t lanes, uint32_t step, Site site) {
    function.step(site);
    const uint32_t bits = std::min(lanes, kBytes) * lane_bytes;
    for (uint32_t word = 0; word < 4; ++word)
        dst->bits[word] = lane_bits(lane_bytes) & low_bits(bits - std::min(bits, 64 * word));
    dst->doubted_in = 0;
    if (step > 1) *dst = mask_of([&](uint32_t bit) { return is_set(dst, bit) && bit / lane_bytes % step == 0; });
    function.issue(kLogic, {}).reach(dst);
}

void combine_masks(Code code, Predicate* dst, Predicate* second_dst, const Predicate* a, const Predicate* b,
                   const Predicate* mask, Site site) {
    function.step(site);
    const Cost cost = code.op > Op::kSelect ? Cost{kOneAlu, 1, kLogic.latency} : kLogic;
    const Inputs done = function.issue(cost, Inputs().with(a).with(b).with(mask));
    const Predicate first = combined_with_doubts(code, *a, *b, mask, 0);
    if (second_dst) *second_dst = combined_with_doubts(code, *a, *b, mask, 1);
    *dst = first;
    done.reach(dst), done.reach(second_dst);
}

void expand_bits(Predicate* dst, const Vector* source, uint32_t lane_bytes, uint32_t part, Site site) {
    function.step(site);
    const uint64_t words[] = {function.core->mask.low, function.core->mask.high};
    const void* bits = source ? static_cast<const void*>(source->bytes + part * kMaskBytes / lane_bytes) : words;
    *dst = mask_of([&](uint32_t bit) { return bit_in(bits, bit / lane_bytes); });
    function.issue(source ? Cost{kOneAlu, 4, kShuffle.latency} : kLogic, Inputs().with(source)).reach(dst);
}

// A mask from UB has no doubts, so its bits may come from past the end of a buffer, for lanes that are never stored.
void load_mask(Predicate* dst, Address from, uint32_t bytes, Site site) {
    function.step_at(site);
    Value loaded(bits_of_size(1));
    accesses.read("LoadAlign", accesses.place_of("LoadAlign", from, std::min(bytes, kBlockBytes)), bytes, loaded, 0,
                  dst);
    if (loaded.doubt(0)) function.report_doubt(loaded.doubt(0));
    *dst = mask_of([&](uint32_t bit) { return bit_in(loaded.bytes, bit * bytes / kMaskBytes); });
    accesses.issue_load(kLoad, {}).reach(dst);
}

void store_mask(const Predicate* source, Address to, uint32_t bytes, Carry* carry, Site site) {
    function.step_at(site);
    const char* call = carry ? "StoreUnAlign" : "StoreAlign";
    const Place place = accesses.place_of(call, to, bytes);
    const Predicate kept = mask_of([&](uint32_t bit) { return is_set(source, bit * kMaskBytes / bytes % kBytes); });
    Value value(bits_of_size(1));
    std::memcpy(value.bytes, kept.bits, bytes);
    if (carry) return store_through(carry, place, value, bytes, Inputs().with(source));
    accesses.write(call, place, bytes, value, 0, source, Inputs().with(source));
    accesses.issue_store(kStore, Inputs().with(source));
}

}  // namespace wbsim::reg
