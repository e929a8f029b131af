// Fields of mixed sizes and an inner struct, which CANN pads otherwise than C++ would.
#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint16_t, small);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)

BEGIN_TILING_DATA_DEF(PairTilingData)
TILING_DATA_FIELD_DEF(uint8_t, first);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint8_t, after);
TILING_DATA_FIELD_DEF_ARR(int32_t, 3, three);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(OtherTilingData)
TILING_DATA_FIELD_DEF(int64_t, only);
END_TILING_DATA_DEF;

}  // namespace optiling
