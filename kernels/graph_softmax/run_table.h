// Runs: stretches of equal adjacent indices. Folding a run in UB turns its many 32 B transfers into one.
#pragma once

#include "common.h"

namespace graph {

constexpr uint32_t RUN_THRESHOLD = 3;    // the mean run length from which runs pay for their bookkeeping
constexpr uint32_t SAMPLE_ROWS = 64;     // rows looked at before building the table
constexpr uint32_t REDUCE_ROWS = 255;    // rows in one tree reduction; the host sizes the scratch to match
constexpr uint32_t BROADCAST_ROWS = 64;  // rows in one Sub or Div
constexpr uint32_t SHORT_RUN_ROWS = 16;  // up to here, one accumulating call beats the several calls of a tree

static_assert(SAMPLE_ROWS > 0, "SAMPLE_ROWS must be positive");
static_assert(BROADCAST_ROWS > 0 && BROADCAST_ROWS <= MAX_REPEAT, "BROADCAST_ROWS is a repeat count: 1 to 255");

class RunTable {
  public:
    __aicore__ inline void Init(TPipe& pipe, uint32_t tileRows) {
        pipe.InitBuffer(runStartBuf_, tileRows * sizeof(int32_t));
        pipe.InitBuffer(runLengthBuf_, tileRows * sizeof(int32_t));
        pipe.InitBuffer(runGroupBuf_, tileRows * sizeof(int32_t));
        start = runStartBuf_.Get<int32_t>();
        length = runLengthBuf_.Get<int32_t>();
        group = runGroupBuf_.Get<int32_t>();
    }

    // Returns whether a tile should go run by run. The sample spares other data the cost of the table.
    // `work` holds the tile's rows as 4 B elements, rounded up to whole repeats.
    __aicore__ inline bool Build(const GlobalTensor<int32_t>& indexGm, const LocalTensor<int32_t>& index, Span tile,
                                 const LocalTensor<float>& work) {
        const uint32_t sampled = min(tile.rows, SAMPLE_ROWS);
        if (tile.rows == 1 || !LongEnough(CountRuns(index, sampled), sampled)) {
            return false;
        }
        const LocalTensor<uint32_t> startBits = MarkStarts(indexGm, index, tile, work);
        const LocalTensor<int32_t> ordinals = work.ReinterpretCast<int32_t>();
        CreateVecIndex(ordinals, 0, tile.rows);
        Compact(start, ordinals, startBits, tile.rows);
        count = Compact(group, index, startBits, tile.rows);

        // A run ends where the next starts. start[1] is not on a 32 B boundary, so that list has to be gathered.
        if (count > 1) {
            Muls(ordinals, ordinals, static_cast<int32_t>(sizeof(int32_t)), count - 1);
            Gather(length, start, ordinals.ReinterpretCast<uint32_t>(), sizeof(int32_t), count - 1);
        }
        length.SetValue(count - 1, static_cast<int32_t>(tile.rows));
        Sub(length, length, start, count);
        return LongEnough(count, tile.rows);
    }

    // Folds run r of `values` into row r of `folded`. `partial` is one spare row.
    template <typename Fold>
    __aicore__ inline void Reduce(const LocalTensor<float>& folded, const LocalTensor<float>& values,
                                  const LocalTensor<float>& partial, const LocalTensor<uint8_t>& scratch) const {
        Duplicate(folded, Fold::IDENTITY, count * COLUMNS);
        Span run{0, 0};
        for (uint32_t r = 0; r < count; ++r) {
            run = After(run, r);
            const LocalTensor<float> row = folded[r * COLUMNS];
            if (run.rows <= SHORT_RUN_ROWS) {
                FoldRows<Fold>(row, values[run.first * COLUMNS], run.rows);
                continue;
            }
            for (uint32_t done = 0; done < run.rows; done += REDUCE_ROWS) {
                const Span part = TileOf(run, done, REDUCE_ROWS);
                const uint32_t shape[] = {part.rows, COLUMNS};
                Fold::Reduce(partial, values[part.first * COLUMNS], scratch, shape, true);
                Fold::Apply(row, partial, row, COLUMNS);
            }
        }
    }

    // Subtracts row r of `folded` from every row of run r, or divides them by it.
    template <bool DIVIDE>
    __aicore__ inline void Broadcast(const LocalTensor<float>& values, const LocalTensor<float>& folded) const {
        const BinaryRepeatParams sameRow{1, 1, 1, 1, 1, 0};  // a row a repeat; the second source stands still
        Span run{0, 0};
        for (uint32_t r = 0; r < count; ++r) {
            run = After(run, r);
            for (uint32_t done = 0; done < run.rows; done += BROADCAST_ROWS) {
                const Span part = TileOf(run, done, BROADCAST_ROWS);
                const LocalTensor<float> rows = values[part.first * COLUMNS];
                if constexpr (DIVIDE) {
                    Div(rows, rows, folded[r * COLUMNS], COLUMNS, part.rows, sameRow);
                } else {
                    Sub(rows, rows, folded[r * COLUMNS], COLUMNS, part.rows, sameRow);
                }
            }
        }
    }

    LocalTensor<int32_t> start, length, group;
    uint32_t count = 0;
    bool increasing = false;  // whether each run's group is above the one before

  private:
    // The ends of a window cut two runs short, so those count as one. Otherwise 64 rows in runs of exactly 3 would
    // look like 22 runs, and miss a threshold of 3.
    __aicore__ static inline bool LongEnough(uint32_t runs, uint32_t rows) {
        return max(runs - 1, 1u) * RUN_THRESHOLD <= rows;
    }

    __aicore__ static inline uint32_t CountRuns(const LocalTensor<int32_t>& index, uint32_t rows) {
        uint32_t runs = 0;
        int32_t current = -1;
        for (uint32_t row = 0; row < rows; ++row) {
            const int32_t next = index.GetValue(row);
            runs += next != current;
            current = next;
        }
        return runs;
    }

    // Sets a bit for each row whose index differs from the one before, and notes whether any index falls.
    __aicore__ inline LocalTensor<uint32_t> MarkStarts(const GlobalTensor<int32_t>& indexGm,
                                                       const LocalTensor<int32_t>& index, Span tile,
                                                       const LocalTensor<float>& gaps) {
        const uint32_t lanes = AlignUp(tile.rows, LANES);  // Compare works on whole repeats
        Order<HardEvent::V_MTE2>();
        LoadIndicesAfterPad(start, indexGm, {tile.first, tile.rows - 1});
        Duplicate(gaps, 0.0f, lanes);
        Order<HardEvent::MTE2_V>();
        Sub(start, index, start, tile.rows);
        Cast(gaps, start, RoundMode::CAST_RINT, tile.rows);  // exact, as node ids are below 2^24
        CompareScalar(length.ReinterpretCast<uint8_t>(), gaps, 0.0f, CMPMODE::NE, lanes);
        const LocalTensor<float> least = group.ReinterpretCast<float>();
        ReduceMin(least, gaps, start.ReinterpretCast<float>(), tile.rows);
        increasing = least.GetValue(0) >= 0.0f;
        return length.ReinterpretCast<uint32_t>();
    }

    // Run r, given run r - 1. These loops are bound by the scalar pipe, and this is one UB read, not two.
    __aicore__ inline Span After(Span previous, uint32_t r) const {
        return {previous.first + previous.rows, static_cast<uint32_t>(length.GetValue(r))};
    }

    TBuf<TPosition::VECCALC> runStartBuf_, runLengthBuf_, runGroupBuf_;
};

}  // namespace graph
