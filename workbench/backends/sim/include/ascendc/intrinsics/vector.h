// The compiler's own vector instructions, on raw pointers. Each is the repeat form of a call, with the mask as it is.
#pragma once

#include "ascendc/compare.h"
#include "ascendc/reduce.h"
#include "ascendc/shuffle.h"
#include "ascendc/sync.h"

namespace wbsim {
template <class T>
WB_INLINE auto tensor_at(T* pointer) {
    return AscendC::LocalTensor<std::remove_cv_t<T>>(span_at(reinterpret_cast<uint64_t>(pointer)));
}
using Stride = Narrow<uint16_t>;
}  // namespace wbsim

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

WB_INLINE void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
WB_INLINE void set_mask_count(WB_SITE) { AscendC::SetMaskCount(site); }
WB_INLINE void set_mask_norm(WB_SITE) { AscendC::SetMaskNorm(site); }
WB_INLINE void set_cmpmask(const void* bits, WB_SITE) {
    AscendC::SetCmpMask(wbsim::tensor_at((const uint8_t*)bits), site);
}
WB_INLINE void get_cmpmask(void* bits, WB_SITE) { AscendC::GetCmpMask(wbsim::tensor_at((uint8_t*)bits), site); }
template <class T>
WB_INLINE void set_deqscale(T value, WB_SITE) {
    wbsim::write_register(wbsim::Register::kDeqScale, wbsim::bits_of(value), site);
}
WB_INLINE int64_t get_acc_val(WB_SITE) { return AscendC::GetAccVal(site); }
WB_INLINE int64_t get_rsvd_cnt(WB_SITE) { return AscendC::GetGatherMaskRemainCount(site); }
WB_INLINE int64_t get_max_min_cnt(WB_SITE) { return int64_t(wbsim::read_register(wbsim::Register::kExtreme, site)); }
WB_INLINE int64_t get_vms4_sr(WB_SITE) { return int64_t(wbsim::read_register(wbsim::Register::kMerged, site)); }

// The repeats and strides that follow the operands, and the same as arguments of a call.
#define WB_STRIDES_OF_TWO                                                                             \
    wbsim::Repeats repeats, wbsim::Stride dst_block, wbsim::Stride a_block, wbsim::Stride dst_repeat, \
        wbsim::Stride a_repeat
#define WB_UNARY_TAIL 0, repeats, {dst_block, a_block, {uint16_t(dst_repeat), site}, {uint16_t(a_repeat), site}}, site
#define WB_STRIDES_OF_THREE                                                                           \
    wbsim::Repeats repeats, wbsim::Repeats dst_block, wbsim::Repeats a_block, wbsim::Repeats b_block, \
        wbsim::Repeats dst_repeat, wbsim::Repeats a_repeat, wbsim::Repeats b_repeat
#define WB_BINARY_PARAMS \
    { dst_block, a_block, b_block, dst_repeat, a_repeat, b_repeat }

#define WB_RAW_BINARY(name, Call)                                                                            \
    template <class T>                                                                                       \
    WB_INLINE void name(T* dst, const T* a, const T* b, WB_STRIDES_OF_THREE, WB_SITE) {                      \
        AscendC::Call<T, false>(wbsim::tensor_at(dst), wbsim::tensor_at(a), wbsim::tensor_at(b), 0, repeats, \
                                WB_BINARY_PARAMS, site);                                                     \
    }
#define WB_RAW_UNARY(name, Call)                                                            \
    template <class T>                                                                      \
    WB_INLINE void name(T* dst, const T* a, WB_STRIDES_OF_TWO, WB_SITE) {                   \
        AscendC::Call<T, false>(wbsim::tensor_at(dst), wbsim::tensor_at(a), WB_UNARY_TAIL); \
    }
#define WB_RAW_WITH_SCALAR(name, Call)                                                              \
    template <class T>                                                                              \
    WB_INLINE void name(T* dst, const T* a, wbsim::Given<T> scalar, WB_STRIDES_OF_TWO, WB_SITE) {   \
        AscendC::Call<T, false>(wbsim::tensor_at(dst), wbsim::tensor_at(a), scalar, WB_UNARY_TAIL); \
    }
#define WB_RAW_CAST(name, mode)                                                                          \
    template <class T, class U>                                                                          \
    WB_INLINE void name(T* dst, const U* a, WB_STRIDES_OF_TWO, WB_SITE) {                                \
        AscendC::Cast<T, U, false>(wbsim::tensor_at(dst), wbsim::tensor_at(a), AscendC::RoundMode::mode, \
                                   WB_UNARY_TAIL);                                                       \
    }
