// Folding and broadcasting within runs of equal adjacent indices, with no scalar work for a short run.
//
// A run's first row is its head. A row is one block, so "the row d further on" is a legal vector operand, and a few
// doubling steps over the whole share serve the first 2^steps rows of every run at once: a segmented scan. What is
// left of the longer runs is then taken one run at a time.
#pragma once

#include "common.h"

namespace graph {

constexpr uint32_t SCAN_STEPS = 4;      // the most doubling steps
constexpr uint32_t SCAN_RUN_ROWS = 24;  // scan if more than one run in this many rows may need folding

static_assert(SCAN_STEPS >= 1 && SCAN_STEPS <= 5, "SCAN_STEPS must be 1 to 5");

constexpr uint32_t REPEAT_ROWS = LANES / COLUMNS;
// How far past the share the masks read. It also sets `stats` and `spare` 256 B out of step, in different bank groups.
constexpr uint32_t OVERHANG_ROWS = 8;

// How a share's indices step from each to the next, into and out of the share too.
enum class Trend : int32_t { FALLS_SOMEWHERE, NEVER_FALLS, ALWAYS_RISES };

class Segments {
  public:
    // `capacity` is a whole number of repeats, and more than `rows`.
    __aicore__ inline void Init(TPipe& pipe, uint32_t capacity, uint32_t rows) {
        pipe.InitBuffer(statsBuf_, (capacity + OVERHANG_ROWS) * ROW_BYTES);
        pipe.InitBuffer(spareBuf_, (capacity + OVERHANG_ROWS) * ROW_BYTES);
        pipe.InitBuffer(headsBuf_, capacity * sizeof(int32_t));
        pipe.InitBuffer(groupsBuf_, capacity * sizeof(int32_t));
        pipe.InitBuffer(longRunsBuf_, capacity * sizeof(int32_t));
        pipe.InitBuffer(masksBuf_, SCAN_STEPS * capacity);
        stats = statsBuf_.Get<float>();
        spare = spareBuf_.Get<float>();
        heads_ = headsBuf_.Get<int32_t>();
        groups_ = groupsBuf_.Get<int32_t>();
        longRuns_ = longRunsBuf_.Get<int32_t>();
        rows_ = rows;
        lanes_ = AlignUp(rows + 1, LANES);
    }

    // Works out gaps[i] = index[i] - index[i - 1], for the share's rows and the one after.
    __aicore__ inline Trend Survey(const GlobalTensor<int32_t>& index, uint32_t first, uint32_t edges) {
        const uint32_t size = min(rows_ + 1, edges - first);
        LoadIndices(List<int32_t>(INDEX), index, {first, size});
        if (first > 0) {
            LoadIndices(List<int32_t>(WORK), index, {first - 1, size});
        } else {
            LoadIndicesAfterPad(List<int32_t>(WORK), index, {0, size});  // one more than is needed, so never none
        }
        Duplicate(Gaps(), 1.0f, lanes_);
        Order<HardEvent::MTE2_V>();
        // A2 can neither order nor reduce int32. Node ids are below 2^24, so their differences are exact as floats.
        Sub(List<int32_t>(WORK), List<int32_t>(INDEX), List<int32_t>(WORK), size);
        Cast(Gaps(), List<int32_t>(WORK), RoundMode::CAST_RINT, size);
        ReduceMin(List<float>(LENGTHS), Gaps(), List<float>(WORK), size);
        const float least = List<float>(LENGTHS).GetValue(0);
        return least > 0.0f ? Trend::ALWAYS_RISES : least < 0.0f ? Trend::FALLS_SOMEWHERE : Trend::NEVER_FALLS;
    }

