// The scalar unit's caches, and its ways past them.
#pragma once

#include "ascendc/tensor.h"

namespace wbsim {
template <class T>
WB_INLINE GmRef ref_to(__gm__ T* pointer) {
    return {(uint8_t*)pointer, (uint8_t*)pointer};
}
}  // namespace wbsim

namespace AscendC {

template <class T, CacheLine kExtent, DcciDst kDst = DcciDst::CACHELINE_OUT>
WB_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, WB_SITE) {
    if (kDst == DcciDst::CACHELINE_UB) return wbsim::scalar_instruction(site);  // it leaves GM's lines alone
    wbsim::flush_scalar_cache(tensor.ref, kExtent == CacheLine::ENTIRE_DATA_CACHE, site);
}
template <class T>
WB_INLINE void DataCachePreload(const GlobalTensor<uint64_t>& tensor, T offset_bytes, WB_SITE) {
    static_assert(wbsim::is_in<T>(wbsim::kTypes<int16_t, int64_t>), "the offset is an int16_t or an int64_t");
    wbsim::preload_line({tensor.ref.pointer + offset_bytes, tensor.ref.base}, site);
}

template <class T>
WB_INLINE T ReadGmByPassDCache(__gm__ T* address, WB_SITE) {
    static_assert(std::is_integral_v<T>, "only integers go past the cache");
    return T(wbsim::read_past_cache(wbsim::ref_to(address), sizeof(T), site));
}
template <class T>
WB_INLINE void WriteGmByPassDCache(__gm__ T* address, T value, WB_SITE) {
    static_assert(std::is_integral_v<T>, "only integers go past the cache");
    wbsim::write_past_cache(wbsim::ref_to(address), sizeof(T), uint64_t(value), site);
}

// The simulator's scalar accesses finish in order, so this only puts those to UB before what other pipes are given
// next.
enum class MemDsbT { ALL, DDR, UB, SEQ };
template <MemDsbT kWhich>
WB_INLINE void DataSyncBarrier(WB_SITE) {
    kWhich == MemDsbT::UB || kWhich == MemDsbT::ALL ? wbsim::scalar_barrier(site) : wbsim::scalar_instruction(site);
}

// Instruction fetch is not timed, so a preload is always over.
WB_INLINE void ICachePreLoad(int64_t, WB_SITE) { wbsim::scalar_instruction(site); }
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
WB_INLINE int64_t GetICachePreloadStatus() { return 0; }

}  // namespace AscendC
