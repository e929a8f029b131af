// Filling GM with a value.
#pragma once

#include "ascendc/data_copy.h"
#include "ascendc/elementwise.h"
#include "ascendc/sync.h"

namespace wbsim {

// One Duplicate into the free top of UB, however short the count, copied out as often as it takes.
template <class T>
inline void fill_global(const AscendC::GlobalTensor<T>& gm, uint64_t count, T value, uint32_t most_bytes, Site site) {
    static_assert(is_in<T>(kWords | (kIs950 ? kAllIntegers : 0)), "filling GM does not take this type on this chip");
    if (count == 0) return;
    const AscendC::LocalTensor<T> chunk(hidden_scratch(AscendC::ONE_BLK_SIZE, site));
    const uint32_t room = (chunk.GetLength() < most_bytes ? chunk.GetLength() : most_bytes) / sizeof(T);
    AscendC::Duplicate(chunk, value, int32_t(room));
    order({kV, kMte3}, site);
    for (uint64_t done = 0; done < count; done += room) {
        const uint32_t elements = uint32_t(count - done < room ? count - done : room);
        if constexpr (__NPU_ARCH__ == 2002) {
            AscendC::DataCopy(gm[done], chunk, elements);
        } else {
            AscendC::DataCopyPad(gm[done], chunk,
                                 AscendC::DataCopyExtParams{1, elements * uint32_t(sizeof(T)), 0, 0, 0});
        }
    }
}

}  // namespace wbsim

namespace AscendC {

template <class T>
inline void InitGlobalMemory(GlobalTensor<T>& gm, uint64_t count, T value, WB_SITE) {
    wbsim::Composite composite(site);
    if (__NPU_ARCH__ == 3002) return wbsim::report_unsupported("InitGlobalMemory", site);
    wbsim::fill_global(gm, count, value, MAX_REPEAT_TIMES * ONE_REPEAT_BYTE_SIZE, site);
    PipeBarrier<PIPE_MTE3>();
}
// The newer name of InitGlobalMemory.
template <class T>
WB_INLINE void Fill(GlobalTensor<T>& gm, uint64_t count, T value, WB_SITE) {
    InitGlobalMemory(gm, count, value, site);
}

template <class T>
inline void InitOutput(GlobalTensor<T> gm, uint32_t count, T value = 0, WB_SITE) {
    wbsim::Composite composite(site);
    wbsim::fill_global(gm, count, value, MAX_REPEAT_TIMES * ONE_BLK_SIZE, site);
}

}  // namespace AscendC
