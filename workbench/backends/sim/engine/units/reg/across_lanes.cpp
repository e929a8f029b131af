// The instructions that bring lanes together, or move them.
#include <cmath>

#include "units/reg/function.h"

namespace wbsim::reg {
namespace {

enum Reduction { kTotal, kLargest, kSmallest };

// Neighbours are added in a tree, and each sum is rounded to the type.
float tree_sum(Type type, float* values, uint32_t count) {
    float spare[kBytes / 4];
    for (float* sums = spare; count > 1; count /= 2, std::swap(sums, values)) {
        for (size_t i = 0; i < count / 2; ++i) sums[i] = values[2 * i] + values[2 * i + 1];
        for (size_t i = 0; type == Type::kF16 && i < count / 2; ++i) sums[i] = half_to_float(float_to_half(sums[i]));
    }
    return values[0];
}

// The first of the largest, or the first NaN. Its bits put floats in order, with -0 below +0.
uint32_t first_largest(const float* values, uint32_t count) {
    const auto rank = [&](uint32_t i) {
        const int32_t bits = bit_cast<int32_t>(values[i]);
        const int32_t ordered = bits ^ int32_t(uint32_t(bits >> 31) >> 1);
        return (bits & INT32_MAX) > bit_cast<int32_t>(HUGE_VALF) ? INT32_MAX : ordered;
    };
    int32_t best = INT32_MIN;
    for (uint32_t i = 0; i < count; ++i) best = std::max(best, rank(i));
    uint32_t place = count;
    for (uint32_t i = 0; i < count; ++i) place = std::min(place, rank(i) == best ? i : count);
    return place;
}

// Of `count` lanes from `first`, into one lane of the result. Returns where the largest or smallest stood.
uint32_t reduce_reals(Code code, Value& result, uint32_t lane, const Value& source, uint32_t first, uint32_t count,
                      const Predicate* mask) {
    const Type type = Type(code.from.element);
    alignas(64) float values[kBytes / 2];
    widen(type, source.at(first), values, count);
    const float sign = code.mode == kSmallest ? -1 : 1;
    for (uint32_t i = 0; i < count; ++i) values[i] *= sign;
    for (uint32_t i = 0; !is_full(mask, source.size) && i < count; ++i) {
        if (!source.is_on(mask, first + i)) values[i] = code.mode == kTotal ? 0 : -HUGE_VALF;
    }
    const uint32_t place = code.mode == kTotal ? 0 : first_largest(values, count);
    store_real(type, result.at(lane), code.mode == kTotal ? tree_sum(type, values, count) : sign * values[place]);
    return place;
}

uint32_t reduce_integers(Code code, Value& result, uint32_t lane, const Value& source, uint32_t first, uint32_t count,
                         const Predicate* mask) {
    // As keys whose largest is wanted, with no sign.
    const uint64_t all = low_bits(8 * source.size), top = is_signed(code.from.element) ? all / 2 + 1 : 0;
    const uint64_t flips = top ^ (code.mode == kSmallest ? all : 0);
    uint64_t sum = 0, best = 0;
    uint32_t place = 0;
    for (uint32_t i = 0; i < count; ++i) {
        if (!source.is_on(mask, first + i)) continue;
        const uint64_t value = uint64_t(source.integer(first + i)), key = (value ^ flips) & all;
        sum += value;
        if (key > best) best = key, place = i;
    }
    result.set(lane, code.mode == kTotal ? sum : best ^ flips);
    return place;
}

uint8_t doubt_among(const Value& source, uint32_t first, uint32_t count, const Predicate* mask) {
    uint8_t doubt = doubt_among_lanes(mask, source.mask_bits(), first, count);
    for (uint32_t lane = first; source.has_doubts && lane < first + count; ++lane) {
        if (source.is_on(mask, lane)) doubt = std::max(doubt, source.doubt(lane));
    }
    return doubt;
}

void count_bytes(Code code, Value& bins, const Value& source, const Predicate* mask) {
    uint32_t counts[256] = {};
    for (uint32_t lane = 0; lane < kBytes; ++lane) counts[source.bytes[lane]] += is_set(mask, lane);
    for (uint32_t value = 1; code.mode && value < 256; ++value) counts[value] += counts[value - 1];
    const uint8_t doubt = doubt_among(source, 0, kBytes, mask);
    for (uint32_t lane = 0; lane < bins.lanes(); ++lane) {
        bins.set(lane, uint64_t(bins.integer(lane)) + counts[code.place * bins.lanes() + lane]);
        bins.add_doubt(lane, doubt);
    }
}

void change_width(Code code, Value& result, const Value& a) {
    const uint32_t count = std::min(result.lanes(), a.lanes());
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t to = i + code.place * (result.lanes() - count), from = i + code.place * (a.lanes() - count);
        result.set(to, uint64_t(a.integer(from)));
        result.add_doubt(to, a.doubt(from));
    }
}

Value rearranged(Code code, const Value& a, const Value& b, const Predicate* mask, uint32_t part) {
    Value result(code.to);
    result.clear();
    const uint32_t n = result.lanes();
    uint32_t kept = 0;
    if (code.op == Op::kPack || code.op == Op::kUnPack) return change_width(code, result, a), result;
    for (uint32_t lane = 0; lane < n; ++lane) {
        switch (code.op) {
            case Op::kInterleave:
                result.copy_lane(lane, lane % 2 ? b : a, (part * n + lane) / 2);
                break;
            case Op::kDeInterleave:
                result.copy_lane(lane, lane < n / 2 ? a : b, (2 * lane + part) % n);
                break;
            case Op::kPermute:
                result.copy_lane(lane, a, uint32_t(b.integer(lane)) % n);
                result.add_doubt(lane, b.doubt(lane));
                break;
            case Op::kSqueeze:
                if (a.is_on(mask, lane)) result.copy_lane(kept++, a, lane);
                break;
            default:
                result.set(lane, kept);
                kept += a.is_on(mask, lane);
        }
    }
    if (code.flags & Code::kCountsBytes) function.squeezed_bytes = kept * a.size;
    return result;
}

WB_HOT void select(Code code, Vector* dst, const Vector* a, const Vector* b, const Predicate* mask) {
    Value x(code.from, a);
    const Value y(code.from, b);
    x.keep_only(mask, &y);
    Inputs chosen = Inputs().with(code.from, a);
    chosen.loads = function.take_lanes(chosen, mask, x.mask_bits());
    finish(code, emulated(kLogic, code.to.element), x, dst, nullptr, chosen.with(code.from, b).with(mask));
}

}  // namespace

