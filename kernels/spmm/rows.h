// The vector cores' part of out = beta * input + alpha * A @ B, for A in CSR and row-major B.
//
// Each non-zero costs one gather of a row of B, so the aim is to keep MTE2 issuing gathers and to need few vector
// calls. Preprocessing sorts the rows by length, and the kernel takes a *slice* of equally long rows at a time. A
// slice's non-zeros are stored with the rows interleaved, so the gathered rows of B line up with the rows of sums, and
// one Add advances them all. Short rows fill the sums side by side. A few long rows each spread over several, which are
// folded together at the end. Rows past the cutoff are cut into pieces that any core may take, and are summed after a
// SyncAll, in a fixed order.
#pragma once

#include "arguments.h"
#include "complex.h"
#include "kernel_operator.h"
#include "schedule.h"

using namespace AscendC;

namespace sparse {

constexpr uint32_t MOST_LANES = 32;
constexpr uint16_t CUBES_DONE = 0, PANELS_SUMMED = 1;  // flags between cores

// Element is stored in A and B, Sum accumulates, and Result is stored in input and out. With HAS_PANELS a block has
// two vector cores and a cube core, which has summed part of some rows (spmm_mixed.cpp).
template <typename Element, typename Sum, typename Result, bool IS_COMPLEX, bool HAS_PANELS = false>
class Spmm {
    static constexpr uint32_t BLOCK_CORES = HAS_PANELS ? 2 : 1;
    static constexpr uint32_t PARTS = IS_COMPLEX ? 2 : 1;
    static constexpr uint32_t REPEAT = 256 / sizeof(Sum), BLOCK = 32 / sizeof(Sum);
    static constexpr bool WIDENS = sizeof(Element) != sizeof(Sum);

    struct Slice {
        uint32_t rows = 0, column, width;
        uint32_t first;  // in `reorder`
        bool isPieces;
        uint32_t ids[MOST_LANES];  // rows of out, or of the partial sums
    };

  public:
    __aicore__ inline Spmm(TPipe& pipe, GM_ADDR workspace, GM_ADDR b, GM_ADDR input, GM_ADDR out, GM_ADDR partials,
                           const SpmmArguments& arguments)
        : args_(arguments) {
        words_.SetGlobalBuffer(reinterpret_cast<__gm__ uint32_t*>(workspace));
        plan_ = ReadSchedule(words_);
        values_.SetGlobalBuffer(reinterpret_cast<__gm__ Element*>(workspace + uint64_t(plan_.values) * 4));
        b_.SetGlobalBuffer(reinterpret_cast<__gm__ Element*>(b));
        input_.SetGlobalBuffer(reinterpret_cast<__gm__ Result*>(input));
        out_.SetGlobalBuffer(reinterpret_cast<__gm__ Result*>(out));
        partials_.SetGlobalBuffer(reinterpret_cast<__gm__ Sum*>(partials));

        // tiling.py mirrors these sizes.
        sumCount_ = AlignUp(plan_.lanes * plan_.tile, REPEAT);
        const uint32_t batchCount = AlignUp(plan_.batch * plan_.tile, REPEAT),
                       valueCount = AlignUp(plan_.batch * PARTS, 32);
        pipe.InitBuffer(batchQueue_, static_cast<uint8_t>(plan_.buffers), (batchCount + valueCount) * sizeof(Element));
        pipe.InitBuffer(inputQueue_, 1, sumCount_ * sizeof(Result));
        pipe.InitBuffer(outQueue_, 1, sumCount_ * sizeof(Sum));
        pipe.InitBuffer(sumBuf_, PARTS * sumCount_ * sizeof(Sum));
        pipe.InitBuffer(valueBuf_, valueCount * sizeof(Sum));
        pipe.InitBuffer(factorBuf_, valueCount * 32);
        if constexpr (WIDENS || IS_COMPLEX) pipe.InitBuffer(workBuf_, batchCount * sizeof(Sum));
        if constexpr (sizeof(Element) == 1) pipe.InitBuffer(halfBuf_, batchCount * sizeof(half));
        if constexpr (IS_COMPLEX) complex_.Init(pipe, sumCount_);
        columns_.Init(pipe, words_[plan_.columns], plan_.entries);
        reorder_.Init(pipe, words_[plan_.reorder], plan_.rows);
    }

