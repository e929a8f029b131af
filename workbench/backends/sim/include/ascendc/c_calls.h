// The part of the 950's C API that goes with SIMT code: copies, synchronisation, and plain work on registers.
#pragma once

#include "ascendc/cache.h"
#include "ascendc/intrinsics/copies.h"
#include "ascendc/reg/reg.h"
#include "ascendc/sync.h"

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC

WB_INLINE int64_t bcnt1(uint64_t value) { return __builtin_popcountll(value); }
WB_INLINE int64_t bcnt0(uint64_t value) { return bcnt1(~value); }

WB_INLINE void asc_init(WB_SITE) { AscendC::InitSocState(site); }
WB_INLINE constexpr int64_t asc_get_vf_len() { return AscendC::GetVecLen(); }
WB_INLINE int64_t asc_get_block_idx() { return block_idx; }
WB_INLINE int64_t asc_get_block_num() { return block_num; }

WB_INLINE void asc_sync(WB_SITE) { pipe_barrier(PIPE_ALL, site); }
WB_INLINE void asc_sync_pipe(pipe_t pipe, WB_SITE) { pipe_barrier(pipe, site); }
WB_INLINE void asc_sync_notify(pipe_t from, pipe_t to, int id, WB_SITE) { set_flag(from, to, id, site); }
WB_INLINE void asc_sync_wait(pipe_t from, pipe_t to, int id, WB_SITE) { wait_flag(from, to, id, site); }
WB_INLINE void asc_lock(pipe_t pipe, uint8_t id, WB_SITE) { wbsim::lock_mutex(wbsim::Pipe(pipe), id, site); }
WB_INLINE void asc_unlock(pipe_t pipe, uint8_t id, WB_SITE) { wbsim::unlock_mutex(wbsim::Pipe(pipe), id, site); }
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
WB_INLINE void asc_sync_data_barrier(mem_dsb_t which, WB_SITE) {
    which == DSB_UB || which == DSB_ALL ? wbsim::scalar_barrier(site) : wbsim::scalar_instruction(site);
}

enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN,
    NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_CLEAN = 4
};

namespace wbsim {

// Here a stride is in bytes, from the start of one burst to the start of the next.
template <Pipe kPipe, class T>
WB_INLINE void copy_strided(T* ub, const __gm__ T* gm, uint32_t count, uint32_t bytes, uint8_t l2_mode,
                            uint64_t gm_stride, uint32_t ub_stride, AscendC::DataCopyPadExtParams<T> pad, Site site) {
    using AscendC::PaddingMode;
    AscendC::GlobalTensor<T> global = global_at<T>(gm);
    if (l2_mode >= uint8_t(asc_load_l2_cache_mode::NOTALLOC_KEEP))
        global.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    const uint32_t padded = (bytes + (pad.leftPadding + pad.rightPadding) * sizeof(T) + 31) / 32 * 32;
    if (count < 2) gm_stride = bytes, ub_stride = padded;
    if (gm_stride < bytes) return report_unsupported("A copy whose bursts overlap in GM", site);
    if (ub_stride == bytes && bytes != padded)
        return transfer<kPipe, true, PaddingMode::Compact>(tensor_at(ub), global, {count, bytes, gm_stride - bytes, 0},
                                                           site, pad);
    if (ub_stride < padded || ub_stride % 32)
        return report_parameter("the stride in UB must be the burst's length, or whole blocks that hold it", site);
    transfer<kPipe, true>(tensor_at(ub), global, {count, bytes, gm_stride - bytes, (ub_stride - padded) / 32}, site,
                          pad);
}

}  // namespace wbsim

template <class T, class Mode>
WB_INLINE void asc_copy_gm2ub_align(T* dst, const __gm__ T* src, uint16_t count, uint32_t bytes, uint8_t left,
                                    uint8_t right, bool is_constant, Mode l2_mode, uint64_t src_stride,
                                    uint32_t dst_stride, WB_SITE) {
    wbsim::copy_strided<wbsim::kMte2>(
        dst, src, count, bytes, uint8_t(l2_mode), src_stride, dst_stride,
        {is_constant, left, right, is_constant ? wbsim::read_register(wbsim::Register::kPadValue, site) : 0}, site);
}
template <class T, class Mode>
WB_INLINE void asc_copy_ub2gm_align(__gm__ T* dst, T* src, uint16_t count, uint32_t bytes, Mode l2_mode,
                                    uint64_t dst_stride, uint32_t src_stride, WB_SITE) {
    wbsim::copy_strided<wbsim::kMte3>(src, dst, count, bytes, uint8_t(l2_mode), dst_stride, src_stride, {}, site);
}
template <class T>
WB_INLINE void asc_copy_gm2ub_align(T* dst, const __gm__ T* src, uint32_t bytes, WB_SITE) {
    asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, false, 0, 0, 0, site);
}
template <class T>
WB_INLINE void asc_copy_ub2gm_align(__gm__ T* dst, T* src, uint32_t bytes, WB_SITE) {
    asc_copy_ub2gm_align(dst, src, 1, bytes, 0, 0, 0, site);
}

