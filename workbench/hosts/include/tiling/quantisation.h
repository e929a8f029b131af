// The scratch of the quantisation calls, DropOut and the high-level Select.
#pragma once

#include "tiling/kernel_structs.h"

namespace AscendC {

inline void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    least = 512, most = std::max(least, wbsim::sizes::round_up(2 * wbhost::RowShape(shape).count(), 32));
}
inline void GetAscendQuantTmpBufferFactorSize(uint32_t& copies, uint32_t& extra_bytes) { copies = 2, extra_bytes = 0; }

inline void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    const wbhost::RowShape matrix(shape);
    least = 4 * (2 * matrix.columns + 72), most = 4 * (matrix.count() + matrix.columns + 72);
}
inline void GetAscendDequantTmpBufferFactorSize(const ge::Shape& shape, uint32_t& copies, uint32_t& extra) {
    const bool is_matrix = shape.GetDimNum() == 2;
    copies = is_matrix ? 1 : 2, extra = 72 + is_matrix * wbhost::dim(shape, 1);
}

inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& shape, const ge::Shape& scale_shape,
                                                  bool is_transposed, ge::DataType, ge::DataType result,
                                                  uint32_t& copies, uint32_t& extra_bytes) {
    const uint32_t scales = wbhost::RowShape(scale_shape).count();
    copies = result != ge::DT_FLOAT16 && scales <= 1;
    extra_bytes = result == ge::DT_FLOAT16 || copies ? 0
                  : is_transposed                    ? 320 * scales
                                                     : 8 * scales + 256 * wbhost::dim(shape, 0);
}
inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scale_shape, bool is_transposed,
                                            ge::DataType source, ge::DataType result, uint32_t& most, uint32_t& least) {
    uint32_t copies, extra_bytes;
    GetAscendAntiQuantTmpBufferFactorSize(shape, scale_shape, is_transposed, source, result, copies, extra_bytes);
    most = extra_bytes + copies * 4 * wbhost::RowShape(shape).count(), least = extra_bytes + copies * 1024;
}

inline void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least) {
    least = 512, most = std::max(least, 8 * wbhost::RowShape(shape).count());
}

// A scalar source has the shape {1}.
inline void GetSelectMaxMinTmpSize(const ge::Shape& a, const ge::Shape& b, uint32_t, const ge::Shape& mask,
                                   uint32_t mask_bytes, bool reuses_mask, uint32_t& most, uint32_t& least) {
    using wbsim::sizes::round_up;
    const wbhost::RowShape matrix(a.GetShapeSize() > 1 ? a : b);
    const uint32_t mask_columns = wbhost::RowShape(mask).columns;
    const uint32_t copied = !reuses_mask && mask_columns != matrix.columns && mask_columns > 1
                                ? round_up(matrix.count() * mask_bytes, 32)
                                : 0;
    const auto bytes_for = [&](uint32_t count) { return std::max(1024u, 2 * round_up(count, 32) + 512) + copied; };
    most = bytes_for(matrix.count()), least = bytes_for(std::min(matrix.count(), 4096u));
}
template <class... Arguments>
inline void GetSelectWithBytesMaskMaxMinTmpSize(Arguments&&... arguments) {
    GetSelectMaxMinTmpSize(arguments...);
}

// Each of the two figures by itself.
#define WB_EACH_SIZE(Name)                                                 \
    template <class... Arguments>                                          \
    inline uint32_t Get##Name##MaxTmpSize(Arguments&&... arguments) {      \
        uint32_t most, least;                                              \
        return Get##Name##MaxMinTmpSize(arguments..., most, least), most;  \
    }                                                                      \
    template <class... Arguments>                                          \
    inline uint32_t Get##Name##MinTmpSize(Arguments&&... arguments) {      \
        uint32_t most, least;                                              \
        return Get##Name##MaxMinTmpSize(arguments..., most, least), least; \
    }
WB_EACH_SIZE(AscendAntiQuant)
WB_EACH_SIZE(DropOut)
WB_EACH_SIZE(Select)
WB_EACH_SIZE(SelectWithBytesMask)

}  // namespace AscendC
