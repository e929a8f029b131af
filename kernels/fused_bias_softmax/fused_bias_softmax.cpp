// x = softmax(x + bias1 + bias2) over the last axis of [B, H, Q, S], in one trip through UB.
//
// The arithmetic is in float32: A2 has none for bfloat16, and float16 would lose the sum. tiling.py sizes the tiles,
// and counts exactly the buffers that Allocate makes.
#include "../common/rows.h"

struct FusedBiasSoftmaxTilingData {
    uint32_t rows;         // B * H * Q
    uint32_t columns;      // S
    uint32_t tileRows;     // rows an iteration
    uint32_t depth;        // buffers in each queue
    uint32_t bias1Period;  // rows of x that share a row of bias1: Q, or 1 at full size; 0 without it
    uint32_t bias1Rows;    // the most rows of bias1 that a tile loads
    uint32_t hasBias2;
    uint32_t method;
    uint32_t scratchBytes;  // for the SoftMax call
};

namespace dense {

// ADD_ONLY leaves the softmax out, for the first two launches of the unfused baseline.
enum Method : uint32_t { HIGH_LEVEL, PLAIN, ADD_ONLY };

template <typename T>
class FusedBiasSoftmax {
  public:
    __aicore__ inline FusedBiasSoftmax(GM_ADDR x, GM_ADDR bias1, GM_ADDR bias2,
                                       const FusedBiasSoftmaxTilingData& tiling)
        : xGm_(Global<T>(x)),
          bias1Gm_(Global<T>(bias1)),
          bias2Gm_(Global<T>(bias2)),
          tiling_(tiling),
          share_(ShareOf(tiling.rows)),
          pitch_(PitchOf<T>(tiling.columns)) {}

    __aicore__ inline void Process(TPipe& pipe) {
        Allocate(pipe);
        const uint32_t tiles = share_.Tiles(tiling_.tileRows);
        const uint32_t ahead = tiling_.depth - 1;
        for (uint32_t step = 0; step < tiles + ahead; ++step) {
            if (step < tiles) {
                Load(share_.Tile(step, tiling_.tileRows));
            }
            if (step >= ahead) {
                const Span tile = share_.Tile(step - ahead, tiling_.tileRows);
                Compute(tile);
                Store(tile);
            }
        }
    }

  private:
    using InQueue = TQue<TPosition::VECIN, 2>;
    static constexpr bool IS_FLOAT = sizeof(T) == sizeof(float);

    __aicore__ inline uint32_t Bytes(uint32_t rows, uint32_t elementBytes) const {
        return AlignUp(rows * pitch_ * elementBytes, BANK_PERIOD_BYTES);
    }

    // Every Add takes its first source from before the gap and its second from after, so they never share a bank group.
    __aicore__ inline void Allocate(TPipe& pipe) {
        const uint32_t rows = tiling_.tileRows;
        TBuf<TPosition::VECCALC> logitsBuf, gapBuf, wideBiasBuf, headBiasBuf, scratchBuf;
        pipe.InitBuffer(xQueue_, tiling_.depth, Bytes(rows, sizeof(T)));
        pipe.InitBuffer(outQueue_, tiling_.depth, Bytes(rows, sizeof(T)));
        if constexpr (!IS_FLOAT) {
            pipe.InitBuffer(logitsBuf, Bytes(rows, sizeof(float)));
            logits_ = logitsBuf.Get<float>();
        }
        pipe.InitBuffer(gapBuf, BANK_SKEW_BYTES);
        if (tiling_.bias1Period != 0) {
            pipe.InitBuffer(bias1Queue_, tiling_.depth, Bytes(tiling_.bias1Rows, sizeof(T)));
        }
        if (tiling_.hasBias2) {
            pipe.InitBuffer(bias2Queue_, tiling_.depth, Bytes(rows, sizeof(T)));
        }
        if (!IS_FLOAT && (tiling_.bias1Period == 1 || tiling_.hasBias2)) {
            pipe.InitBuffer(wideBiasBuf, Bytes(rows, sizeof(float)));
            wideBias_ = wideBiasBuf.Get<float>();
        }
        if (tiling_.bias1Period > 1) {
            pipe.InitBuffer(headBiasBuf, Bytes(1, sizeof(float)));
            headBias_ = headBiasBuf.Get<float>();
        }
        if (tiling_.method == HIGH_LEVEL) {
            pipe.InitBuffer(scratchBuf, tiling_.scratchBytes);
            scratch_ = scratchBuf.Get<uint8_t>();
        } else if (tiling_.method == PLAIN) {
            reducer_.Init(pipe, rows, tiling_.columns);
        }
    }

    // The rows of bias1 that no earlier tile of this core has loaded.
    __aicore__ inline Span NewBiasRows(Span tile) const {
        const uint32_t period = tiling_.bias1Period;
        const uint32_t first = tile.first == share_.first ? tile.first / period : DivCeil(tile.first, period);
        return {first, DivCeil(tile.End(), period) - first};
    }

    __aicore__ inline void Enqueue(InQueue& queue, const GlobalTensor<T>& src, Span rows) {
        LocalTensor<T> in = queue.template AllocTensor<T>();
        CopyIn(in, src[rows.first * tiling_.columns], tiling_.columns, rows.count);
        queue.EnQue(in);
    }