WB_HOT void reduce(Code code, Vector* dst, const Vector* a, const Predicate* mask, Site site) {
    function.step(site);
    const Value source(code.from, a);
    Inputs inputs = function.under(mask, source.mask_bits(), Inputs().with(code.from, a).with(mask));
    if (code.op == Op::kHistogram) {
        Value bins(code.to, dst);
        count_bytes(code, bins, source, mask);
        return finish(code, {kOneAlu, 8, kReduction.latency}, bins, dst, nullptr, inputs.with(dst));
    }
    Value result(code.to);
    result.clear();
    const uint32_t count = code.op == Op::kReduce        ? source.lanes()
                           : code.op == Op::kReducePairs ? 2
                                                         : kBlockBytes / source.size;
    for (uint32_t lane = 0; lane < source.lanes() / count; ++lane) {
        const auto reduce_group = is_integer(code.from.element) ? reduce_integers : reduce_reals;
        const uint32_t place = reduce_group(code, result, lane, source, lane * count, count, mask);
        if (code.op == Op::kReduce) result.set(1, code.mode == kTotal ? 0 : place);
        result.add_doubt(lane, doubt_among(source, lane * count, count, mask));
    }
    finish(code, emulated(code.op == Op::kReducePairs ? kShuffle : kReduction, code.from.element), result, dst, nullptr,
           inputs);
}

void rearrange(Code code, Vector* dst, Vector* second_dst, const Vector* a, const Vector* b, const Predicate* mask,
               Site site) {
    function.step(site);
    if (code.op == Op::kSelect) return select(code, dst, a, b, mask);
    Value x(code.from, a);
    const Inputs inputs = Inputs().with(code.from, a).with(code.from, b).with(mask);
    if (code.op == Op::kBroadcast) {
        const uint32_t lane = code.place * (x.lanes() - 1);
        Value result(code.to);
        result.fill(uint64_t(x.integer(lane)));
        if (x.doubt(lane)) std::memset(result.doubts(), x.doubt(lane), result.total);
        return finish(code, kShuffle, result, dst, mask, inputs);
    }
    const Value y(code.from, b ? b : a);
    Cost cost = kShuffle;
    cost.cycles = code.op == Op::kSqueeze ? 5 : code.op >= Op::kPermute ? 4 : 1;
    Value result = rearranged(code, x, y, mask, 0);
    finish(code, cost, result, dst, nullptr, inputs);
    if (!second_dst) return;
    rearranged(code, x, y, mask, 1).write_to(second_dst);
    Inputs().with(dst).reach(code.to, second_dst);
}

}  // namespace wbsim::reg
