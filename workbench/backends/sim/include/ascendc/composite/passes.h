// Elementwise functions work in passes of as many elements as their scratch holds, and most of them in float.
#pragma once

#include "ascendc/composite/steps.h"

namespace wbsim::steps {

// One pass over `count` elements. The scratch is cut into planes of `length`.
struct Pass {
    Bytes scratch;
    uint32_t length;
    int32_t count;
    bool is_widened = false, reuses_source = false;
    Halves halves = {};  // the source, if it was widened

    template <class T>
    LocalTensor<T> plane(uint32_t index) const {
        return LocalTensor<T>(scratch.span)[index * length];
    }
    Floats operator[](uint32_t index) const { return plane<float>(index); }
    // A plane of floats has room for four sets of comparison bits.
    Bytes bits(uint32_t index, uint32_t set) const { return plane<uint8_t>(4 * index + set); }
    Pass from(uint32_t index) const { return {bits(index, 0), length, count, is_widened}; }

    // result = c[0] + c[1] x + c[2] x^2 + ...
    template <class T, int kTerms>
    void polynomial(Local<T> result, Local<T> x, const float (&c)[kTerms]) const {
        Muls(result, x, T(c[kTerms - 1]), count);
        horner(result, x, c, kTerms - 1);
    }
    // The same with a last term of x^kTerms, which saves a step.
    template <int kTerms>
    void monic(const Floats& result, const Floats& x, const float (&c)[kTerms]) const {
        Adds(result, x, c[kTerms - 1], count);
        Mul(result, result, x, count);
        horner(result, x, c, kTerms - 1);
    }
    // result = c[0] x + c[1] x^3 + ... The device squares x twice over.
    template <class T, int kTerms>
    void odd_series(Local<T> result, Local<T> x, Local<T> square, const float (&c)[kTerms]) const {
        Mul(square, x, x, count);
        Mul(result, x, x, count);
        polynomial(result, square, c);
        Mul(result, result, x, count);
    }
    // result = x + x v rest, where `result` holds the rest of a series in v.
    void add_first_term(const Floats& result, const Floats& x, const Floats& v) const {
        Mul(result, result, v, count);
        Mul(result, result, x, count);
        Add(result, result, x, count);
    }
    // result = scale x + offset
    template <class T>
    void line(Local<T> result, Local<T> x, float scale, float offset) const {
        Muls(result, x, T(scale), count);
        Adds(result, result, T(offset), count);
    }
    // result = numerator / x, with the numerator left in `spare`.
    template <class T>
    void inverse(Local<T> result, float numerator, Local<T> x, Local<T> spare) const {
        Duplicate(spare, T(numerator), count);
        Div(result, spare, x, count);
    }
    // -1, 0 or 1 with no comparison: a huge multiple of x over its own size.
    template <class T>
    void sign_by_division(Local<T> result, Local<T> x, Local<T> spare) const {
        constexpr float kHuge = sizeof(T) == 2 ? 0x1p15f : 0x1p62f;
        Muls(result, x, T(kHuge), count);
        Abs(spare, result, count);
        Adds(spare, spare, T(1 / kHuge), count);
        Div(result, result, spare, count);
    }
    void clip(const Floats& result, const Floats& x, float bound) const {
        Mins(result, x, bound, count);
        Maxs(result, result, -bound, count);
    }
    void round(const Floats& result, const Floats& x, RoundMode mode) const { Cast(result, x, mode, count); }

    // The device has no plane in which to keep a widened source, so it widens it anew.
    void widen_again(const Floats& x) const {
        if (is_widened) convert(x, halves, count);
    }