#define WB_RAW_ROUNDINGS(name)       \
    WB_RAW_CAST(name##r, CAST_RINT)  \
    WB_RAW_CAST(name##f, CAST_FLOOR) \
    WB_RAW_CAST(name##c, CAST_CEIL) WB_RAW_CAST(name##a, CAST_ROUND) WB_RAW_CAST(name##z, CAST_TRUNC)
// Into UB, against a scalar, and into the compare register.
#define WB_RAW_COMPARES(suffix, mode)                                                                                \
    template <class T>                                                                                               \
    WB_INLINE void vcmpv_##suffix(uint8_t* dst, const T* a, const T* b, WB_STRIDES_OF_THREE, WB_SITE) {              \
        AscendC::Compare(wbsim::tensor_at(dst), wbsim::tensor_at(a), wbsim::tensor_at(b), AscendC::CMPMODE::mode, 0, \
                         repeats, WB_BINARY_PARAMS, site);                                                           \
    }                                                                                                                \
    template <class T>                                                                                               \
    WB_INLINE void vcmpvs_##suffix(uint8_t* dst, const T* a, wbsim::Given<T> scalar, WB_STRIDES_OF_TWO, WB_SITE) {   \
        AscendC::CompareScalar(wbsim::tensor_at(dst), wbsim::tensor_at(a), scalar, AscendC::CMPMODE::mode,           \
                               WB_UNARY_TAIL);                                                                       \
    }                                                                                                                \
    template <class T>                                                                                               \
    WB_INLINE void vcmp_##suffix(const T* a, const T* b, WB_STRIDES_OF_THREE, WB_SITE) {                             \
        if (repeats != 1) wbsim::report_parameter("the compare register holds one repeat", site);                    \
        AscendC::Compare<T, false>(wbsim::tensor_at(a), wbsim::tensor_at(b), AscendC::CMPMODE::mode, 0,              \
                                   WB_BINARY_PARAMS, site);                                                          \
    }
// The last argument is an Order_t, or for vcadd whether the sum goes to the register.
#define WB_RAW_REDUCE(name, op)                                                                                \
    template <class T>                                                                                         \
    WB_INLINE void name(T* dst, const T* a, wbsim::Repeats repeats, int32_t dst_stride, int32_t block_stride,  \
                        int32_t repeat_stride, int how = 0, WB_SITE) {                                         \
        wbsim::raw_reduce<wbsim::Op::op>(dst, a, repeats, dst_stride, block_stride, repeat_stride, how, site); \
    }

namespace wbsim {
template <Op kOp, class T>
WB_INLINE void raw_reduce(T* dst, const T* a, uint32_t repeats, int32_t dst_stride, int32_t block_stride,
                          int32_t repeat_stride, int how, Site site) {
    const Lanes lanes{Lanes::kState, repeats, 0, 0};
    if (kOp == Op::kWholeReduceSum && how) {
        reduce<Op::kAccumulate, T>({}, tensor_at(a), lanes, dst_stride, block_stride, repeat_stride, site);
    } else {
        reduce<kOp, T>(tensor_at(dst), tensor_at(a), lanes, dst_stride, block_stride, repeat_stride, site,
                       AscendC::ReduceOrder(how));
    }
}
}  // namespace wbsim

WB_RAW_BINARY(vadd, Add)
WB_RAW_BINARY(vsub, Sub)
WB_RAW_BINARY(vmul, Mul)
WB_RAW_BINARY(vdiv, Div)
WB_RAW_BINARY(vmax, Max)
WB_RAW_BINARY(vmin, Min)
WB_RAW_BINARY(vand, And)
WB_RAW_BINARY(vor, Or)
WB_RAW_BINARY(vaddrelu, AddRelu)
WB_RAW_BINARY(vsubrelu, SubRelu)
WB_RAW_BINARY(vmadd, FusedMulAdd)
WB_RAW_BINARY(vmaddrelu, MulAddRelu)
WB_RAW_UNARY(vabs, Abs)
WB_RAW_UNARY(vexp, Exp)
WB_RAW_UNARY(vln, Ln)
WB_RAW_UNARY(vsqrt, Sqrt)
WB_RAW_UNARY(vrsqrt, Rsqrt)
WB_RAW_UNARY(vrelu, Relu)
WB_RAW_UNARY(vnot, Not)
WB_RAW_UNARY(vrec, Reciprocal)
WB_RAW_WITH_SCALAR(vadds, Adds)
WB_RAW_WITH_SCALAR(vmuls, Muls)
WB_RAW_WITH_SCALAR(vmaxs, Maxs)
WB_RAW_WITH_SCALAR(vmins, Mins)
WB_RAW_WITH_SCALAR(vlrelu, LeakyRelu)
WB_RAW_WITH_SCALAR(vshl, ShiftLeft)
WB_RAW_COMPARES(lt, LT)
WB_RAW_COMPARES(gt, GT)
WB_RAW_COMPARES(eq, EQ)
WB_RAW_COMPARES(le, LE)
WB_RAW_COMPARES(ge, GE)
WB_RAW_COMPARES(ne, NE)
WB_RAW_REDUCE(vcadd, kWholeReduceSum)
WB_RAW_REDUCE(vcmax, kWholeReduceMax)
WB_RAW_REDUCE(vcmin, kWholeReduceMin)
WB_RAW_REDUCE(vcgadd, kBlockReduceSum)
WB_RAW_REDUCE(vcgmax, kBlockReduceMax)
WB_RAW_REDUCE(vcgmin, kBlockReduceMin)
WB_RAW_REDUCE(vcpadd, kPairReduceSum)
WB_RAW_CAST(vconv_f322f16, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_f322f16)
WB_RAW_CAST(vconv_f162f32, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_f322bf16)
WB_RAW_CAST(vconv_bf162f32, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_f322s32)
WB_RAW_CAST(vconv_s322f32, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_s322f32)
WB_RAW_ROUNDINGS(vconv_f322s16)
WB_RAW_ROUNDINGS(vconv_f322s64)
WB_RAW_ROUNDINGS(vconv_f322f32)
WB_RAW_ROUNDINGS(vconv_f162s16)
WB_RAW_ROUNDINGS(vconv_f162s32)
WB_RAW_CAST(vconv_f162s8, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_f162s8)
WB_RAW_CAST(vconv_f162u8, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_f162u8)
WB_RAW_ROUNDINGS(vconv_bf162s32)
WB_RAW_CAST(vconv_s162f16, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_s162f16)
WB_RAW_CAST(vconv_s162f32, CAST_NONE)
WB_RAW_CAST(vconv_s82f16, CAST_NONE)
WB_RAW_CAST(vconv_u82f16, CAST_NONE)
WB_RAW_CAST(vconv_s322s16, CAST_NONE)
WB_RAW_CAST(vconv_s322s64, CAST_NONE)
WB_RAW_CAST(vconv_s642s32, CAST_NONE)
WB_RAW_ROUNDINGS(vconv_s642f32)
WB_RAW_CAST(vconv_f322f16o, CAST_ODD)
WB_RAW_CAST(vconv_deq, CAST_NONE)