    __aicore__ inline void UsePanels(TPipe& pipe, GM_ADDR sums) {
        panelSums_.SetGlobalBuffer(reinterpret_cast<__gm__ Sum*>(sums));
        slots_.Init(pipe, words_[ReadPanels(words_).slots], plan_.rows);
    }

    __aicore__ inline void Process() {
        const uint32_t cores = GetBlockNum() * BLOCK_CORES;
        // One tile of columns at a time, so that its part of B can stay in L2.
        for (uint32_t column = 0; column < args_.columns; column += plan_.tile) {
            // Buckets are dealt forwards and then backwards, so each core gets a like mix of long and short rows.
            for (uint32_t first = 0, seat = GetBlockIdx(); first < plan_.buckets;
                 first += cores, seat = cores - 1 - seat) {
                ProcessBucket(first + seat, column);
            }
        }
        StoreFinished();
        AwaitPanels();  // A flag that nobody takes would still be set for the next kernel.
        if (plan_.splitRows == 0) return;
        SyncAll();
        for (uint32_t column = 0; column < args_.columns; column += plan_.tile) {
            for (uint32_t row = GetBlockIdx(); row < plan_.splitRows; row += cores) JoinPieces(row, column);
        }
        StoreFinished();
    }

  private:
    __aicore__ inline void ProcessBucket(uint32_t bucket, uint32_t column) {
        uint32_t position = words_.GetValue(plan_.binEdge + bucket), entry = words_.GetValue(plan_.entryEdge + bucket);
        const uint32_t endRun = words_.GetValue(plan_.runEdge + bucket + 1);
        for (uint32_t run = words_.GetValue(plan_.runEdge + bucket); run < endRun; ++run) {
            const uint32_t end = position + words_.GetValue(plan_.runs + 2 * run);
            const uint32_t length = words_.GetValue(plan_.runs + 2 * run + 1);
            while (position < end) {
                const uint32_t rows = min(plan_.lanes, end - position);
                const bool isPieces = position < plan_.pieces;
                SumSlice(
                    BeginSlice(isPieces ? position : position - plan_.pieces + plan_.splitRows, rows, column, isPieces),
                    entry, length);
                position += rows;
                entry += rows * length;
            }
        }
    }

    __aicore__ inline Slice& BeginSlice(uint32_t first, uint32_t rows, uint32_t column, bool isPieces) {
        Slice& slice = slices_[current_];
        slice.rows = rows;
        slice.column = column;
        slice.width = min(plan_.tile, args_.columns - column);
        slice.isPieces = isPieces;
        if constexpr (HAS_PANELS) slice.first = first;
        if (isPieces) {
            for (uint32_t i = 0; i < rows; ++i) slice.ids[i] = first + i;
        } else {
            const LocalTensor<uint32_t> ids = reorder_.At(first, rows);
            for (uint32_t i = 0; i < rows; ++i) slice.ids[i] = ids.GetValue(i);
        }
        return slice;
    }

    __aicore__ inline void SumSlice(const Slice& slice, uint32_t entry, uint32_t length) {
        const uint32_t spread = ZeroSums(slice.rows, min(length, plan_.lanes / slice.rows));
        const uint32_t step = spread * slice.rows, batch = plan_.batch / step * step, end = entry + slice.rows * length;
        if (entry == end) LoadInput(slice);
        for (; entry < end; entry += batch) {
            const uint32_t count = min(batch, end - entry);
            const LocalTensor<Element> gathered = GatherBatch(slice, entry, count);
            // Before the EnQue, so that these loads share the batch's wait for memory.
            if (entry + count == end) LoadInput(slice);
            batchQueue_.EnQue(gathered);
            AddBatch(count, step, slice.width);
            StoreFinished();
        }
        Fold(slice.rows, spread, PARTS);
        if constexpr (IS_COMPLEX) JoinParts(slice.rows * plan_.tile);
        Finish(slice);
    }

