// ReLU, sigmoid, tanh and add on float32: the plainest use of the load, compute, store loop.
#include "../common/pipeline.h"

struct ActivationTilingData {
    uint32_t total;     // elements
    uint32_t tileSize;  // elements, in whole lines
    uint32_t buffers;
    uint32_t function;
    uint32_t sync;
    uint32_t useDiv;
};

namespace dense {

enum Function : uint32_t { RELU, SIGMOID, TANH, ADD };

class Activation {
  public:
    __aicore__ inline Activation(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ActivationTilingData& tiling)
        : xGm_(Global<float>(x)), zGm_(Global<float>(z)), tiling_(tiling), share_(ShareOfFloats(tiling.total)) {
        if (tiling.function == ADD) {
            yGm_ = Global<float>(y);
        }
    }

    __aicore__ inline void Process(TPipe& pipe) {
        const uint32_t tileBytes = tiling_.tileSize * sizeof(float);
        // Add's two inputs share a buffer, and so a flag.
        const uint32_t inBytes = tiling_.function == ADD ? 2 * tileBytes + BANK_SKEW_BYTES : tileBytes;
        if (tiling_.useDiv) {
            TBuf<TPosition::VECCALC> onesBuf;
            pipe.InitBuffer(onesBuf, LANES * sizeof(float));
            ones_ = onesBuf.Get<float>();
            Duplicate(ones_, 1.0f, LANES);
        }
        const uint32_t ahead = tiling_.buffers > 1 ? 1 : 0;
        Run<float>(tiling_.sync, pipe, *this,
                   {share_.Tiles(tiling_.tileSize), inBytes, tileBytes, tiling_.buffers, ahead});
    }

    __aicore__ inline void Load(const LocalTensor<float>& in, uint32_t number) const {
        const Span tile = share_.Tile(number, tiling_.tileSize);
        CopyIn(in, xGm_[tile.first], tile.count);
        if (tiling_.function == ADD) {
            CopyIn(Second(in), yGm_[tile.first], tile.count);
        }
    }

    __aicore__ inline void Compute(const LocalTensor<float>& out, const LocalTensor<float>& in, uint32_t number) const {
        const int32_t count = share_.Tile(number, tiling_.tileSize).count;
        if (tiling_.function == RELU) {
            Maxs(out, in, 0.0f, count);
        } else if (tiling_.function == SIGMOID) {
            Logistic(out, in, 1.0f, count);
        } else if (tiling_.function == TANH) {  // 2 sigmoid(2x) - 1
            Logistic(out, in, 2.0f, count);
            Muls(out, out, 2.0f, count);
            Adds(out, out, -1.0f, count);
        } else {
            Add(out, in, Second(in), count);
        }
    }

    __aicore__ inline void Store(const LocalTensor<float>& out, uint32_t number) const {
        const Span tile = share_.Tile(number, tiling_.tileSize);
        CopyOut(zGm_[tile.first], out, tile.count);
    }

  private:
    __aicore__ inline LocalTensor<float> Second(const LocalTensor<float>& in) const {
        return in[tiling_.tileSize + BANK_SKEW_BYTES / sizeof(float)];
    }

    // 1 / (1 + exp(-slope * x))
    __aicore__ inline void Logistic(const LocalTensor<float>& out, const LocalTensor<float>& in, float slope,
                                    int32_t count) const {
        Muls(out, in, -slope, count);
        Exp(out, out, count);
        Adds(out, out, 1.0f, count);
        if (!tiling_.useDiv) {
            Reciprocal(out, out, count);  // twice as fast as Div, but only good to about 2e-3 (the Reciprocal page)
            return;
        }
        // Counter mode takes strides with any count, and a repeat stride of 0 reads the same ones every time.
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(count);
        Div<float, false>(out, ones_, out, MASK_PLACEHOLDER, 1, BinaryRepeatParams(1, 1, 1, 8, 0, 8));
        SetMaskNorm();
        ResetMask();
    }

    GlobalTensor<float> xGm_, yGm_, zGm_;
    LocalTensor<float> ones_;
    const ActivationTilingData& tiling_;
    const Span share_;
};

}  // namespace dense

// Only add reads y.
extern "C" __global__ __aicore__ void activation(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ActivationTilingData);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    dense::Activation(x, y, z, tilingData).Process(pipe);
}