template <class T, class U>
WB_INLINE void vmla(T* dst, const U* a, const U* b, WB_STRIDES_OF_THREE, WB_SITE) {
    AscendC::MulAddDst<T, U, false>(wbsim::tensor_at(dst), wbsim::tensor_at(a), wbsim::tensor_at(b), 0, repeats,
                                    WB_BINARY_PARAMS, site);
}
template <class T, class U>
WB_INLINE void vaxpy(T* dst, const U* a, wbsim::Given<U> scalar, WB_STRIDES_OF_TWO, WB_SITE) {
    AscendC::Axpy<T, U, false>(wbsim::tensor_at(dst), wbsim::tensor_at(a), scalar, WB_UNARY_TAIL);
}
template <class T>
WB_INLINE void vector_dup(T* dst, wbsim::Given<T> scalar, wbsim::Repeats repeats, wbsim::Stride block, uint16_t,
                          wbsim::Repeats repeat, uint16_t, WB_SITE) {
    AscendC::Duplicate<T, false>(wbsim::tensor_at(dst), scalar, 0, repeats, block, repeat, site);
}
template <class T>
WB_INLINE void vcopy(T* dst, const T* a, WB_STRIDES_OF_TWO, WB_SITE) {
    AscendC::Copy<T, false>(wbsim::tensor_at(dst), wbsim::tensor_at(a), 0, repeats,
                            {dst_block, a_block, dst_repeat, a_repeat}, site);
}
// In mode 1, `b` is the bits.
template <class T>
WB_INLINE void vsel(T* dst, const T* a, const void* b, WB_STRIDES_OF_THREE, uint8_t mode = 0, WB_SITE) {
    const auto second = wbsim::tensor_at((const T*)b);
    const wbsim::Opcode code{mode == 1 ? wbsim::Op::kSelectScalar : wbsim::Op::kSelect, wbsim::kType<T>,
                             wbsim::kType<T>, uint8_t(mode | wbsim::kInRegister)};
    wbsim::binary(code, {wbsim::Lanes::kState, repeats, 0, 0}, wbsim::tensor_at(dst), wbsim::tensor_at(a), second,
                  WB_BINARY_PARAMS, site, second.span.ref);
}
// `base` is an address in UB.
template <class T>
WB_INLINE void vgather(T* dst, const uint32_t* offsets, uint32_t base, wbsim::Stride dst_repeat, wbsim::Repeats repeats,
                       WB_SITE) {
    wbsim::Mask as_it_is(0);
    as_it_is.form = wbsim::Lanes::kState;
    AscendC::Gather(wbsim::tensor_at(dst), AscendC::LocalTensor<T>(wbsim::span_at(base / 32 * 32)),
                    wbsim::tensor_at(offsets), base % 32, as_it_is, repeats, dst_repeat, site);
}
template <class T>
WB_INLINE void vreducev2(T* dst, const T* a, const T* bits, wbsim::Stride repeats, wbsim::Stride a_block,
                         uint8_t pattern, wbsim::Stride a_repeat, wbsim::Stride bits_repeat, WB_SITE) {
    wbsim::vector({wbsim::opcode<wbsim::Op::kGatherMask, wbsim::kWords, T>(pattern),
                   {wbsim::Lanes::kState, repeats, 0, 0},
                   {wbsim::tensor_at(dst).span.ref, 1, 8},
                   {wbsim::tensor_at(a).span.ref, a_block, a_repeat},
                   {wbsim::tensor_at(bits).span.ref, 1, bits_repeat},
                   {},
                   0},
                  site);
}
