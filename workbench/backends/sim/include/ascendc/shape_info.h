// The shape that a tensor may carry for the calls that ask for one.
#pragma once

#include "ascendc/data_format.h"
#include "ascendc/types.h"

namespace AscendC {

struct ShapeInfo {
    WB_INLINE ShapeInfo() {}
    WB_INLINE ShapeInfo(uint8_t axes, const uint32_t sizes[], uint8_t original_axes, const uint32_t original_sizes[],
                        DataFormat format)
        : shapeDim(axes), originalShapeDim(original_axes), dataFormat(format) {
        for (int axis = 0; axis < axes && axis < K_MAX_DIM; ++axis) shape[axis] = sizes[axis];
        for (int axis = 0; axis < original_axes && axis < K_MAX_DIM; ++axis) originalShape[axis] = original_sizes[axis];
    }
    WB_INLINE ShapeInfo(uint8_t axes, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(axes, sizes, axes, sizes, format) {}

    uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
    uint8_t shapeDim = 0, originalShapeDim = 0;
    DataFormat dataFormat = DataFormat::ND;
    uint8_t unused = 0;  // so that equal shapes are equal bytes
};

WB_INLINE uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t elements = 1;
    for (int axis = 0; axis < info.shapeDim && axis < K_MAX_DIM; ++axis) elements *= info.shape[axis];
    return elements;
}

}  // namespace AscendC

namespace wbsim {

// What both kinds of tensor have. A slice or a copy of a tensor keeps its shape.
class Shaped {
  public:
    WB_INLINE void SetShapeInfo(const AscendC::ShapeInfo& info) { shape_ = keep_shape(&info, sizeof info); }
    WB_INLINE AscendC::ShapeInfo GetShapeInfo() const {
        AscendC::ShapeInfo info;
        recall_shape(shape_, &info, sizeof info);
        return info;
    }

  private:
    uint32_t shape_ = 0;
};

}  // namespace wbsim