    // Each row gets a power of two of rows of sums, at most `wanted`. Returns how many.
    __aicore__ inline uint32_t ZeroSums(uint32_t rows, uint32_t wanted) {
        uint32_t spread = 1;
        while (2 * spread <= wanted) spread *= 2;
        for (uint32_t part = 0; part < PARTS; ++part) Duplicate(Sums(part), Sum(0), spread * rows * plan_.tile);
        return spread;
    }

    __aicore__ inline LocalTensor<Element> GatherBatch(const Slice& slice, uint32_t entry, uint32_t count) {
        const LocalTensor<uint32_t> columns = columns_.At(entry, count);
        const LocalTensor<Element> gathered = batchQueue_.template AllocTensor<Element>();
        const GlobalTensor<Element> b = b_[slice.column];
        const DataCopyExtParams row = Bytes(slice.width * sizeof(Element));
        const uint32_t tile = plan_.tile;
        const uint64_t pitch = args_.bPitch;
        for (uint32_t i = 0; i < count; ++i) DataCopyPad(gathered[i * tile], b[columns.GetValue(i) * pitch], row, {});
        DataCopyPad(gathered[plan_.batch * tile], values_[uint64_t(entry) * PARTS],
                    Bytes(count * PARTS * sizeof(Element)), {});
        return gathered;
    }

    // Brcb gives each value a block of its own. With a block stride of 0, one Mul then scales every gathered row.
    __aicore__ inline void AddBatch(uint32_t count, uint32_t step, uint32_t width) {
        LocalTensor<Element> gathered = batchQueue_.template DeQue<Element>();
        const uint32_t tile = plan_.tile;
        const LocalTensor<Sum> factors = factorBuf_.template Get<Sum>();
        Brcb(factors, Widen(gathered[plan_.batch * tile], valueBuf_, count * PARTS),
             static_cast<uint8_t>(DivCeil(count * PARTS, 8)), {1, 8});
        const LocalTensor<Sum> rows = Widen(gathered, workBuf_, count * tile);
        const LocalTensor<Sum> products = IS_COMPLEX ? workBuf_.template Get<Sum>() : rows;
        const auto pitch = static_cast<uint8_t>(tile / BLOCK);
        for (uint32_t part = 0; part < PARTS; ++part) {
            for (uint32_t at = 0; at < width; at += REPEAT) {
                Mul(products[at], rows[at], factors[part * BLOCK], min(REPEAT, tile - at), static_cast<uint8_t>(count),
                    {1, 1, 0, pitch, pitch, PARTS});
            }
            for (uint32_t done = 0; done < count; done += step) {
                Add(Sums(part), Sums(part), products[done * tile], min(step, count - done) * tile);
            }
        }
        batchQueue_.FreeTensor(gathered);
    }

    __aicore__ inline void Fold(uint32_t rows, uint32_t spread, uint32_t parts) {
        for (uint32_t count = spread / 2 * rows * plan_.tile; spread > 1; spread /= 2, count /= 2) {
            for (uint32_t part = 0; part < parts; ++part) Add(Sums(part), Sums(part), Sums(part)[count], count);
        }
    }

    // The sums are Re(A) @ B and Im(A) @ B. A conjugated B uses A @ conj(B) = conj(conj(A) @ B).
    __aicore__ inline void JoinParts(uint32_t count) {
        const LocalTensor<float> turned = workBuf_.template Get<float>();
        complex_.TimesI(turned, Sums(1), count);
        Axpy(Sums(0), turned, args_.conjugatesA != args_.conjugatesB ? -1.0f : 1.0f, count);
        if (args_.conjugatesB) complex_.Conjugate(Sums(0), count);
    }