    // Finds the runs. Nothing may touch `stats` or `spare` between Survey and this.
    __aicore__ inline void FindRuns() {
        Gaps().SetValue(0, 1.0f);  // the share's ends cut runs, and the row after it is a closing head
        Gaps().SetValue(rows_, 1.0f);
        CompareScalar(List<uint8_t>(BITS), Gaps(), 0.0f, CMPMODE::NE, lanes_);
        CreateVecIndex(List<int32_t>(ORDINALS), 0, lanes_);
        Compact(heads_, List<int32_t>(ORDINALS), List<uint32_t>(BITS), rows_ + 1);
        count = Compact(groups_, List<int32_t>(INDEX), List<uint32_t>(BITS), rows_);
    }

    // Chooses between the scan and going run by run. It follows FindRuns, and comes before any Reduce or Spread.
    __aicore__ inline void Prepare() {
        if (min(count, rows_ - count) * SCAN_RUN_ROWS > rows_) {
            // Enough steps to cover a run of twice the mean length.
            while (steps_ < SCAN_STEPS && (count << steps_) < 2 * rows_ && (1u << steps_) < rows_) {
                ++steps_;
            }
        }
        longCount_ = count < rows_ ? FindLongRuns() : 0;
        if (steps_ > 0) {
            BuildMasks();
        }
    }

    // Leaves each run's fold of `values` in its head row of `stats`.
    template <typename Fold>
    __aicore__ inline void Reduce(const LocalTensor<float>& values) {
        Adds(stats, values, 0.0f, rows_ * COLUMNS);
        for (uint32_t step = 0; step < steps_; ++step) {
            const uint32_t ahead = COLUMNS << step;
            const uint32_t size = rows_ * COLUMNS - ahead;
            Select(spare, Mask(step), stats[ahead], Fold::IDENTITY, SELMODE::VSEL_TENSOR_SCALAR_MODE, size);
            Fold::Apply(stats, stats, spare, size);
        }
        for (uint32_t i = 0; i < longCount_; ++i) {
            const uint32_t run = longRuns_.GetValue(i);
            Accumulate<Fold>(HeadRow(run), values, Unscanned(run));
        }
    }

    // Copies each head row of `stats` over the rest of its run.
    __aicore__ inline void Spread() {
        for (uint32_t step = 0; step < steps_; ++step) {
            const uint32_t back = COLUMNS << step;
            Adds(spare, stats, 0.0f, back);
            Select(spare[back], Mask(step), stats, stats[back], SELMODE::VSEL_TENSOR_TENSOR_MODE,
                   rows_ * COLUMNS - back);
            Swap(stats, spare);
        }
        for (uint32_t i = 0; i < longCount_; ++i) {
            const uint32_t run = longRuns_.GetValue(i);
            Repeat(HeadRow(run), Unscanned(run));
        }
    }

    __aicore__ inline LocalTensor<float> HeadRow(uint32_t run) const { return stats[heads_.GetValue(run) * COLUMNS]; }
    __aicore__ inline int32_t Group(uint32_t run) const { return groups_.GetValue(run); }

    LocalTensor<float> stats, spare;  // a row for each of the share's; Spread may exchange the two
    uint32_t count = 0;

  private:
    // Until the masks are built, `stats` holds these lists of one element a row, and `spare` holds the gaps.
    enum ListName : uint32_t { INDEX, WORK, ORDINALS, LENGTHS, BITS };

    template <typename T>
    __aicore__ inline LocalTensor<T> List(ListName name) const {
        return stats[name * lanes_].ReinterpretCast<T>();
    }
    __aicore__ inline LocalTensor<float> Gaps() const { return spare; }
    __aicore__ inline LocalTensor<uint8_t> Mask(uint32_t step) { return masksBuf_.Get<uint8_t>()[step * lanes_]; }

    __aicore__ static inline void Swap(LocalTensor<float>& a, LocalTensor<float>& b) {
        const LocalTensor<float> held = a;
        a = b;
        b = held;
    }

