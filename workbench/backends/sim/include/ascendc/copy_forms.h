// Further spellings of DataCopy.
#pragma once

#include "ascendc/data_copy.h"

namespace AscendC {

template <class T>
DataCopyPadExtParams(bool, uint8_t, uint8_t, T) -> DataCopyPadExtParams<T>;

// Its fields act only on copies out of cube memory, so it has none here.
struct DataCopyEnhancedParams {};

template <class T>
WB_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p,
                        const DataCopyEnhancedParams&, WB_SITE) {
    DataCopy(dst, src, p, site);
}
template <class T>
WB_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p,
                        const DataCopyEnhancedParams&, WB_SITE) {
    DataCopy(dst, src, p, site);
}

}  // namespace AscendC