#define WB_REGISTER(T) using vector_##T = AscendC::Reg::RegTensor<T>;
WB_REGISTER(float)
WB_REGISTER(half)
WB_REGISTER(bfloat16_t)
WB_REGISTER(int8_t)
WB_REGISTER(uint8_t)
WB_REGISTER(int16_t)
WB_REGISTER(uint16_t)
WB_REGISTER(int32_t)
WB_REGISTER(uint32_t)
#undef WB_REGISTER

WB_INLINE vector_bool asc_update_mask_b8(uint32_t& left, WB_SITE) {
    return AscendC::Reg::UpdateMask<uint8_t>(left, site);
}
WB_INLINE vector_bool asc_update_mask_b16(uint32_t& left, WB_SITE) {
    return AscendC::Reg::UpdateMask<uint16_t>(left, site);
}
WB_INLINE vector_bool asc_update_mask_b32(uint32_t& left, WB_SITE) {
    return AscendC::Reg::UpdateMask<uint32_t>(left, site);
}

template <class U, class T>
WB_INLINE void asc_loadalign(U& dst, T* from, WB_SITE) {
    AscendC::Reg::LoadAlign(dst, from, {}, site);
}
template <class T, class U>
WB_INLINE void asc_storealign(T* to, U& src, vector_bool mask, WB_SITE) {
    AscendC::Reg::StoreAlign(to, src, mask, site);
}
template <class U>
WB_INLINE void asc_duplicate_scalar(U& dst, typename U::ActualT scalar, WB_SITE) {
    AscendC::Reg::Duplicate(dst, scalar, site);
}

#define WB_OF_ONE(name, Name)                                              \
    template <class U>                                                     \
    WB_INLINE void asc_##name(U& dst, U& src, vector_bool mask, WB_SITE) { \
        AscendC::Reg::Name(dst, src, mask, site);                          \
    }
#define WB_OF_TWO(name, Name)                                                  \
    template <class U>                                                         \
    WB_INLINE void asc_##name(U& dst, U& a, U& b, vector_bool mask, WB_SITE) { \
        AscendC::Reg::Name(dst, a, b, mask, site);                             \
    }
#define WB_AND_SCALAR(name, Name)                                                                        \
    WB_OF_TWO(name, Name)                                                                                \
    template <class U>                                                                                   \
    WB_INLINE void asc_##name##_scalar(U& dst, U& a, typename U::ActualT b, vector_bool mask, WB_SITE) { \
        AscendC::Reg::Name##s(dst, a, b, mask, site);                                                    \
    }
#define WB_COMPARISON(name, MODE)                                                                                  \
    template <class U>                                                                                             \
    WB_INLINE void asc_##name(vector_bool& dst, U& a, U& b, vector_bool mask, WB_SITE) {                           \
        AscendC::Reg::Compare<typename U::ActualT, AscendC::CMPMODE::MODE>(dst, a, b, mask, site);                 \
    }                                                                                                              \
    template <class U>                                                                                             \
    WB_INLINE void asc_##name##_scalar(vector_bool& dst, U& a, typename U::ActualT b, vector_bool mask, WB_SITE) { \
        AscendC::Reg::Compares<typename U::ActualT, AscendC::CMPMODE::MODE>(dst, a, b, mask, site);                \
    }
WB_OF_ONE(abs, Abs)
WB_OF_ONE(neg, Neg)
WB_OF_ONE(exp, Exp)
WB_OF_ONE(ln, Ln)
WB_OF_ONE(sqrt, Sqrt)
WB_OF_ONE(relu, Relu)
WB_AND_SCALAR(add, Add)
WB_AND_SCALAR(mul, Mul)
WB_AND_SCALAR(max, Max)
WB_AND_SCALAR(min, Min)
WB_OF_TWO(sub, Sub)
WB_OF_TWO(div, Div)
WB_OF_TWO(and, And)
WB_OF_TWO(or, Or)
WB_OF_TWO(xor, Xor)
WB_OF_TWO(select, Select)
WB_COMPARISON(eq, EQ)
WB_COMPARISON(ne, NE)
WB_COMPARISON(lt, LT)
WB_COMPARISON(le, LE)
WB_COMPARISON(gt, GT)
WB_COMPARISON(ge, GE)
#undef WB_OF_ONE
#undef WB_OF_TWO
#undef WB_AND_SCALAR
#undef WB_COMPARISON
