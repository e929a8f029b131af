// Int32 tiles on their way from a cube core to its vector cores, through slots in GM. The vector cores scale them by
// column and by row, and store halves.
#pragma once

#include "../queued.h"
#include "walks.h"

namespace probe {

class Ring {
  public:
    static constexpr uint32_t FULL = 5, FREE = 3;

    __aicore__ inline Ring(GM_ADDR workspace, uint32_t slots, uint32_t tileElements)
        : memory_(Global<int32_t>(workspace)), slots_(slots), elements_(tileElements) {}

    __aicore__ inline GlobalTensor<int32_t> NextSlot() {
        return memory_[(turns_++ % slots_ * GetBlockNum() + OwnBlock()) * elements_];
    }

    // The rest are the cube core's.
    __aicore__ inline GlobalTensor<int32_t> Claim() {
        if (turns_ >= slots_) CrossCoreWaitFlag(FREE);
        return NextSlot();
    }
    __aicore__ inline void HandOver() { CrossCoreSetFlag<2, PIPE_FIX>(FULL); }
    __aicore__ inline void Take(const LocalTensor<int32_t>& sums, const Tile& tile) {
        Drain(Claim(), sums, tile, tile.n);
        HandOver();
    }
    __aicore__ inline void Close() {
        for (uint32_t i = 0; i < Least(turns_, slots_); ++i) CrossCoreWaitFlag(FREE);
    }

  private:
    GlobalTensor<int32_t> memory_;
    uint32_t slots_, elements_, turns_ = 0;
};

// The vector cores take turns at pieces of ROWS rows.
template <uint32_t ROWS, bool HAS_GELU>
class Scaler {
  public:
    __aicore__ inline Scaler(TPipe& pipe, const ProductTiling& t, GM_ADDR byColumn, GM_ADDR byRow, GM_ADDR y)
        : pitch_(t.n), byColumn_(Global<float>(byColumn)), byRow_(Global<float>(byRow)), y_(Global<half>(y)) {
        const uint32_t elements = ROWS * t.tileN;
        pipe.InitBuffer(columns_, 2, t.tileN * sizeof(float));
        pipe.InitBuffer(rows_, 2, 512);
        pipe.InitBuffer(in_, 2, elements * sizeof(int32_t));
        pipe.InitBuffer(out_, 2, elements * sizeof(half));
        scaled_ = Local<float>(pipe, elements), spread_ = Local<float>(pipe, elements);
        scratch_ = Local<uint8_t>(pipe, elements * sizeof(float));
    }

    __aicore__ inline void Scale(Ring& ring, const Tile& tile, uint32_t group = 0) {
        CopyIn(columns_, byColumn_[group * pitch_ + tile.column], tile.n);
        LocalTensor<float> columns = columns_.DeQue<float>();
        const GlobalTensor<int32_t> slot = ring.NextSlot();
        CrossCoreWaitFlag(Ring::FULL);
        for (uint32_t row = GetSubBlockIdx() * ROWS; row < tile.m; row += GetTaskRation() * ROWS) {
            const uint32_t height = Least(ROWS, tile.m - row), count = height * tile.n;
            CopyIn(in_, slot[row * tile.n], count);
            CopyIn(rows_, byRow_[tile.row + row], height);
            LocalTensor<float> rows = rows_.DeQue<float>();
            const uint32_t from[] = {height, 1}, to[] = {height, tile.n};
            BroadCast<float, 2, 1>(spread_, rows, to, from, scratch_);
            rows_.FreeTensor(rows);
            LocalTensor<int32_t> sums = in_.DeQue<int32_t>();
            AscendDequant(scaled_, sums, columns, scratch_, {height, tile.n, tile.n});
            in_.FreeTensor(sums);
            Mul(spread_, scaled_, spread_, count);
            if constexpr (HAS_GELU) FasterGelu(scaled_, spread_, scratch_, count);
            LocalTensor<half> result = out_.AllocTensor<half>();
            Cast(result, HAS_GELU ? scaled_ : spread_, RoundMode::CAST_NONE, count);
            out_.EnQue(result);
            result = out_.DeQue<half>();
            DataCopyPad(y_[(tile.row + row) * pitch_ + tile.column], result,
                        DataCopyExtParams{uint16_t(height), tile.n * 2, 0, (pitch_ - tile.n) * 2, 0});
            out_.FreeTensor(result);
        }
        columns_.FreeTensor(columns);
        CrossCoreSetFlag<2, PIPE_MTE2>(Ring::FREE);
    }

  private:
    uint32_t pitch_;
    GlobalTensor<float> byColumn_, byRow_;
    GlobalTensor<half> y_;
    InQueue columns_, rows_, in_;
    OutQueue out_;
    LocalTensor<float> scaled_, spread_;
    LocalTensor<uint8_t> scratch_;
};

}  // namespace probe
