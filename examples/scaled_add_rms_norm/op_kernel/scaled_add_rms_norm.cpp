// y = rms_norm(x1 + alpha * x2) * gamma. Each core takes a run of rows, a tile at a time, and computes in float32.
// The build declares ScaledAddRmsNormTilingData, from op_host/scaled_add_rms_norm_tiling.h.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 1;  // The tiling function budgets UB for this many.
constexpr uint32_t BLOCK_FLOATS = 8;

template <typename T>
class KernelScaledAddRmsNorm {
  public:
    __aicore__ inline KernelScaledAddRmsNorm(TPipe& pipe, GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR y,
                                             const ScaledAddRmsNormTilingData& tiling)
        : tiling_(tiling) {
        const uint32_t firstRow = GetBlockIdx() * tiling.coreRows;
        rows_ = tiling.rows - firstRow < tiling.coreRows ? tiling.rows - firstRow : tiling.coreRows;
        const uint64_t start = static_cast<uint64_t>(firstRow) * tiling.columns;
        x1Gm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x1) + start);
        x2Gm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x2) + start);
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start);
        gammaGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(gamma));

        const uint32_t tileElements = tiling.tileRows * tiling.columns;
        pipe.InitBuffer(inQueue_, BUFFER_NUM, 2 * tileElements * sizeof(T));  // x1, then x2
        pipe.InitBuffer(outQueue_, BUFFER_NUM, tileElements * sizeof(T));
        pipe.InitBuffer(sumBuf_, tileElements * sizeof(float));
        pipe.InitBuffer(workBuf_, tileElements * sizeof(float));
        pipe.InitBuffer(gammaBuf_, tiling.columns * sizeof(float));
        pipe.InitBuffer(scaleBuf_, tiling.tileRows * BLOCK_FLOATS * sizeof(float));
    }

    __aicore__ inline void Process() {
        LoadGamma();
        CopyIn(0);
        for (uint32_t row = 0; row < rows_; row += tiling_.tileRows) {
            // Computing waits for scalars, so with a spare buffer the next load is started first.
            if constexpr (BUFFER_NUM > 1) {
                CopyIn(row + tiling_.tileRows);
            }
            Compute(TileRows(row));
            if constexpr (BUFFER_NUM == 1) {
                CopyIn(row + tiling_.tileRows);
            }
            CopyOut(row);
        }
    }

  private:
    __aicore__ inline uint32_t TileRows(uint32_t row) const {
        return rows_ - row < tiling_.tileRows ? rows_ - row : tiling_.tileRows;
    }

    __aicore__ inline void Widen(const LocalTensor<float>& to, const LocalTensor<T>& from, uint32_t count) const {
        if constexpr (sizeof(T) == sizeof(float)) {
            Adds(to, from, 0.0f, count);
        } else {
            Cast(to, from, RoundMode::CAST_NONE, count);
        }
    }

    __aicore__ inline void LoadGamma() {
        LocalTensor<T> in = inQueue_.template AllocTensor<T>();
        DataCopy(in, gammaGm_, tiling_.columns);
        inQueue_.EnQue(in);
        in = inQueue_.template DeQue<T>();
        Widen(gammaBuf_.Get<float>(), in, tiling_.columns);
        inQueue_.FreeTensor(in);
    }

    __aicore__ inline void CopyIn(uint32_t row) {
        if (row >= rows_) {
            return;
        }
        const uint32_t count = TileRows(row) * tiling_.columns;
        const uint64_t start = static_cast<uint64_t>(row) * tiling_.columns;
        LocalTensor<T> in = inQueue_.template AllocTensor<T>();
        DataCopy(in, x1Gm_[start], count);
        DataCopy(in[count], x2Gm_[start], count);
        inQueue_.EnQue(in);
    }

    __aicore__ inline void Compute(uint32_t rows) {
        const uint32_t columns = tiling_.columns;
        const uint32_t count = rows * columns;
        LocalTensor<float> sum = sumBuf_.Get<float>();
        LocalTensor<float> work = workBuf_.Get<float>();
        LocalTensor<float> scale = scaleBuf_.Get<float>();

        LocalTensor<T> in = inQueue_.template DeQue<T>();
        Widen(sum, in, count);
        Widen(work, in[count], count);
        inQueue_.FreeTensor(in);
        PipeBarrier<PIPE_V>();
        Axpy(sum, work, tiling_.alpha, count);
        PipeBarrier<PIPE_V>();

        // Each row's sum of squares goes to the start of a block of its own, since results must be aligned.
        Mul(work, sum, sum, count);
        Duplicate(scale, 0.0f, rows * BLOCK_FLOATS);
        PipeBarrier<PIPE_V>();
        for (uint32_t row = 0; row < rows; ++row) {
            ReduceSum(scale[row * BLOCK_FLOATS], work[row * columns], work[row * columns], columns);
        }
        PipeBarrier<PIPE_V>();
        Muls(scale, scale, tiling_.inverseColumns, rows * BLOCK_FLOATS);
        PipeBarrier<PIPE_V>();
        Adds(scale, scale, tiling_.epsilon, rows * BLOCK_FLOATS);
        PipeBarrier<PIPE_V>();
        Sqrt(scale, scale, rows * BLOCK_FLOATS);

        const event_t ready = static_cast<event_t>(GetTPipePtr()->FetchEventID(HardEvent::V_S));
        SetFlag<HardEvent::V_S>(ready);
        WaitFlag<HardEvent::V_S>(ready);
        for (uint32_t row = 0; row < rows; ++row) {
            Muls(sum[row * columns], sum[row * columns], 1.0f / scale.GetValue(row * BLOCK_FLOATS), columns);
        }
        PipeBarrier<PIPE_V>();
        for (uint32_t row = 0; row < rows; ++row) {
            Mul(sum[row * columns], sum[row * columns], gammaBuf_.Get<float>(), columns);
        }
        PipeBarrier<PIPE_V>();

        LocalTensor<T> out = outQueue_.template AllocTensor<T>();
        if constexpr (sizeof(T) == sizeof(float)) {
            Adds(out, sum, 0.0f, count);
        } else {
            Cast(out, sum, RoundMode::CAST_RINT, count);
        }
        PipeBarrier<PIPE_V>();
        outQueue_.EnQue(out);
    }

    __aicore__ inline void CopyOut(uint32_t row) {
        LocalTensor<T> out = outQueue_.template DeQue<T>();
        DataCopy(yGm_[static_cast<uint64_t>(row) * tiling_.columns], out, TileRows(row) * tiling_.columns);
        outQueue_.FreeTensor(out);
    }

    const ScaledAddRmsNormTilingData& tiling_;
    uint32_t rows_;  // of this core
    GlobalTensor<T> x1Gm_, x2Gm_, gammaGm_, yGm_;
    TQue<TPosition::VECIN, BUFFER_NUM> inQueue_;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue_;
    TBuf<TPosition::VECCALC> sumBuf_, workBuf_, gammaBuf_, scaleBuf_;
};

extern "C" __global__ __aicore__ void scaled_add_rms_norm(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR y,
                                                          GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    if (TILING_KEY_IS(1)) {
        KernelScaledAddRmsNorm<half>(pipe, x1, x2, gamma, y, tilingData).Process();
    } else if (TILING_KEY_IS(2)) {
        KernelScaledAddRmsNorm<float>(pipe, x1, x2, gamma, y, tilingData).Process();
    }
}
