// Softmax of rows that do not fit in UB: one pass for the maximum, one for the sum, and one to write. L2 usually
// serves the later two.
#pragma once

#include "one_row.h"

namespace dense {

class LongRowSoftmax {
  public:
    __aicore__ inline LongRowSoftmax(GM_ADDR x, GM_ADDR y, uint32_t columns, uint32_t tileColumns)
        : xGm_(Global<float>(x)), yGm_(Global<float>(y)), columns_(columns), tileColumns_(tileColumns) {}

    __aicore__ inline void Process(TPipe& pipe, uint32_t rows) {
        pipe.InitBuffer(inQueue_, 2, tileColumns_ * sizeof(float));
        pipe.InitBuffer(outQueue_, 2, tileColumns_ * sizeof(float));
        scratch_ = ReduceScratch(pipe, tileColumns_);
        const Span share = ShareOf(rows);
        for (uint32_t number = share.first; number < share.End(); ++number) {
            const Span row{number * columns_, columns_};
            const float most = RowMax(row);
            Write(row, most, 1.0f / RowSum(row, most));
        }
    }

  private:
    // Returns a tile, having started the load of the next, which would otherwise wait behind a GetValue.
    __aicore__ inline Floats Fetch(Span row, uint32_t number) {
        const uint32_t end = min(number + 2, row.Tiles(tileColumns_));
        for (uint32_t next = number == 0 ? 0 : number + 1; next < end; ++next) {
            const Span tile = row.Tile(next, tileColumns_);
            Floats in = inQueue_.AllocTensor<float>();
            CopyIn(in, xGm_[tile.first], tile.count);
            inQueue_.EnQue(in);
        }
        return inQueue_.DeQue<float>();
    }

    __aicore__ inline float RowMax(Span row) {
        float most = 0.0f;
        for (uint32_t number = 0; number < row.Tiles(tileColumns_); ++number) {
            Floats in = Fetch(row, number);
            const float value = MaxOf(in, scratch_, row.Tile(number, tileColumns_).count);
            most = number == 0 || value > most ? value : most;
            inQueue_.FreeTensor(in);
        }
        return most;
    }

    __aicore__ inline float RowSum(Span row, float most) {
        CarefulSum sum;
        for (uint32_t number = 0; number < row.Tiles(tileColumns_); ++number) {
            const uint32_t count = row.Tile(number, tileColumns_).count;
            Floats in = Fetch(row, number);
            ShiftedExp(in, in, most, count);
            sum.Add(SumOf(in, scratch_, count));
            inQueue_.FreeTensor(in);
        }
        return sum.value;
    }

    __aicore__ inline void Write(Span row, float most, float scale) {
        for (uint32_t number = 0; number < row.Tiles(tileColumns_); ++number) {
            const Span tile = row.Tile(number, tileColumns_);
            Floats in = Fetch(row, number);
            Floats out = outQueue_.AllocTensor<float>();
            ShiftedExp(out, in, most, tile.count);
            Muls(out, out, scale, tile.count);
            outQueue_.EnQue(out);
            inQueue_.FreeTensor(in);

            out = outQueue_.DeQue<float>();
            CopyOut(yGm_[tile.first], out, tile.count);
            outQueue_.FreeTensor(out);
        }
    }

    GlobalTensor<float> xGm_, yGm_;
    TQue<TPosition::VECIN, 2> inQueue_;
    TQue<TPosition::VECOUT, 1> outQueue_;
    Floats scratch_;
    const uint32_t columns_;
    const uint32_t tileColumns_;
};

}  // namespace dense