    void both(const Bytes& result, const Bytes& a, const Bytes& b) const { on_bits(Op::kAnd, result, a, b); }
    void either(const Bytes& result, const Bytes& a, const Bytes& b) const { on_bits(Op::kOr, result, a, b); }
    void invert(const Bytes& result, const Bytes& a) const { on_bits(Op::kNot, result, a, a); }
    template <class T>
    void keep_where(Local<T> result, const Bytes& chosen, Local<T> x, float otherwise) const {
        Select(result, chosen, x, T(otherwise), SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
    }

  private:
    template <class T>
    void horner(Local<T> result, Local<T> x, const float* c, int terms) const {
        for (int i = terms - 1; i >= 0; --i) {
            Adds(result, result, T(c[i]), count);
            if (i) Mul(result, result, x, count);
        }
    }
    void on_bits(Op op, const Bytes& result, const Bytes& a, const Bytes& b) const {
        issue<uint16_t>(op, elements(divide_up(count, 16)), result, a, b);
    }
};

// The docs forbid a destination on a source, for all but a few calls. Exactly in place is harmless wherever the
// device's steps are done with the source before they write the result, and shipped kernels count on it.
enum Overlap : bool { kApart, kMayBeInPlace };

// What a call needs: its documented least scratch, and how the device cuts up what it is given.
struct Needs {
    uint32_t least_bytes, bytes_each;
    Overlap overlap = kApart;
    uint32_t granule = 32, reserved_bytes = 0;
};

// Calls `body(pass, first element)` for each pass.
template <class T, class U, class Body>
inline void in_passes(Local<T> dst, Local<U> a, Local<U> b, LocalSpan given, uint32_t count, Needs needs, Site site,
                      Body body) {
    const Call call(site);
    if (!is_allowed(count <= 1u << 24, "the count is negative, or far larger than UB")) return;
    const Bytes tmp = needs.least_bytes ? scratch(given, needs.least_bytes)[needs.reserved_bytes] : Bytes();
    const bool has_planes = needs.least_bytes && needs.bytes_each;
    const uint32_t length = has_planes ? tmp.GetSize() / needs.bytes_each / needs.granule * needs.granule : count;
    // Each plane is as long as it can be, and the last is used only as far as the count.
    const uint32_t unused = (length - least_of(count, length)) * least_of(needs.bytes_each, 4);
    const LocalSpan used = first(tmp, has_planes ? length * needs.bytes_each - unused : 0);
    keep_apart(used, first(dst, count), first(a, count), first(b, count));
    for (const LocalSpan source : {first(a, count), first(b, count)})
        if (needs.overlap == kApart || !is_same_place(source, dst)) keep_apart(first(dst, count), source);
    in_stretches(count, length, [&](uint32_t done, uint32_t some) { body(Pass{tmp, length, int32_t(some)}, done); });
}

// A function of one tensor. Halves are widened into the last of their planes, and `steps` then works in place.
struct Function {
    void (*steps)(const Floats& y, const Floats& x, const Pass& pass);
    Copies copies;
    uint32_t float_planes, half_planes;
    Overlap overlap = kApart;
    RoundMode narrowing = RoundMode::CAST_NONE;
};

template <bool kReuses, class T>
WB_INLINE void apply(const Function& f, Local<T> dst, Local<T> src, LocalSpan tmp, uint32_t count, Site site) {
    static_assert(is_in<T>(kReals), "this call takes half or float");
    const bool reuses = kReuses && sizeof(T) == 4 && f.copies.wide_if_reused < f.copies.wide;
    const uint32_t planes = sizeof(T) == 2 ? f.half_planes : f.float_planes - reuses;
    const Needs needs{f.copies.least_bytes(sizeof(T), reuses), 4 * planes, f.overlap};
    in_passes(dst, src, {}, tmp, count, needs, site, [&](Pass pass, uint32_t done) {
        if constexpr (sizeof(T) == 2) {
            const Floats wide = pass[planes - 1];
            pass.is_widened = true;
            pass.halves = src[done];
            convert(wide, pass.halves, pass.count);
            f.steps(wide, wide, pass);
            convert(dst[done], wide, pass.count, f.narrowing);
        } else {
            pass.reuses_source = reuses;
            f.steps(dst[done], src[done], pass);
        }
    });
}

}  // namespace wbsim::steps

// The four forms of an elementwise call: with scratch or not, and with a count or over the whole of `sized`.
#define WB_ELEMENTWISE(Name, Operands, sized, ...)                                                                     \
    WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void Name),                      \
                           (wbsim::Local<T> dst, WB_BARE Operands), (uint32_t count, WB_SITE), __VA_ARGS__)            \
    WB_WITH_SCRATCH_OR_NOT((template <class T, bool kIsReuseSource = false> WB_INLINE void Name),                      \
                           (wbsim::Local<T> dst, WB_BARE Operands), (WB_SITE), const uint32_t count = sized.GetSize(); \
                           __VA_ARGS__)

// A call on one tensor, by a function template of wbsim::steps or by a Function there.
#define WB_UNARY_BY(Name, ...) \
    WB_ELEMENTWISE(Name, (wbsim::Local<T> src), src, wbsim::steps::__VA_ARGS__(dst, src, tmp, count, site))
#define WB_FUNCTION(Name)                            \
    WB_ELEMENTWISE(Name, (wbsim::Local<T> src), src, \
                   wbsim::steps::apply<kIsReuseSource>(wbsim::steps::k##Name##Function, dst, src, tmp, count, site))
