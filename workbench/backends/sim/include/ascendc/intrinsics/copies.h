// The compiler's own copies, atomic modes and cache control, on raw pointers.
#pragma once

#include "ascendc/cache.h"
#include "ascendc/data_copy.h"
#include "ascendc/intrinsics/vector.h"

namespace wbsim {
// A byte of a copy that names no element type, and so suits any atomic mode.
enum class Untyped : uint8_t {};

template <class T>
WB_INLINE AscendC::GlobalTensor<T> global_at(const __gm__ void* pointer) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)pointer);
    return tensor;
}
}  // namespace wbsim

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

WB_INLINE void dcci(const __gm__ void* address, uint64_t extent, uint64_t lines = CACHELINE_OUT, WB_SITE) {
    lines == CACHELINE_UB ? wbsim::scalar_instruction(site)
                          : wbsim::flush_scalar_cache(wbsim::ref_to(address), extent == ENTIRE_DATA_CACHE, site);
}

// Kernels cast the result to a pointer into UB, so it is the address of that byte.
WB_INLINE uint64_t get_imm(uint32_t address, WB_SITE) {
    return reinterpret_cast<uint64_t>(wbsim::local_pointer(wbsim::rest_of_ub(address, site)));
}

WB_INLINE void set_mov_pad_val(uint64_t bits, WB_SITE) {
    wbsim::write_register(wbsim::Register::kPadValue, bits, site);
}
WB_INLINE void set_atomic_none(WB_SITE) { wbsim::set_atomic_mode(wbsim::Atomic::kNone, site); }
WB_INLINE void set_atomic_add(WB_SITE) { wbsim::set_atomic_mode(wbsim::Atomic::kAdd, site); }
WB_INLINE void set_atomic_max(WB_SITE) { wbsim::set_atomic_mode(wbsim::Atomic::kMax, site); }
WB_INLINE void set_atomic_min(WB_SITE) { wbsim::set_atomic_mode(wbsim::Atomic::kMin, site); }
WB_INLINE void set_atomic_f32(WB_SITE) { AscendC::SetAtomicType<float>(site); }
WB_INLINE void set_atomic_f16(WB_SITE) { AscendC::SetAtomicType<half>(site); }
WB_INLINE void set_atomic_bf16(WB_SITE) { AscendC::SetAtomicType<bfloat16_t>(site); }
WB_INLINE void set_atomic_s8(WB_SITE) { AscendC::SetAtomicType<int8_t>(site); }
WB_INLINE void set_atomic_s16(WB_SITE) { AscendC::SetAtomicType<int16_t>(site); }
WB_INLINE void set_atomic_s32(WB_SITE) { AscendC::SetAtomicType<int32_t>(site); }

// The third argument of each copy is a stream id, which A2 ignores.
#define WB_BURSTS \
    uint8_t, wbsim::Stride count, wbsim::Stride blocks, wbsim::Stride src_gap, wbsim::Stride dst_gap, WB_SITE
WB_INLINE void copy_gm_to_ubuf(void* dst, const __gm__ void* src, WB_BURSTS) {
    AscendC::DataCopy(wbsim::tensor_at((uint8_t*)dst), wbsim::global_at<uint8_t>(src),
                      AscendC::DataCopyParams(count, blocks, src_gap, dst_gap), site);
}
WB_INLINE void copy_ubuf_to_gm(__gm__ void* dst, const void* src, WB_BURSTS) {
    AscendC::DataCopy(wbsim::global_at<wbsim::Untyped>(dst), wbsim::tensor_at((const wbsim::Untyped*)src),
                      AscendC::DataCopyParams(count, blocks, src_gap, dst_gap), site);
}
WB_INLINE void copy_ubuf_to_ubuf(void* dst, const void* src, WB_BURSTS) {
    AscendC::DataCopy(wbsim::tensor_at((uint8_t*)dst), wbsim::tensor_at((const uint8_t*)src),
                      AscendC::DataCopyParams(count, blocks, src_gap, dst_gap), site);
}

#define WB_RAW_PADDED(suffix, Word)                                                                                  \
    WB_INLINE void copy_gm_to_ubuf_align_##suffix(void* dst, const __gm__ void* src, uint8_t, wbsim::Stride count,   \
                                                  uint32_t bytes, uint8_t left, uint8_t right, uint32_t src_gap,     \
                                                  uint32_t dst_gap, WB_SITE) {                                       \
        AscendC::DataCopyPad(wbsim::tensor_at((Word*)dst), wbsim::global_at<Word>(src),                              \
                             AscendC::DataCopyExtParams(count, bytes, src_gap, dst_gap, 0), {false, left, right, 0}, \
                             site);                                                                                  \
    }                                                                                                                \
    WB_INLINE void copy_ubuf_to_gm_align_##suffix(__gm__ void* dst, const void* src, uint8_t, wbsim::Stride count,   \
                                                  uint32_t bytes, uint8_t, uint8_t, uint32_t src_gap,                \
                                                  uint32_t dst_gap, WB_SITE) {                                       \
        AscendC::DataCopyPad(wbsim::global_at<wbsim::Untyped>(dst), wbsim::tensor_at((const wbsim::Untyped*)src),    \
                             AscendC::DataCopyExtParams(count, bytes, src_gap, dst_gap, 0), site);                   \
    }
WB_RAW_PADDED(b8, uint8_t)
WB_RAW_PADDED(b16, uint16_t)
WB_RAW_PADDED(b32, uint32_t)