    __aicore__ inline void JoinPieces(uint32_t row, uint32_t column) {
        const Slice& slice = BeginSlice(row, 1, column, false);
        const uint32_t first = words_.GetValue(plan_.pieceEdge + row), end = words_.GetValue(plan_.pieceEdge + row + 1);
        const uint32_t room = plan_.batch * sizeof(Element) / sizeof(Sum);
        const uint32_t spread = ZeroSums(1, min(end - first, min(plan_.lanes, room)));
        LoadInput(slice);
        for (uint32_t piece = first; piece < end; piece += spread) {
            const uint32_t count = min(spread, end - piece), bytes = slice.width * sizeof(Sum);
            const DataCopyExtParams rows{static_cast<uint16_t>(count), bytes,
                                         args_.columns * uint32_t(sizeof(Sum)) - bytes,
                                         (plan_.tile - slice.width) / BLOCK, 0};
            LocalTensor<Sum> pieces = batchQueue_.template AllocTensor<Sum>();
            DataCopyPad(pieces, partials_[uint64_t(piece) * args_.columns + column], rows, {});
            batchQueue_.EnQue(pieces);
            pieces = batchQueue_.template DeQue<Sum>();
            Add(Sums(0), Sums(0), pieces, count * plan_.tile);
            batchQueue_.FreeTensor(pieces);
        }
        Fold(1, spread, 1);
        Finish(slice);
    }

    __aicore__ inline void AwaitPanels() {
        if constexpr (HAS_PANELS) {
            if (!arePanelsSummed_) CrossCoreWaitFlag(PANELS_SUMMED);
            arePanelsSummed_ = true;
        }
    }

    // Either all the rows of a slice are in panels, or none is.
    __aicore__ inline void AddPanelSums(const Slice& slice) {
        const LocalTensor<uint32_t> slots = slots_.At(slice.first, slice.rows);
        if (slots.GetValue(0) == NO_SLOT) return;
        AwaitPanels();
        LocalTensor<Sum> rows = batchQueue_.template AllocTensor<Sum>();
        const GlobalTensor<Sum> sums = panelSums_[slice.column];
        const DataCopyExtParams row = Bytes(slice.width * sizeof(Sum));
        for (uint32_t i = 0; i < slice.rows; ++i) {
            DataCopyPad(rows[i * plan_.tile], sums[uint64_t(slots.GetValue(i)) * args_.columns], row, {});
        }
        batchQueue_.EnQue(rows);
        rows = batchQueue_.template DeQue<Sum>();
        Add(Sums(0), Sums(0), rows, slice.rows * plan_.tile);
        batchQueue_.FreeTensor(rows);
    }

    // With beta = 0 the input is not read, so its NaNs do not spread.
    __aicore__ inline void LoadInput(const Slice& slice) {
        if (slice.isPieces || !args_.readsInput) return;
        loadedInput_ = inputQueue_.template AllocTensor<Result>();
        const GlobalTensor<Result> input = input_[slice.column];
        const DataCopyExtParams row = Bytes(slice.width * sizeof(Result));
        for (uint32_t i = 0; i < slice.rows; ++i) {
            DataCopyPad(loadedInput_[i * plan_.tile], input[uint64_t(slice.ids[i]) * args_.inputPitch], row, {});
        }
    }

    // The slice's stores wait until the next slice's gathers are issued. They would fill MTE3's queue and hold those
    // up.
    __aicore__ inline void Finish(const Slice& slice) {
        const uint32_t count = slice.rows * plan_.tile;
        const LocalTensor<Sum> sums = Sums(0);
        if constexpr (HAS_PANELS) {
            if (!slice.isPieces) AddPanelSums(slice);
        }
        if (!slice.isPieces) Scale(sums, args_.alpha, args_.wholeAlpha, count);
        if (!slice.isPieces && args_.readsInput) {
            inputQueue_.EnQue(loadedInput_);
            LocalTensor<Result> loaded = inputQueue_.template DeQue<Result>();
            const LocalTensor<Sum> input = Widen(loaded, workBuf_, count);
            Scale(input, args_.beta, args_.wholeBeta, count);
            Add(sums, sums, input, count);
            inputQueue_.FreeTensor(loaded);
        }
        StoreFinished();
        const LocalTensor<Sum> finished = outQueue_.template AllocTensor<Sum>();
        if (slice.isPieces || sizeof(Result) == sizeof(Sum)) {
            DataCopy(finished, sums, count);
        } else if constexpr (sizeof(Result) != sizeof(Sum)) {
            Cast(finished.template ReinterpretCast<Result>(), sums, RoundMode::CAST_RINT, count);
        }
        outQueue_.EnQue(finished);
        current_ ^= 1;
    }

