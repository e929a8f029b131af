// Elementwise functions work in float, in passes of as many elements as their scratch holds.
#pragma once

#include "ascendc/compare.h"
#include "ascendc/composite/rows.h"

namespace wbsim {

using Floats = AscendC::LocalTensor<float>;

// One pass over `count` elements. The scratch is cut into planes of whole repeats.
struct Pass {
    Floats planes;
    uint32_t plane_floats;
    int32_t count;

    Floats operator[](uint32_t plane) const { return planes[plane * plane_floats]; }
    // Compare takes whole repeats, which every plane has.
    uint32_t whole_count() const { return repeats_for(count, 64) * 64; }

    // Puts a tensor's elements, or a scalar, into a plane.
    template <class T>
    Floats load(uint32_t plane, const AscendC::LocalTensor<T>& from, uint32_t offset = 0) const {
        if constexpr (sizeof(T) == 2) {
            AscendC::Cast((*this)[plane], from[offset], AscendC::RoundMode::CAST_NONE, count);
        } else {
            counted({Op::kCopy, Type::kF32, Type::kF32, 0}, (*this)[plane], from[offset], 0, count, Site::here());
        }
        return (*this)[plane];
    }
    template <class T>
    Floats load(uint32_t plane, T scalar, uint32_t) const {
        AscendC::Duplicate((*this)[plane], sizeof(T) == 2 ? float(scalar) : from_bits<float>(bits_of(scalar)), count);
        return (*this)[plane];
    }

    // result = c[0] + c[1] x + c[2] x^2 + ...
    template <int kTerms>
    void polynomial(const Floats& result, const Floats& x, const float (&c)[kTerms]) const {
        AscendC::Muls(result, x, c[kTerms - 1], count);
        for (int i = kTerms - 2; i >= 0; --i) {
            AscendC::Adds(result, result, c[i], count);
            if (i) AscendC::Mul(result, result, x, count);
        }
    }
};

// What a function needs: its documented least scratch, and the planes that it is cut into.
struct Needs {
    uint32_t bytes, planes;
    bool allows_in_place;
};

template <class T, class Body>
inline void in_passes(LocalSpan dst, LocalSpan a, LocalSpan b, LocalSpan tmp, uint32_t count, Needs needs, Site site,
                      Body body) {
    Composite composite(site);
    if (count > 1u << 24) return report_parameter("the count is negative, or far larger than UB", site);
    if (needs.bytes) tmp = scratch(tmp, needs.bytes, site);
    const uint32_t fits = needs.planes ? tmp.bytes / needs.planes / 256 * 64 : count;
    const uint32_t at_once = least_of(fits, repeats_for(count, 64) * 64), bytes = count * sizeof(T);
    const LocalSpan used = first_bytes(tmp, at_once * needs.planes * 4), sources[] = {a, b};
    require_disjoint(first_bytes(dst, bytes), used, site);
    for (const LocalSpan& source : sources) {
        if (!source.ref.buffer) continue;
        require_disjoint(first_bytes(source, bytes), used, site);
        if (!needs.allows_in_place || source.ref.address != dst.ref.address)
            require_disjoint(first_bytes(dst, bytes), first_bytes(source, bytes), site);
    }
    for (uint32_t done = 0; done < count; done += at_once)
        body(Pass{Floats(tmp), at_once, int32_t(least_of(at_once, count - done))}, done);
}

// A function of one tensor. `steps` may be given the same tensor twice: halves are widened into the last plane.
struct Function {
    void (*steps)(const Floats& y, const Floats& x, const Pass& pass);
    uint32_t planes, float_bytes, half_bytes;
    bool allows_in_place;
};

template <class T>
inline void apply(Function function, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                  LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "this call takes half or float");
    constexpr bool kIsHalf = sizeof(T) == 2;
    const Needs needs{kIsHalf ? function.half_bytes : function.float_bytes, function.planes + kIsHalf,
                      function.allows_in_place};
    in_passes<T>(dst, src, {}, tmp, count, needs, site, [&](const Pass& pass, uint32_t done) {
        if constexpr (kIsHalf) {
            const Floats wide = pass.load(function.planes, src, done);
            function.steps(wide, wide, pass);
            AscendC::Cast(dst[done], wide, AscendC::RoundMode::CAST_NONE, pass.count);
        } else {
            function.steps(dst[done], src[done], pass);
        }
    });
}

}  // namespace wbsim
