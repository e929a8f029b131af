// Shares the rows among the cores, and fits as many into UB as it may.
#include "scaled_add_rms_norm_tiling.h"

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

// Three first guesses, which are worth tuning.
// Two buffers let the next tile load while this one is computed. The kernel has the same constant, and both must agree.
constexpr uint64_t BUFFER_NUM = 1;
// Larger tiles take fewer instructions. Smaller ones start the overlap sooner.
constexpr uint64_t MAX_TILE_ROWS = 4;
// Each core that is started adds to the launch's time, so a small input should not use them all.
constexpr uint64_t MIN_CORE_ELEMENTS = 32768;

constexpr uint64_t BLOCK_BYTES = 32;
constexpr uint64_t KEY_FLOAT16 = 1;
constexpr uint64_t KEY_FLOAT32 = 2;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    OP_CHECK_IF(shape.IsScalar() || shape.GetShapeSize() == 0, OP_LOGE(context, "x1 must have rows to normalise."),
                return ge::GRAPH_FAILED);
    const int64_t lastAxis = shape.GetDim(shape.GetDimNum() - 1);
    OP_CHECK_IF(context->GetInputShape(1)->GetStorageShape() != shape ||
                    context->GetInputShape(2)->GetStorageShape().GetShapeSize() != lastAxis,
                OP_LOGE(context, "x2 must have the shape of x1, and gamma the length of its rows."),
                return ge::GRAPH_FAILED);

    const ge::DataType type = context->GetInputDesc(0)->GetDataType();
    const uint64_t columns = lastAxis;
    const uint64_t rows = shape.GetShapeSize() / lastAxis;
    const uint64_t rowBytes = columns * ge::GetSizeByDataType(type);
    OP_CHECK_IF(rowBytes % BLOCK_BYTES != 0,
                OP_LOGE(context, "A row takes %lu B, which is no multiple of 32.", rowBytes), return ge::GRAPH_FAILED);

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t coreNum = platform.GetCoreNumAiv();

    // UB holds gamma once, in float32. For each row of a tile, it holds x1, x2 and y in every buffer, two rows of
    // float32 to work in, and one block for the sum of squares.
    const uint64_t floatRowBytes = columns * sizeof(float);
    const uint64_t bytesPerRow = 3 * BUFFER_NUM * rowBytes + 2 * floatRowBytes + BLOCK_BYTES;
    OP_CHECK_IF(floatRowBytes + bytesPerRow > ubBytes,
                OP_LOGE(context, "One row of %lu needs %lu B of UB, and there are %lu.", columns,
                        floatRowBytes + bytesPerRow, ubBytes),
                return ge::GRAPH_FAILED);
    const uint64_t coreRows = std::max(Ops::Base::CeilDiv(rows, coreNum), MIN_CORE_ELEMENTS / columns);
    const uint64_t tileRows = std::min({(ubBytes - floatRowBytes) / bytesPerRow, MAX_TILE_ROWS, coreRows, rows});

    ScaledAddRmsNormTilingData tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_coreRows(coreRows);
    tiling.set_tileRows(tileRows);
    tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
    tiling.set_epsilon(*context->GetAttrs()->GetFloat(1));
    tiling.set_inverseColumns(1.0f / columns);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());

    context->SetTilingKey(type == ge::DT_FLOAT16 ? KEY_FLOAT16 : KEY_FLOAT32);
    context->SetBlockDim(Ops::Base::CeilDiv(rows, coreRows));
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ScaledAddRmsNorm).Tiling(TilingFunc);

}  // namespace optiling