    __aicore__ inline void StoreFinished() {
        Slice& slice = slices_[current_ ^ 1];
        if (slice.rows == 0) return;
        LocalTensor<Sum> finished = outQueue_.template DeQue<Sum>();
        if (slice.isPieces) {
            StoreRows(partials_, finished, slice);
        } else {
            StoreRows(out_, finished.template ReinterpretCast<Result>(), slice);
        }
        outQueue_.FreeTensor(finished);
        slice.rows = 0;
    }

    template <typename T>
    __aicore__ inline void StoreRows(const GlobalTensor<T>& matrix, const LocalTensor<T>& rows, const Slice& slice) {
        const GlobalTensor<T> tile = matrix[slice.column];
        const DataCopyExtParams row = Bytes(slice.width * sizeof(T));
        for (uint32_t i = 0; i < slice.rows; ++i)
            DataCopyPad(tile[uint64_t(slice.ids[i]) * args_.columns], rows[i * plan_.tile], row);
    }

    __aicore__ inline void Scale(const LocalTensor<Sum>& values, const float (&factor)[2], int32_t whole,
                                 uint32_t count) {
        if constexpr (sizeof(Element) == 1) {
            if (whole != 1) Muls(values, values, whole, count);
        } else {
            const bool turns = IS_COMPLEX && factor[1] != 0.0f;
            if (turns) complex_.TimesI(workBuf_.template Get<float>(), values, count);
            if (factor[0] != 1.0f) Muls(values, values, factor[0], count);
            if (turns) Axpy(values, workBuf_.template Get<float>(), factor[1], count);
        }
    }

    // The tensor itself where it already has the type of the sums, and otherwise a copy in `buffer`.
    template <typename T>
    __aicore__ inline LocalTensor<Sum> Widen(const LocalTensor<T>& narrow, TBuf<TPosition::VECCALC>& buffer,
                                             uint32_t count) {
        if constexpr (sizeof(T) == sizeof(Sum)) {
            return narrow;
        } else if constexpr (sizeof(T) == 1) {
            Cast(halfBuf_.template Get<half>(), narrow, RoundMode::CAST_NONE, count);
            Cast(buffer.Get<Sum>(), halfBuf_.template Get<half>(), RoundMode::CAST_RINT, count);
            return buffer.Get<Sum>();
        } else {
            Cast(buffer.Get<Sum>(), narrow, RoundMode::CAST_NONE, count);
            return buffer.Get<Sum>();
        }
    }

    __aicore__ inline LocalTensor<Sum> Sums(uint32_t part) { return sumBuf_.template Get<Sum>()[part * sumCount_]; }
    __aicore__ inline static DataCopyExtParams Bytes(uint64_t bytes) {
        return {1, static_cast<uint32_t>(bytes), 0, 0, 0};
    }

    const SpmmArguments& args_;
    Schedule plan_;
    uint32_t sumCount_, current_ = 0;
    bool arePanelsSummed_ = false;
    Slice slices_[2];  // the one being summed, and the finished one that is still to be stored
    GlobalTensor<uint32_t> words_;
    GlobalTensor<Element> values_, b_;
    GlobalTensor<Result> input_, out_;
    GlobalTensor<Sum> partials_, panelSums_;
    TQue<TPosition::VECIN, 1> batchQueue_, inputQueue_;
    TQue<TPosition::VECOUT, 1> outQueue_;
    TBuf<TPosition::VECCALC> sumBuf_, valueBuf_, factorBuf_, workBuf_, halfBuf_;
    LocalTensor<Result> loadedInput_;
    Window columns_, reorder_, slots_;
    ComplexLanes complex_;
};

}  // namespace sparse
