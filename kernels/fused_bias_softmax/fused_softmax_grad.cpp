// The gradient of softmax's input, which is also that of each bias before any broadcast is summed:
//
//     dx = y * (dy - row sum of y * dy)
#include "../common/pipeline.h"
#include "../common/rows.h"

struct FusedSoftmaxGradTilingData {
    uint32_t rows;
    uint32_t columns;
    uint32_t tileRows;
};

namespace dense {

template <typename T>
class FusedSoftmaxGrad {
  public:
    __aicore__ inline FusedSoftmaxGrad(GM_ADDR y, GM_ADDR dy, GM_ADDR dx, const FusedSoftmaxGradTilingData& tiling)
        : yGm_(Global<T>(y)),
          dyGm_(Global<T>(dy)),
          dxGm_(Global<T>(dx)),
          tiling_(tiling),
          share_(ShareOf(tiling.rows)),
          pitch_(PitchOf<T>(tiling.columns)),
          tileSize_(tiling.tileRows * pitch_) {}

    __aicore__ inline void Process(TPipe& pipe) {
        if constexpr (sizeof(T) != sizeof(float)) {
            TBuf<TPosition::VECCALC> stagingBuf;
            pipe.InitBuffer(stagingBuf, 3 * tileSize_ * sizeof(float));
            staging_ = stagingBuf.Get<float>();
        }
        reducer_.Init(pipe, tiling_.tileRows, tiling_.columns);
        const uint32_t tileBytes = tileSize_ * sizeof(T);
        RunWithQueues<T>(pipe, *this, {share_.Tiles(tiling_.tileRows), 2 * tileBytes, tileBytes, 2, 1});
    }

    __aicore__ inline void Load(const LocalTensor<T>& in, uint32_t number) const {
        const Span tile = share_.Tile(number, tiling_.tileRows);
        CopyIn(in, yGm_[tile.first * tiling_.columns], tiling_.columns, tile.count);
        CopyIn(in[tileSize_], dyGm_[tile.first * tiling_.columns], tiling_.columns, tile.count);
    }

    __aicore__ inline void Compute(const LocalTensor<T>& out, const LocalTensor<T>& in, uint32_t number) const {
        const Shape shape{share_.Tile(number, tiling_.tileRows).count, tiling_.columns, pitch_};
        if constexpr (sizeof(T) == sizeof(float)) {
            Gradient(out, in, in[tileSize_], shape);
        } else {
            const uint32_t count = shape.rows * pitch_;
            const Floats y = staging_, dy = staging_[tileSize_], dx = staging_[2 * tileSize_];
            Cast(y, in, RoundMode::CAST_NONE, count);
            Cast(dy, in[tileSize_], RoundMode::CAST_NONE, count);
            Gradient(dx, y, dy, shape);
            Cast(out, dx, RoundMode::CAST_RINT, count);
        }
    }

    __aicore__ inline void Store(const LocalTensor<T>& out, uint32_t number) const {
        const Span tile = share_.Tile(number, tiling_.tileRows);
        CopyOut(dxGm_[tile.first * tiling_.columns], out, tiling_.columns, tile.count);
    }

  private:
    __aicore__ inline void Gradient(const Floats& dx, const Floats& y, const Floats& dy, const Shape& shape) const {
        Mul(dx, y, dy, shape.rows * pitch_);
        ApplyToRows<Apply::SUB_BLOCK>(dx, dy, reducer_.Reduce<Fold::SUM>(dx, shape), shape);
        Mul(dx, dx, y, shape.rows * pitch_);
    }

    GlobalTensor<T> yGm_, dyGm_, dxGm_;
    Floats staging_;
    RowReducer reducer_;
    const FusedSoftmaxGradTilingData& tiling_;
    const Span share_;
    const uint32_t pitch_;
    const uint32_t tileSize_;
};

}  // namespace dense

extern "C" __global__ __aicore__ void fused_softmax_grad(GM_ADDR y, GM_ADDR dy, GM_ADDR dx, GM_ADDR workspace,
                                                         GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(FusedSoftmaxGradTilingData);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    if (TILING_KEY_IS(0)) {
        dense::FusedSoftmaxGrad<float>(y, dy, dx, tilingData).Process(pipe);
    } else if (TILING_KEY_IS(1)) {
        dense::FusedSoftmaxGrad<half>(y, dy, dx, tilingData).Process(pipe);
    } else if (TILING_KEY_IS(2)) {
        dense::FusedSoftmaxGrad<bfloat16_t>(y, dy, dx, tilingData).Process(pipe);
    }
}