    // Lists the runs that the scan does not cover to their end.
    __aicore__ inline uint32_t FindLongRuns() {
        // heads_[1] is not on a 32 B boundary, so the list of next heads has to be gathered.
        const LocalTensor<int32_t> next = List<int32_t>(INDEX);
        Muls(List<int32_t>(WORK), List<int32_t>(ORDINALS), static_cast<int32_t>(sizeof(int32_t)), count);
        Gather(next, heads_, List<uint32_t>(WORK), sizeof(int32_t), count);
        Sub(next, next, heads_, count);
        const uint32_t padded = AlignUp(count, LANES);
        Duplicate(List<float>(LENGTHS), 0.0f, padded);
        Cast(List<float>(LENGTHS), next, RoundMode::CAST_RINT, count);
        CompareScalar(List<uint8_t>(BITS), List<float>(LENGTHS), static_cast<float>(1 << steps_), CMPMODE::GT, padded);
        return Compact(longRuns_, List<int32_t>(ORDINALS), List<uint32_t>(BITS), count);
    }

    // Row i of Mask(step) says whether rows i and i + 2^step are in one run: whether no gap lies between them.
    __aicore__ inline void BuildMasks() {
        const uint32_t size = lanes_ * COLUMNS;
        Abs(Gaps(), Gaps(), lanes_);  // so that a rise and a fall cannot cancel
        Brcb(stats, Gaps(), lanes_ / REPEAT_ROWS, BrcbRepeatParams{1, 8});
        Duplicate(stats[size], 1.0f, OVERHANG_ROWS * COLUMNS);
        Duplicate(spare[size], 1.0f, OVERHANG_ROWS * COLUMNS);
        for (uint32_t step = 0; step < steps_; ++step) {
            if (step > 0) {
                Add(spare, stats, stats[COLUMNS << (step - 1)], size);
                Swap(stats, spare);
            }
            CompareScalar(Mask(step), stats[COLUMNS], 0.0f, CMPMODE::EQ, size);
        }
    }

    __aicore__ inline Span Unscanned(uint32_t run) const {
        const uint32_t first = heads_.GetValue(run) + (1u << steps_);
        return {first, heads_.GetValue(run + 1) - first};
    }

    // Folds some rows of `values` into one. Most of a long stretch goes 8 rows a repeat, into 8 partial results.
    template <typename Fold>
    __aicore__ inline void Accumulate(const LocalTensor<float>& row, const LocalTensor<float>& values, Span span) {
        const uint32_t repeats = span.rows > LANES ? span.rows / REPEAT_ROWS : 0;
        if (repeats > 0) {
            Duplicate(spare, Fold::IDENTITY, LANES);
            Fold::Apply(spare, values[span.first * COLUMNS], spare, LANES, repeats,
                        BinaryRepeatParams{1, 1, 1, 0, 8, 0});
            FoldRows<Fold>(row, spare, REPEAT_ROWS);
        }
        const uint32_t done = repeats * REPEAT_ROWS;
        if (done < span.rows) {
            FoldRows<Fold>(row, values[(span.first + done) * COLUMNS], span.rows - done);
        }
    }

    // Copies one row over some rows of `stats`, by a source whose block stride is 0.
    __aicore__ inline void Repeat(const LocalTensor<float>& row, Span span) const {
        const UnaryRepeatParams sameRow{1, 0, 8, 0};
        const uint32_t repeats = span.rows / REPEAT_ROWS;
        const uint32_t done = repeats * REPEAT_ROWS;
        if (repeats > 0) {
            Adds(stats[span.first * COLUMNS], row, 0.0f, LANES, repeats, sameRow);
        }
        if (done < span.rows) {
            Adds(stats[(span.first + done) * COLUMNS], row, 0.0f, (span.rows - done) * COLUMNS, 1, sameRow);
        }
    }

    uint32_t rows_, lanes_, steps_ = 0, longCount_ = 0;
    TBuf<TPosition::VECCALC> statsBuf_, spareBuf_, headsBuf_, groupsBuf_, longRunsBuf_, masksBuf_;
    LocalTensor<int32_t> heads_, groups_, longRuns_;
};

}  // namespace graph
