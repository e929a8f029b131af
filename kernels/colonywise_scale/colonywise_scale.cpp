// y = x times one coefficient for each position on the colony axis.
//
// x is [outer, colonies, sliceSize], so in memory the coefficient changes after every slice. Tiles ignore those
// boundaries and move exact bytes: a copy padded to 8 floats would run over into the next slice.
// Only queues synchronise, because the 310B has no SetFlag.
#include "../common/pipeline.h"
#include "short_slices.h"
#include "tiling.h"

namespace dense {

// Loading and storing this core's share as consecutive tiles.
class FlatTiles {
  public:
    __aicore__ inline FlatTiles(GM_ADDR x, GM_ADDR coeff, GM_ADDR y, const ColonywiseScaleTilingData& tiling)
        : xGm_(Global<float>(x)),
          coeffGm_(Global<float>(coeff)),
          yGm_(Global<float>(y)),
          tiling_(tiling),
          share_(ShareOfFloats(tiling.total)) {}

    __aicore__ inline void Load(const LocalTensor<float>& in, uint32_t number) const {
        CopyIn(in, xGm_[Tile(number).first], Tile(number).count);
    }

    __aicore__ inline void Store(const LocalTensor<float>& out, uint32_t number) const {
        CopyOut(yGm_[Tile(number).first], out, Tile(number).count);
    }

  protected:
    __aicore__ inline Span Tile(uint32_t number) const { return share_.Tile(number, tiling_.tileSize); }
    __aicore__ inline uint32_t ColonyAt(uint32_t element) const {
        return element / tiling_.sliceSize % tiling_.colonies;
    }
    __aicore__ inline Loop TileLoop() const { return LoopOver(share_.Tiles(tiling_.tileSize), tiling_); }

    GlobalTensor<float> xGm_, coeffGm_, yGm_;
    const ColonywiseScaleTilingData& tiling_;
    const Span share_;
};

// The scalar variant: a read of GM for every element, then one Mul.
class ByElement : public FlatTiles {
  public:
    using FlatTiles::FlatTiles;

    __aicore__ inline void Process(TPipe& pipe) {
        TBuf<TPosition::VECCALC> factorsBuf;
        pipe.InitBuffer(factorsBuf, tiling_.tileSize * sizeof(float));
        factors_ = factorsBuf.Get<float>();
        RunWithQueues<float>(pipe, *this, TileLoop());
    }

    __aicore__ inline void Compute(const LocalTensor<float>& out, const LocalTensor<float>& in, uint32_t number) const {
        const Span tile = Tile(number);
        for (uint32_t i = 0; i < tile.count; ++i) {
            factors_.SetValue(i, coeffGm_.GetValue(ColonyAt(tile.first + i)));
        }
        Mul(out, in, factors_, tile.count);
    }

  private:
    LocalTensor<float> factors_;
};

// The vector variant on long slices: one scalar read for each slice, then Muls.
class BySlice : public FlatTiles {
  public:
    using FlatTiles::FlatTiles;

    __aicore__ inline void Process(TPipe& pipe) {
        if (tiling_.heldColonies == 0) {
            return RunWithQueues<float>(pipe, *this, TileLoop());
        }
        pipe.InitBuffer(coeffQueue_, 1, tiling_.colonies * sizeof(float));
        coeff_ = coeffQueue_.AllocTensor<float>();
        CopyIn(coeff_, coeffGm_, tiling_.colonies);
        coeffQueue_.EnQue(coeff_);
        coeff_ = coeffQueue_.DeQue<float>();
        RunWithQueues<float>(pipe, *this, TileLoop());
        coeffQueue_.FreeTensor(coeff_);
    }

    __aicore__ inline void Compute(const LocalTensor<float>& out, const LocalTensor<float>& in, uint32_t number) {
        const Span tile = Tile(number);
        for (uint32_t at = tile.first; at < tile.End(); at = min(sliceEnd_, tile.End())) {
            if (at >= sliceEnd_) {
                factor_ = tiling_.heldColonies ? coeff_.GetValue(ColonyAt(at)) : coeffGm_.GetValue(ColonyAt(at));
                sliceEnd_ = (at / tiling_.sliceSize + 1) * tiling_.sliceSize;
            }
            Scale(out, in, at - tile.first, min(sliceEnd_, tile.End()) - tile.first);
        }
    }

  private:
    // An operand must start on a block, so a slice that starts inside one takes its first lanes by a bit mask.
    __aicore__ inline void Scale(const LocalTensor<float>& out, const LocalTensor<float>& in, uint32_t from,
                                 uint32_t to) const {
        const uint32_t aligned = AlignUp(from, BLOCK_FLOATS);
        if (from != aligned) {
            const uint32_t block = aligned - BLOCK_FLOATS;
            uint64_t mask[2] = {(1u << (min(to, aligned) - block)) - (1u << (from - block)), 0};
            Muls(out[block], in[block], factor_, mask, 1, UnaryRepeatParams());
        }
        if (aligned < to) {
            Muls(out[aligned], in[aligned], factor_, to - aligned);
        }
    }

    TQue<TPosition::VECIN, 1> coeffQueue_;
    LocalTensor<float> coeff_;
    float factor_ = 0.0f;
    uint32_t sliceEnd_ = 0;
};

}  // namespace dense

extern "C" __global__ __aicore__ void colonywise_scale(GM_ADDR x, GM_ADDR coeff, GM_ADDR y, GM_ADDR workspace,
                                                       GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ColonywiseScaleTilingData);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    if (tilingData.method == dense::BY_ELEMENT) {
        dense::ByElement(x, coeff, y, tilingData).Process(pipe);
    } else if (tilingData.method == dense::BY_SLICE) {
        dense::BySlice(x, coeff, y, tilingData).Process(pipe);
    } else {
        dense::ByPattern(x, coeff, y, tilingData).Process(pipe);
    }
}
