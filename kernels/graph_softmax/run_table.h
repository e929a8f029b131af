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

    // Returns whether these rows should go run by run. The sample spares other data the walk over all of them.
    __aicore__ inline bool Build(const LocalTensor<int32_t>& index, uint32_t rows) {
        const uint32_t sampled = min(rows, SAMPLE_ROWS);
        if (!LongEnough(CountRuns(index, sampled), sampled)) {
            return false;
        }
        count = 0;
        increasing = true;
        uint32_t first = 0;
        int32_t current = index.GetValue(0);
        for (uint32_t row = 1; row < rows; ++row) {
            const int32_t next = index.GetValue(row);
            if (next != current) {
                Append(first, row, current);
                increasing = increasing && next > current;
                first = row;
                current = next;
            }
        }
        Append(first, rows, current);
        return LongEnough(count, rows);
    }

    // Folds run r of `values` into row r of `folded`. `partial` is one spare row.
    template <typename Fold>
    __aicore__ inline void Reduce(const LocalTensor<float>& folded, const LocalTensor<float>& values,
                                  const LocalTensor<float>& partial, const LocalTensor<uint8_t>& scratch) const {
        Duplicate(folded, Fold::IDENTITY, count * COLUMNS);
        for (uint32_t r = 0; r < count; ++r) {
            const Span run = At(r);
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
        for (uint32_t r = 0; r < count; ++r) {
            const Span run = At(r);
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

    __aicore__ inline void Append(uint32_t first, uint32_t end, int32_t node) {
        start.SetValue(count, static_cast<int32_t>(first));
        length.SetValue(count, static_cast<int32_t>(end - first));
        group.SetValue(count, node);
        ++count;
    }

    __aicore__ inline Span At(uint32_t r) const {
        return {static_cast<uint32_t>(start.GetValue(r)), static_cast<uint32_t>(length.GetValue(r))};
    }

    TBuf<TPosition::VECCALC> runStartBuf_, runLengthBuf_, runGroupBuf_;
};

}  // namespace graph
