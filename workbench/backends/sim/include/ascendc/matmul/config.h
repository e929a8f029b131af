// What a Matmul object is declared with: the types of its operands, and its config.
#pragma once

#include "ascendc/composite/sizes/tilings.h"
#include "ascendc/types.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };

// A field that is not here is not simulated.
struct MatmulConfig {
    bool doNorm, doMultiDataLoad, doIBShareNorm, intrinsicsCheck, enUnitFlag;
    bool isNBatch = false, enableMixDualMaster = false;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    // These change how the device's library spends its time, and nothing here.
    uint32_t doMTE2Preload = 0;
    bool enableInit = true, enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
};

constexpr MatmulConfig GetNormalConfig(bool long_rows = false, bool batches = false, bool = false,
                                       BatchMode = BatchMode::BATCH_LESS_THAN_L1, bool = true,
                                       IterateOrder = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool unit_flag = true,
                                       bool dual_master = false) {
    return {true, false, false, long_rows, unit_flag, batches, dual_master, schedule};
}
constexpr MatmulConfig GetMDLConfig(bool long_rows = false, bool batches = false, uint32_t preload = 0, bool = false,
                                    bool = false, bool = false, bool unit_flag = false, bool = true, bool = true,
                                    bool = false, bool dual_master = false) {
    return {false, true, false, long_rows, unit_flag, batches, dual_master, ScheduleType::INNER_PRODUCT, preload};
}
constexpr MatmulConfig GetIBShareNormConfig(bool long_rows = false, bool batches = false, bool = false,
                                            BatchMode = BatchMode::BATCH_LESS_THAN_L1, bool = false,
                                            bool unit_flag = true) {
    return {false, false, true, long_rows, unit_flag, batches};
}
constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(),
                       CFG_IBSHARE_NORM = GetIBShareNormConfig();

namespace AscendC {

template <TPosition kPosition, CubeFormat kFormat, class Element, bool kMayTranspose = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = kPosition;
    static constexpr CubeFormat format = kFormat;
    static constexpr bool isTrans = kMayTranspose, ibShare = kIsShared;
    static constexpr LayoutMode layout = kLayout;
};

}  // namespace AscendC
