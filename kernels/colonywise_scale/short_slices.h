// The vector variant on short slices, where a call for each slice would leave most lanes idle.
//
// The factors repeat with a period of colonies * sliceSize. So x is read as a matrix whose rows are whole periods, and
// tiles go down its columns: a tile of factors is gathered once, and then every tile below is one Mul.
#pragma once

#include "tiling.h"

namespace dense {

class ByPattern {
  public:
    // The host makes tileSize whole periods, or else whole slices.
    __aicore__ inline ByPattern(GM_ADDR x, GM_ADDR coeff, GM_ADDR y, const ColonywiseScaleTilingData& tiling)
        : xGm_(Global<float>(x)),
          coeffGm_(Global<float>(coeff)),
          yGm_(Global<float>(y)),
          tiling_(tiling),
          width_(max(tiling.colonies * tiling.sliceSize, tiling.tileSize)),
          rows_(DivCeil(tiling.total, width_)),
          share_(ShareOf(rows_ * DivCeil(width_, tiling.tileSize))) {}

    __aicore__ inline void Process(TPipe& pipe) {
        const Loop loop = LoopOver(share_.count, tiling_);
        TBuf<TPosition::VECCALC> offsetsBuf, factorsBuf;
        pipe.InitBuffer(coeffQueue_, 1, AlignUp(tiling_.heldColonies * sizeof(float), BANK_PERIOD_BYTES));
        pipe.InitBuffer(offsetsBuf, AlignUp(tiling_.seedSize * sizeof(float), BANK_PERIOD_BYTES));
        pipe.InitBuffer(factorsBuf, loop.inBytes + BANK_SKEW_BYTES);
        offsets_ = offsetsBuf.Get<int32_t>();
        factors_ = factorsBuf.Get<float>();
        LoadCoefficients(share_.first / rows_);
        MakeOffsets();
        RunWithQueues<float>(pipe, *this, loop);
    }

    __aicore__ inline void Load(const LocalTensor<float>& in, uint32_t number) const {
        const Span tile = Tile(number);
        CopyIn(in, xGm_[tile.first], tile.count);
    }

    __aicore__ inline void Compute(const LocalTensor<float>& out, const LocalTensor<float>& in, uint32_t number) {
        const uint32_t tile = share_.first + number;
        if (number == 0 || tile % rows_ == 0) {
            if (number != 0) {
                LoadCoefficients(tile / rows_);
            }
            MakeFactors(Columns(tile / rows_).count);
        }
        Mul(out, in, factors_, Tile(number).count);
    }

    __aicore__ inline void Store(const LocalTensor<float>& out, uint32_t number) const {
        const Span tile = Tile(number);
        CopyOut(yGm_[tile.first], out, tile.count);
    }

  private:
    __aicore__ inline Span Columns(uint32_t band) const { return Span{0, width_}.Tile(band, tiling_.tileSize); }

    __aicore__ inline Span Tile(uint32_t number) const {
        const Span columns = Columns((share_.first + number) / rows_);
        const uint32_t first = (share_.first + number) % rows_ * width_ + columns.first;
        return {first, min(columns.count, tiling_.total - first)};  // the last row may be short
    }

    __aicore__ inline void LoadCoefficients(uint32_t band) {
        const Span held = Span{0, tiling_.colonies}.Tile(band, tiling_.heldColonies);
        LocalTensor<float> coeff = coeffQueue_.AllocTensor<float>();
        CopyIn(coeff, coeffGm_[held.first], held.count);
        coeffQueue_.EnQue(coeff);
    }

    // Gather is twelve times slower than a copy, so it stops once the pattern repeats on a block boundary.
    __aicore__ inline void MakeFactors(uint32_t count) {
        LocalTensor<float> coeff = coeffQueue_.DeQue<float>();
        Gather(factors_, coeff, offsets_.ReinterpretCast<uint32_t>(), 0, min(count, tiling_.seedSize));
        coeffQueue_.FreeTensor(coeff);
        for (uint32_t made = tiling_.seedSize; made < count; made *= 2) {
            DataCopy(factors_[made], factors_, PitchOf<float>(min(made, count - made)));
        }
    }

    // offsets[i] = 4 * (i / sliceSize - colonies * (i / period)), in bytes as Gather wants them.
    __aicore__ inline void MakeOffsets() const {
        const int32_t count = tiling_.seedSize;
        const int32_t sliceSize = tiling_.sliceSize;
        const int32_t colonies = tiling_.colonies;
        const LocalTensor<int32_t> periods = factors_.ReinterpretCast<int32_t>();
        Quotients(offsets_, sliceSize, count);
        Quotients(periods, colonies * sliceSize, count);
        Muls(periods, periods, colonies, count);
        Sub(offsets_, offsets_, periods, count);
        Muls(offsets_, offsets_, static_cast<int32_t>(sizeof(float)), count);
    }

    // dst[i] = i / divisor. There is no integer Div; the half keeps a float product clear of whole numbers.
    __aicore__ inline static void Quotients(const LocalTensor<int32_t>& dst, int32_t divisor, int32_t count) {
        const LocalTensor<float> real = dst.ReinterpretCast<float>();
        CreateVecIndex(real, 0.5f, count);
        Muls(real, real, 1.0f / static_cast<float>(divisor), count);
        Cast(dst, real, RoundMode::CAST_FLOOR, count);
    }

    GlobalTensor<float> xGm_, coeffGm_, yGm_;
    TQue<TPosition::VECIN, 1> coeffQueue_;
    LocalTensor<int32_t> offsets_;
    LocalTensor<float> factors_;
    const ColonywiseScaleTilingData& tiling_;
    const uint32_t width_;
    const uint32_t rows_;
    const Span share_;
};

}  // namespace dense
