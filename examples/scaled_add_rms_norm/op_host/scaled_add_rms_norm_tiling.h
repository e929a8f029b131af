#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ScaledAddRmsNormTilingData)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, columns);
TILING_DATA_FIELD_DEF(uint32_t, coreRows);  // of each core but the last
TILING_DATA_FIELD_DEF(uint32_t, tileRows);  // in UB at once
TILING_DATA_FIELD_DEF(float, alpha);
TILING_DATA_FIELD_DEF(float, epsilon);
TILING_DATA_FIELD_DEF(float, inverseColumns);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ScaledAddRmsNorm, ScaledAddRmsNormTilingData)

}  // namespace optiling
