// Softmax of each row of a float32 matrix, from scalar loops to prefetched tiles and the 950's registers.
#include "../common/pipeline.h"
#include "../common/rows.h"
#include "long_rows.h"
#include "one_row.h"
#include "registers.h"

struct RowSoftmaxTilingData {
    uint32_t rows;
    uint32_t columns;
    uint32_t tileRows;
    uint32_t tileColumns;  // less than columns only where a row does not fit in UB
    uint32_t buffers;
    uint32_t variant;
    uint32_t sync;
};

namespace dense {

enum Variant : uint32_t { SCALAR, VECTOR, TILED, PREFETCH, REGISTERS };

class RowSoftmax {
  public:
    __aicore__ inline RowSoftmax(GM_ADDR x, GM_ADDR y, const RowSoftmaxTilingData& tiling)
        : xGm_(Global<float>(x)),
          yGm_(Global<float>(y)),
          tiling_(tiling),
          share_(ShareOf(tiling.rows)),
          pitch_(PitchOf<float>(tiling.columns)) {}

    __aicore__ inline void Process(TPipe& pipe) {
        if (tiling_.variant == VECTOR) {
            scratch_ = ReduceScratch(pipe, tiling_.columns);
        } else if (tiling_.variant == REGISTERS) {
            TBuf<TPosition::VECCALC> rowValuesBuf;
            pipe.InitBuffer(rowValuesBuf, 2 * tiling_.tileRows * sizeof(float));
            scratch_ = rowValuesBuf.Get<float>();
        } else if (tiling_.variant != SCALAR) {
            reducer_.Init(pipe, tiling_.tileRows, tiling_.columns);
        }
        const uint32_t tileBytes = tiling_.tileRows * pitch_ * sizeof(float);
        const uint32_t ahead = tiling_.variant >= PREFETCH && tiling_.buffers > 1 ? 1 : 0;
        Run<float>(tiling_.sync, pipe, *this,
                   {share_.Tiles(tiling_.tileRows), tileBytes, tileBytes, tiling_.buffers, ahead});
    }

    __aicore__ inline void Load(const Floats& in, uint32_t number) const {
        const Span tile = share_.Tile(number, tiling_.tileRows);
        CopyIn(in, xGm_[tile.first * tiling_.columns], tiling_.columns, tile.count);
    }

    __aicore__ inline void Compute(const Floats& out, const Floats& in, uint32_t number) const {
        if (tiling_.variant == SCALAR) {
            ScalarSoftmax(out, in, tiling_.columns);
        } else if (tiling_.variant == VECTOR) {
            VectorSoftmax(out, in, scratch_, tiling_.columns);
        } else if (tiling_.variant == REGISTERS) {
            SoftmaxInRegisters(out, in, scratch_,
                               {share_.Tile(number, tiling_.tileRows).count, tiling_.columns, pitch_});
        } else {
            reducer_.Softmax(out, in, {share_.Tile(number, tiling_.tileRows).count, tiling_.columns, pitch_});
        }
    }

    __aicore__ inline void Store(const Floats& out, uint32_t number) const {
        const Span tile = share_.Tile(number, tiling_.tileRows);
        CopyOut(yGm_[tile.first * tiling_.columns], out, tiling_.columns, tile.count);
    }

  private:
    GlobalTensor<float> xGm_, yGm_;
    Floats scratch_;
    RowReducer reducer_;
    const RowSoftmaxTilingData& tiling_;
    const Span share_;
    const uint32_t pitch_;
};

}  // namespace dense

extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(RowSoftmaxTilingData);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    if (tilingData.tileColumns < tilingData.columns) {
        dense::LongRowSoftmax(x, y, tilingData.columns, tilingData.tileColumns).Process(pipe, tilingData.rows);
    } else {
        dense::RowSoftmax(x, y, tilingData).Process(pipe);
    }
}
