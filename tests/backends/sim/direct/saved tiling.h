#pragma once
#include "ascendc/host_api/tiling/template_argument.h"
#include "register/tilingdata_base.h"

struct Inner {
    float scale;
};

#pragma pack(push, 1)
struct Packed {
    uint8_t flag;
    uint64_t big;
    int16_t grid[2][2];
    Inner inner;
};
#pragma pack(pop)

namespace optiling {
BEGIN_TILING_DATA_DEF(HostTilingData)
TILING_DATA_FIELD_DEF(uint32_t, total);
TILING_DATA_FIELD_DEF_ARR(int64_t, 2, shape);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Keyed, HostTilingData)
}  // namespace optiling

ASCENDC_TPL_ARGS_DECL(Templated, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32),
                      ASCENDC_TPL_UINT_DECL(VALUE, ASCENDC_TPL_2_BW, ASCENDC_TPL_UI_LIST, 5, 9));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT32)));
