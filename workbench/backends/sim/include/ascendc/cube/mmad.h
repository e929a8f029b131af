// Mmad: L0A times L0B, into L0C.
#pragma once

#include "ascendc/tensor.h"
#include "wbsim/cube.h"

namespace AscendC {

struct MmadParams {
    using Field = wbsim::Narrow<uint16_t>;

    WB_INLINE MmadParams() {}
    WB_INLINE MmadParams(Field rows, Field columns, Field depth, bool accumulates, int32_t offset, bool sparse,
                         bool winograd_a, bool winograd_b)
        : m(rows),
          n(columns),
          k(depth),
          isBias(accumulates),
          fmOffset(offset),
          enSsparse(sparse),
          enWinogradA(winograd_a),
          enWinogradB(winograd_b) {}
    WB_INLINE MmadParams(Field rows, Field columns, Field depth, uint8_t unit_flag, bool from_bias, bool from_zero)
        : m(rows), n(columns), k(depth), unitFlag(unit_flag), cmatrixSource(from_bias), cmatrixInitVal(from_zero) {}

    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    // A2 ignores these four.
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
    uint8_t unitFlag = 0;
    bool disableGemv = false;  // the 950's: with m = 1, A is still read as fractals
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

}  // namespace AscendC

namespace wbsim::cube {

template <class C, class A, class B>
WB_INLINE MmadCall product_of(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<A>& a,
                              const AscendC::LocalTensor<B>& b, const AscendC::MmadParams& p) {
    static_assert(std::is_same_v<A, B> &&
                      (std::is_same_v<C, float> ? is_in<A>(kReals | kTypes<bfloat16_t>)
                                                : std::is_same_v<C, int32_t> && is_in<A>(kTypes<int8_t, int4b_t>)),
                  "Mmad takes half, bfloat16_t or float into float, and int8_t or int4b_t into int32_t");
    return {c.span.ref,
            a.span.ref,
            b.span.ref,
            {},
            kType<A>,
            uint16_t(kIs950 && p.disableGemv && p.m == 1 ? 2 : p.m),
            p.n,
            p.k,
            p.unitFlag,
            p.cmatrixInitVal && !p.isBias,
            p.cmatrixSource,
            p.kDirectionAlign && !kIs950,
            false};
}

}  // namespace wbsim::cube

namespace AscendC {

template <class C, class A, class B>
WB_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b, const MmadParams& p,
                    WB_SITE) {
    wbsim::cube::mmad(wbsim::cube::product_of(c, a, b, p), site);
}
template <class C, class A, class B, class Bias>
WB_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                    const LocalTensor<Bias>& bias, const MmadParams& p, WB_SITE) {
    wbsim::cube::MmadCall call = wbsim::cube::product_of(c, a, b, p);
    call.bias = bias.span.ref;
    call.starts_at_zero = p.cmatrixInitVal;
    call.starts_at_bias = true;
    wbsim::cube::mmad(call, site);
}

// B holds two of every four along k, and LoadDataWithSparse has loaded which.
template <class C = int32_t, class A = int8_t>
WB_INLINE void MmadWithSparse(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<A>& b,
                              const MmadParams& p, WB_SITE) {
    static_assert(std::is_same_v<A, int8_t>, "MmadWithSparse takes int8_t");
    wbsim::cube::MmadCall call = wbsim::cube::product_of(c, a, b, p);
    call.is_sparse = true;
    wbsim::cube::mmad(call, site);
}

WB_INLINE void SetHF32Mode(bool is_on, WB_SITE) { wbsim::cube::set(wbsim::cube::Setting::kHf32, is_on, site); }
WB_INLINE void SetHF32Mode(HF32Mode mode, WB_SITE) { SetHF32Mode(mode == HF32Mode::ENABLE, site); }
WB_INLINE void SetHF32TransMode(bool ties_away, WB_SITE) {
    wbsim::cube::set(wbsim::cube::Setting::kHf32TiesAway, ties_away, site);
}
WB_INLINE void SetHF32TransMode(HF32TransMode mode, WB_SITE) {
    SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO, site);
}

// The order in which Mmad fills L0C. It changes no result.
WB_INLINE void SetMMLayoutTransform(bool rows_first, WB_SITE) {
    wbsim::cube::set(wbsim::cube::Setting::kRowsFirst, rows_first, site);
}
WB_INLINE void SetMMRowMajor(WB_SITE) { SetMMLayoutTransform(true, site); }
WB_INLINE void SetMMColumnMajor(WB_SITE) { SetMMLayoutTransform(false, site); }

}  // namespace AscendC
