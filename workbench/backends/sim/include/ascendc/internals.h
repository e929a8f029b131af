// Functions from inside the real headers, which production kernels call although no page documents them.
#pragma once

#include "ascendc/intrinsics/copies.h"
#include "ascendc/registers.h"

namespace AscendC {

struct AscendCUtils {
    WB_INLINE static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
    WB_INLINE static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
    WB_INLINE static constexpr int32_t GetC0Count(int32_t element_bytes) { return ONE_BLK_SIZE / element_bytes; }
    WB_INLINE static constexpr int32_t GetDefaultBlockNum() { return DEFAULT_BLK_NUM; }
    WB_INLINE static int64_t GetRsvdCnt(WB_SITE) { return get_rsvd_cnt(site); }

    template <class T, bool kIsSetMask = true>
    WB_INLINE static void SetMask(uint64_t high, uint64_t low) {
        if (kIsSetMask) SetVectorMask<T>(high, low);
    }
    template <class T, bool kIsSetMask = true>
    WB_INLINE static void SetMask(int32_t length) {
        if (kIsSetMask) SetVectorMask<T>(length);
    }
    template <bool kIsSetMask = true>
    WB_INLINE static void ResetMask() {
        if (kIsSetMask) AscendC::ResetMask();
    }
    template <class T>
    WB_INLINE static void SetMaskCount(WB_SITE) {
        AscendC::SetMaskCount(site);
    }
    template <class T>
    WB_INLINE static void SetMaskNorm(WB_SITE) {
        AscendC::SetMaskNorm(site);
    }
    WB_INLINE static void SetOverflow(uint64_t keeps_infinities, WB_SITE) {
        SetCtrlSpr<48, 48>(keeps_infinities == 1, site);
    }

    template <class T>
    WB_INLINE static T* GetTemporaryBufferAddr(int32_t address, int32_t, WB_SITE) {
        if (uint32_t(address) >= TMP_UB_OFFSET) wbsim::reserved_scratch(site);
        return reinterpret_cast<T*>(get_imm(address, site));
    }
    template <class T>
    WB_INLINE static void FreeTemporaryBuffer(T*) {}
};

WB_INLINE int64_t GetRsvdCnt(WB_SITE) { return get_rsvd_cnt(site); }
WB_INLINE int64_t GetMaxMinCnt(WB_SITE) { return get_max_min_cnt(site); }
WB_INLINE int64_t GetCtrl(WB_SITE) { return get_ctrl(site); }
WB_INLINE void SetMovPadVal(uint64_t bits, WB_SITE) { set_mov_pad_val(bits, site); }

// It serves a debug build's own check of GM. The simulator checks every access against the real allocations.
template <class T>
WB_INLINE void OOMCheckAddrRange(__gm__ T*, uint64_t) {}

// These are empty on the device too (dav_c220/kernel_operator_dump_tensor_impl.h).
WB_INLINE void InitDump(bool, uint32_t) {}
WB_INLINE void InitDump(bool, GM_ADDR, uint32_t) {}

template <bool kValue>
struct BoolInst : std::bool_constant<kValue> {
    using Type = BoolInst;
};
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

struct ReduceLastND {
    uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK;
};

template <class T>
WB_INLINE void DuplicateImpl(T* dst, const wbsim::Given<T>& scalar, int32_t count, WB_SITE) {
    Duplicate(wbsim::tensor_at(dst), scalar, count, site);
}
template <class T>
WB_INLINE void TransDataTo5HDImpl(T* dst[16], T* src[16], const TransDataTo5HDParams& p, WB_SITE) {
    wbsim::turn_rows<T>(
        p, site, [&](uint32_t i) { return wbsim::tensor_at(dst[i]).span; },
        [&](uint32_t i) { return wbsim::tensor_at(src[i]).span; });
}
template <class T>
WB_INLINE void DataCopyGM2UBImpl(T* dst, const __gm__ void* src, const DataCopyParams& p, WB_SITE) {
    DataCopy(wbsim::tensor_at(dst), wbsim::global_at<T>(src), p, site);
}
template <class T>
WB_INLINE void DataCopyUB2GMImpl(__gm__ void* dst, T* src, const DataCopyParams& p, WB_SITE) {
    DataCopy(wbsim::global_at<T>(dst), wbsim::tensor_at(src), p, site);
}
template <class T>
WB_INLINE void DataCopyPadGm2UBImpl(T* dst, const __gm__ void* src, const DataCopyExtParams& p,
                                    const DataCopyPadExtParams<T>& pad, WB_SITE) {
    DataCopyPad(wbsim::tensor_at(dst), wbsim::global_at<T>(src), p, pad, site);
}
template <class T>
WB_INLINE void DataCopyPadGm2UBImpl(T* dst, const __gm__ void* src, const DataCopyParams& p,
                                    const DataCopyPadParams& pad, WB_SITE) {
    DataCopyPad(wbsim::tensor_at(dst), wbsim::global_at<T>(src), p, pad, site);
}
template <class T>
WB_INLINE void DataCopyPadUB2GMImpl(__gm__ void* dst, T* src, const DataCopyExtParams& p, WB_SITE) {
    DataCopyPad(wbsim::global_at<T>(dst), wbsim::tensor_at(src), p, site);
}

}  // namespace AscendC

// Kernels open this namespace without using Matmul.
namespace matmul {}