    __aicore__ inline void Load(Span tile) {
        Enqueue(xQueue_, xGm_, tile);
        if (tiling_.bias1Period != 0 && NewBiasRows(tile).count != 0) {
            Enqueue(bias1Queue_, bias1Gm_, NewBiasRows(tile));
        }
        if (tiling_.hasBias2) {
            Enqueue(bias2Queue_, bias2Gm_, tile);
        }
    }

    // The values as floats: where they are, or else cast into `staging`.
    __aicore__ inline static Floats Widen(const Floats& staging, const LocalTensor<T>& values, uint32_t count) {
        if constexpr (IS_FLOAT) {
            return values;
        } else {
            Cast(staging, values, RoundMode::CAST_NONE, count);
            return staging;
        }
    }

    __aicore__ inline void AddFullBias(const Floats& dst, const Floats& src, InQueue& queue, uint32_t count) {
        LocalTensor<T> bias = queue.template DeQue<T>();
        Add(dst, src, Widen(wideBias_, bias, count), count);
        queue.FreeTensor(bias);
    }

    // headBias_ outlives the tile, for a head that goes on into the next.
    __aicore__ inline void AddHeadBias(const Floats& dst, const Floats& src, Span tile) {
        const Span loaded = NewBiasRows(tile);
        LocalTensor<T> bias;
        if (loaded.count != 0) {
            bias = bias1Queue_.template DeQue<T>();
        }
        for (uint32_t row = tile.first, head = row / tiling_.bias1Period; row < tile.End(); ++head) {
            if (head >= loaded.first) {
                if constexpr (IS_FLOAT) {
                    DataCopy(headBias_, bias[(head - loaded.first) * pitch_], pitch_);
                } else {
                    Cast(headBias_, bias[(head - loaded.first) * pitch_], RoundMode::CAST_NONE, pitch_);
                }
            }
            const uint32_t end = min((head + 1) * tiling_.bias1Period, tile.End());
            const uint32_t at = (row - tile.first) * pitch_;
            ApplyToRows<Apply::ADD_ROW>(dst[at], src[at], headBias_, {end - row, tiling_.columns, pitch_});
            row = end;
        }
        if (loaded.count != 0) {
            bias1Queue_.FreeTensor(bias);
        }
    }

    __aicore__ inline void Compute(Span tile) {
        const uint32_t count = tile.count * pitch_;
        LocalTensor<T> x = xQueue_.template DeQue<T>();
        LocalTensor<T> out = outQueue_.template AllocTensor<T>();
        if constexpr (IS_FLOAT) {
            logits_ = out;
        }

        Floats sum = Widen(logits_, x, count);
        if (tiling_.bias1Period == 1) {
            AddFullBias(logits_, sum, bias1Queue_, count);
            sum = logits_;
        } else if (tiling_.bias1Period > 1) {
            AddHeadBias(logits_, sum, tile);
            sum = logits_;
        }
        if (tiling_.hasBias2) {
            AddFullBias(logits_, sum, bias2Queue_, count);
            sum = logits_;
        }

        // Both methods are told the true row length, so padding cannot reach a maximum or a sum.
        if (tiling_.method == HIGH_LEVEL) {
            const SoftMaxTiling fromScratch{};  // one that does not match the shape is worked out again by the call
            SoftMax<float>(logits_, sum, scratch_, fromScratch, {tile.count, pitch_, tile.count, tiling_.columns});
        } else if (tiling_.method == PLAIN) {
            reducer_.Softmax(logits_, sum, {tile.count, tiling_.columns, pitch_});
        }
        xQueue_.FreeTensor(x);
        if constexpr (!IS_FLOAT) {
            Cast(out, logits_, RoundMode::CAST_RINT, count);
        }
        outQueue_.EnQue(out);
    }

    __aicore__ inline void Store(Span tile) {
        LocalTensor<T> out = outQueue_.template DeQue<T>();
        CopyOut(xGm_[tile.first * tiling_.columns], out, tiling_.columns, tile.count);
        outQueue_.FreeTensor(out);
    }

    GlobalTensor<T> xGm_, bias1Gm_, bias2Gm_;
    InQueue xQueue_, bias1Queue_, bias2Queue_;
    TQue<TPosition::VECOUT, 1> outQueue_;
    Floats logits_, wideBias_, headBias_;
    LocalTensor<uint8_t> scratch_;
    RowReducer reducer_;
    const FusedBiasSoftmaxTilingData& tiling_;
    const Span share_;
    const uint32_t pitch_;
};

}  // namespace dense

extern "C" __global__ __aicore__ void fused_bias_softmax(GM_ADDR x, GM_ADDR bias1, GM_ADDR bias2, GM_ADDR workspace,
                                                         GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(FusedBiasSoftmaxTilingData);
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    if (TILING_KEY_IS(0)) {
        dense::FusedBiasSoftmax<float>(x, bias1, bias2, tilingData).Process(pipe);
    } else if (TILING_KEY_IS(1)) {
        dense::FusedBiasSoftmax<half>(x, bias1, bias2, tilingData).Process(pipe);
    } else if (TILING_KEY_IS(2)) {
        dense::FusedBiasSoftmax<bfloat16_t>(x, bias1, bias2, tilingData).Process(pipe);
    }
}
