// Constants of the real headers. The docs promise few of them, but production kernels use them, with these types.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "block_sizes.h"

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {}, FULL_MASK = ~uint64_t(0);
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;

#if __NPU_ARCH__ == 3510  // kernels for other chips define their own
constexpr uint32_t ONE_BLOCK_SIZE = 32;
#endif
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256, DEFAULT_BLOCK_SIZE = 256, DEFAULT_C0_SIZE = 32, ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t MAX_REPEAT_TIMES = 255, DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1,
                  DEFAULT_REDUCE_DST_REP_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;

constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64, HALF_REPEAT_SIZE = 128,
                   FLOAT_REPEAT_SIZE = 64;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = 255 * 128, MAX_REPEAT_FLOAT_SIZE = 255 * 64;

constexpr uint32_t BRCB_BROADCAST_NUMBER = 8, BRCB_MAX_REPEAT_SIZE = 8 * 255, INT4_TWO = 2, INT4_BIT_NUM = 4;
constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4, VDEQ_TENSOR_SIZE = 16, PAD_SIZE = 4;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, VREDUCE_PER_REP_OUTPUT = 2, K_MAX_DIM = 8;
constexpr int32_t CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;

constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;
constexpr uint16_t UINT12_MAX = 4095, UINT15_MAX = 32767;
constexpr int32_t HALF_FACTOR = 2, DOUBLE_FACTOR = 2;
constexpr uint32_t TWO = 2;
constexpr float PI = 3.14159265358979323846f;

constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TOTAL_UB_SIZE = (__NPU_ARCH__ == 2201 ? 192 : __NPU_ARCH__ == 2002 ? 256 : 248) * 1024;
constexpr uint32_t TMP_UB_OFFSET = (__NPU_ARCH__ == 2201 ? 184 : 248) * 1024;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
constexpr uint32_t TOTAL_L1_SIZE = __NPU_ARCH__ == 2201 ? 512 * 1024 - 128 : (__NPU_ARCH__ == 3510 ? 512 : 1024) * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024, TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = (__NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3002 ? 128 : 256) * 1024;
constexpr size_t RESERVED_WORKSPACE = (__NPU_ARCH__ == 2002 ? 2 : 16) * 1024 * 1024;

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
#ifdef WB_CUBE_CORE
constexpr int32_t g_coreType = AIC;
#else
constexpr int32_t g_coreType = AIV;
#endif

}  // namespace AscendC

using AscendC::g_coreType;
