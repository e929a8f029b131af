// Kernels include this name; its macros are in ascendc/tiling.h.
#pragma once

#include "kernel_operator.h"

// The element type for one of CANN's numbers.
template <int kId>
struct TypeFromId {
    using type = void;
};
#define WB_TYPE_OF(id, Type) \
    template <>              \
    struct TypeFromId<id> {  \
        using type = Type;   \
    };
WB_TYPE_OF(DT_FLOAT, float)
WB_TYPE_OF(DT_FLOAT16, half)
WB_TYPE_OF(DT_BF16, bfloat16_t)
WB_TYPE_OF(DT_DOUBLE, double)
WB_TYPE_OF(DT_BOOL, bool)
WB_TYPE_OF(DT_INT4, AscendC::int4b_t)
WB_TYPE_OF(DT_INT8, int8_t)
WB_TYPE_OF(DT_INT16, int16_t)
WB_TYPE_OF(DT_INT32, int32_t)
WB_TYPE_OF(DT_INT64, int64_t)
WB_TYPE_OF(DT_UINT8, uint8_t)
WB_TYPE_OF(DT_UINT16, uint16_t)
WB_TYPE_OF(DT_UINT32, uint32_t)
WB_TYPE_OF(DT_UINT64, uint64_t)
#if __NPU_ARCH__ == 3510
WB_TYPE_OF(DT_COMPLEX32, complex32)
WB_TYPE_OF(DT_COMPLEX64, complex64)
WB_TYPE_OF(DT_HIFLOAT8, hifloat8_t)
WB_TYPE_OF(DT_FLOAT8_E5M2, fp8_e5m2_t)
WB_TYPE_OF(DT_FLOAT8_E4M3FN, fp8_e4m3fn_t)
WB_TYPE_OF(DT_FLOAT4_E2M1, fp4x2_e2m1_t)
WB_TYPE_OF(DT_FLOAT4_E1M2, fp4x2_e1m2_t)
#endif
#undef WB_TYPE_OF
