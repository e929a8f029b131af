// What host code describes a product with, for Matmul's tilers.
#pragma once

#include "../../../backends/sim/include/ascendc/position.h"
#include "wbhost/platform.h"

namespace matmul_tiling {

#ifndef WB_IN_KERNEL_FILE
using half = double;  // as in matmul_tiling_base.h, so a host that opens this namespace gets 8 for sizeof(half)
#endif

constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;
constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;

using AscendC::TPosition;
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class DataType : int32_t {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_DOUBLE = 11,
    DT_BOOL = 12,
    DT_BF16 = 27,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_BFLOAT16 = 33,
    // The 950's, which hosts for several chips name.
    DT_HIFLOAT8 = 34,
    DT_FLOAT8_E4M3FN = 35,
    DT_FLOAT8_E5M2 = 36,
    DT_FLOAT4_E2M1 = 37,
    DT_FLOAT8_E8M0 = 38,
    DT_FLOAT4_E1M2 = 39,
    DT_MAX = 40,
};
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t config = 1, bool caches_ub = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool by_vector = false)
        : mmConfigType(config),
          enableL1CacheUB(caches_ub),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(by_vector) {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

}  // namespace matmul_tiling
