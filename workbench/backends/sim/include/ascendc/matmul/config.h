// The configs of a Matmul object. Kernels fill these structs by position, so the fields keep the device's order.
#pragma once

#include "ascendc/composite/sizes/tilings.h"
#include "ascendc/types.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

struct MatmulConfig {
    bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    uint32_t stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
    bool enUnitFlag = true, isPerTensor = false, hasAntiQuantOffset = false;
    bool doIBShareNorm = false, doSpecialMDL = false, enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 64 << 10;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false;
};

constexpr MatmulConfig GetNormalConfig(bool long_rows = false, bool batches = false, bool by_vector = false,
                                       BatchMode mode = BatchMode::BATCH_LESS_THAN_L1, bool reuses = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool unit_flag = true,
                                       bool dual_master = false, BatchOutMode out = SINGLE_BATCH) {
    MatmulConfig c;
    c.doNorm = true, c.intrinsicsCheck = long_rows, c.isNBatch = batches, c.enVecND2NZ = by_vector;
    c.batchMode = mode, c.enableReuse = reuses, c.iterateOrder = order, c.scheduleType = schedule;
    c.enUnitFlag = unit_flag, c.enableMixDualMaster = dual_master, c.bmmOutMode = out;
    return c;
}
constexpr MatmulConfig GetMDLConfig(bool long_rows = false, bool batches = false, uint32_t preload = 0,
                                    bool by_vector = false, bool per_tensor = false, bool has_offset = false,
                                    bool unit_flag = false, bool reuses = true, bool reuses_ub = true,
                                    bool caches_ub = false, bool dual_master = false, bool staggers_k = false,
                                    bool avoids_conflicts = false) {
    MatmulConfig c;
    c.doMultiDataLoad = true, c.intrinsicsCheck = long_rows, c.isNBatch = batches, c.doMTE2Preload = preload;
    c.enVecND2NZ = by_vector, c.isPerTensor = per_tensor, c.hasAntiQuantOffset = has_offset, c.enUnitFlag = unit_flag;
    c.enableReuse = reuses, c.enableUBReuse = reuses_ub, c.enableL1CacheUB = caches_ub;
    c.enableMixDualMaster = dual_master, c.enableKdimReorderLoad = staggers_k;
    c.enableL1BankConflictOptimise = avoids_conflicts;
    return c;
}
constexpr MatmulConfig GetSpecialMDLConfig(bool long_rows = false, bool batches = false, uint32_t preload = 0,
                                           bool by_vector = false, bool per_tensor = false, bool has_offset = false) {
    MatmulConfig c = GetMDLConfig(long_rows, batches, preload, by_vector, per_tensor, has_offset);
    c.doMultiDataLoad = false, c.doSpecialMDL = true;
    return c;
}
constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool long_rows = false, bool batches = false,
                                      BatchMode mode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig c = GetNormalConfig(long_rows, batches, false, mode);
    c.doNorm = c.enUnitFlag = false, c.doBasicBlock = true, c.basicM = m, c.basicN = n, c.basicK = k;
    return c;
}
constexpr MatmulConfig GetIBShareNormConfig(bool long_rows = false, bool batches = false, bool by_vector = false,
                                            BatchMode mode = BatchMode::BATCH_LESS_THAN_L1, bool two_caches = false,
                                            bool unit_flag = true) {
    MatmulConfig c = GetNormalConfig(long_rows, batches, by_vector, mode);
    c.doNorm = false, c.doIBShareNorm = true, c.enableDoubleCache = two_caches, c.enUnitFlag = unit_flag;
    return c;
}
constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(),
                       MM_CFG_BB = GetBasicConfig(128, 128, 128), CFG_IBSHARE_NORM = GetIBShareNormConfig();

// What GetMMConfig takes, in any order.
struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;

    constexpr void wb_apply(MatmulConfig& c) const {
        c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
        c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
    }
};
struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;

    constexpr void wb_apply(MatmulConfig& c) const {
        c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};
struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;

    constexpr void wb_apply(MatmulConfig& c) const {
        c.isNBatch = isNBatch, c.batchMode = batchMode, c.isBiasBatch = isBiasBatch, c.bmmOutMode = bmmOutMode;
    }
};
struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse = false, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
    bool enableRelu = false;

    constexpr void wb_apply(MatmulConfig& c) const {
        c.intrinsicsCheck = intrinsicsCheck, c.enVecND2NZ = enVecND2NZ, c.enableDoubleCache = enableDoubleCache;
        c.enableL1CacheUB = enableL1CacheUB, c.doMTE2Preload = doMTE2Preload, c.iterateOrder = iterateOrder;
        c.scheduleType = scheduleType, c.enableReuse = enableReuse, c.enableUBReuse = enableUBReuse;
        c.isPartialOutput = isPartialOutput, c.isA2B2Shared = isA2B2Shared, c.enableRelu = enableRelu;
        c.isEnableChannelSplit = isEnableChannelSplit, c.enableKdimReorderLoad = enableKdimReorderLoad;
        c.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    }
};
struct MatmulBiasParams {
    bool enableSetBias = true;

    constexpr void wb_apply(MatmulConfig& c) const { c.enableSetBias = enableSetBias; }
};

template <MatmulConfigMode kMode, class... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
    constexpr MatmulConfig kStarts[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = kStarts[int(kMode)];
    (params.wb_apply(config), ...);
    return config;
}
