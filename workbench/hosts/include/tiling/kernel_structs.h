// The library's tiling structs: plain, as a kernel has them, and with setters, to go inside an operator's own.
// They and the rules for scratch are the simulator's, so that a host and its kernel agree.
#pragma once

#include "../../../backends/sim/include/ascendc/block_sizes.h"
#include "../../../backends/sim/include/ascendc/composite/sizes/formats.h"
#include "../../../backends/sim/include/ascendc/composite/sizes/reduce.h"
#include "../../../backends/sim/include/ascendc/composite/sizes/softmax.h"
#include "wbhost/core.h"

#define WB_TILING_WITH_SETTERS(Name)                                                              \
    BEGIN_TILING_DATA_DEF(Name)                                                                   \
    WB_FIELDS_##Name(TILING_DATA_FIELD_DEF) Name& operator=(const AscendC::tiling::Name& plain) { \
        WB_FIELDS_##Name(WB_SET_FIELD) return *this;                                              \
    }                                                                                             \
    END_TILING_DATA_DEF                                                                           \
    REGISTER_TILING_DATA_CLASS(Name##OpApi, Name)
#define WB_SET_FIELD(Type, name) set_##name(plain.name);

namespace optiling {
WB_LIBRARY_TILINGS(WB_TILING_WITH_SETTERS)
}

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

namespace wbhost {

// A shape as rows of its last dimension.
struct RowShape {
    uint32_t rows, columns;

    RowShape(const ge::Shape& shape) : columns(uint32_t(shape.GetDim(shape.GetDimNum() - 1))) {
        rows = columns ? uint32_t(shape.GetShapeSize() / columns) : 0;
    }
    uint32_t count() const { return rows * columns; }
};

inline uint32_t dim(const ge::Shape& shape, size_t index) { return uint32_t(shape.GetDim(index)); }

}  // namespace wbhost
