// Row-wise reduce and broadcast on a tile of floats in UB. No value passes through the scalar pipe, so it never stalls.
#pragma once

#include "tiles.h"

namespace dense {

using Floats = LocalTensor<float>;

// A tile in UB. Each row has `pitch - columns` floats of padding, which no reduction reads.
struct Shape {
    uint32_t rows;  // at most 8 * MAX_REPEAT
    uint32_t columns;
    uint32_t pitch;
};

// What one instruction covers: `repeats` times `lanes` floats from (row, column), going down the rows or along one.
struct Strip {
    uint32_t row;
    uint32_t column;
    uint64_t lanes;
    uint8_t repeats;
    bool down;
};

// Covers a tile with few instructions: down the rows if it is tall, and along each row if it is wide.
template <typename Step>
__aicore__ inline void ForEachStrip(const Shape& shape, const Step& step) {
    const uint32_t whole = shape.columns / LANES;
    if (shape.rows >= whole && shape.pitch / BLOCK_FLOATS <= MAX_REPEAT) {
        for (uint32_t row = 0; row < shape.rows; row += MAX_REPEAT) {
            const uint8_t repeats = min(MAX_REPEAT, shape.rows - row);
            for (uint32_t column = 0; column < shape.columns; column += LANES) {
                step(Strip{row, column, min(LANES, shape.columns - column), repeats, true});
            }
        }
        return;
    }
    for (uint32_t row = 0; row < shape.rows; ++row) {
        for (uint32_t done = 0; done < whole; done += MAX_REPEAT) {
            step(Strip{row, done * LANES, LANES, static_cast<uint8_t>(min(MAX_REPEAT, whole - done)), false});
        }
        if (shape.columns % LANES != 0) {
            step(Strip{row, whole * LANES, shape.columns % LANES, 1, false});
        }
    }
}

enum class Fold { MAX, SUM };

// Each block of 8 floats becomes one. That takes a cycle a repeat, where WholeReduce takes seven.
template <Fold FOLD, typename Mask>
__aicore__ inline void FoldBlocks(const Floats& dst, const Floats& src, uint8_t repeats, Mask mask, uint32_t dstStride,
                                  uint32_t srcStride) {
    if constexpr (FOLD == Fold::MAX) {
        BlockReduceMax(dst, src, repeats, mask, dstStride, 1, srcStride);
    } else {
        BlockReduceSum(dst, src, repeats, mask, dstStride, 1, srcStride);
    }
}

template <Fold FOLD>
struct FoldStep {
    const Floats& dst;
    const Floats& src;
    uint32_t dstPitch;
    uint32_t srcPitch;

    __aicore__ inline void operator()(const Strip& strip) const {
        FoldBlocks<FOLD>(dst[strip.row * dstPitch + strip.column / BLOCK_FLOATS],
                         src[strip.row * srcPitch + strip.column], strip.repeats, static_cast<int32_t>(strip.lanes),
                         strip.down ? dstPitch / BLOCK_FLOATS : 1, (strip.down ? srcPitch : LANES) / BLOCK_FLOATS);
    }
};

// A stride of 0 broadcasts, so the second source is either one block for each row, or one row for all.
enum class Apply { SUB_BLOCK, DIV_BLOCK, ADD_ROW };

template <Apply APPLY>
struct ApplyStep {
    const Floats& dst;
    const Floats& src;
    const Floats& other;
    uint32_t pitch;

    __aicore__ inline void operator()(const Strip& strip) const {
        const uint32_t at = strip.row * pitch + strip.column;
        const uint8_t stride = (strip.down ? pitch : LANES) / BLOCK_FLOATS;
        if constexpr (APPLY == Apply::ADD_ROW) {
            const BinaryRepeatParams strides(1, 1, 1, stride, stride, strip.down ? 0 : stride);
            Add(dst[at], src[at], other[strip.column], strip.lanes, strip.repeats, strides);
        } else {
            const BinaryRepeatParams strides(1, 1, 0, stride, stride, strip.down ? 1 : 0);
            if constexpr (APPLY == Apply::SUB_BLOCK) {
                Sub(dst[at], src[at], other[strip.row * BLOCK_FLOATS], strip.lanes, strip.repeats, strides);
            } else {
                Div(dst[at], src[at], other[strip.row * BLOCK_FLOATS], strip.lanes, strip.repeats, strides);
            }
        }
    }
};

// Padding is included, so that whole-tile calls which follow read nothing undefined.
template <Apply APPLY>
__aicore__ inline void ApplyToRows(const Floats& dst, const Floats& src, const Floats& other, const Shape& shape) {
    ForEachStrip({shape.rows, shape.pitch, shape.pitch}, ApplyStep<APPLY>{dst, src, other, shape.pitch});
}

class RowReducer {
  public:
    // Scratch: a block and a value for each row, and the result of each fold that leaves more than a block.
    __aicore__ inline void Init(TPipe& pipe, uint32_t rows, uint32_t columns) {
        const uint32_t evenRows = AlignUp(rows, BLOCK_FLOATS);
        uint32_t foldFloats = 0;
        for (uint32_t width = columns; width > LANES; width = DivCeil(width, BLOCK_FLOATS)) {
            foldFloats += PitchOf<float>(DivCeil(width, BLOCK_FLOATS));
        }
        TBuf<TPosition::VECCALC> reduceBuf;
        pipe.InitBuffer(reduceBuf, (evenRows * (BLOCK_FLOATS + 1) + rows * foldFloats) * sizeof(float));
        blocks_ = reduceBuf.Get<float>();
        values_ = blocks_[evenRows * BLOCK_FLOATS];
        if (foldFloats != 0) {
            folds_ = values_[evenRows];
        }
        Duplicate(blocks_, 0.0f, evenRows * BLOCK_FLOATS);  // the last steps take rows in eights
    }

    // Returns a block for each row, filled with the row's maximum or sum. It is valid until the next call.
    template <Fold FOLD>
    __aicore__ inline Floats Reduce(Floats src, Shape shape) const {
        for (uint32_t used = 0; shape.columns > LANES; used += shape.rows * shape.pitch) {
            const uint32_t columns = DivCeil(shape.columns, BLOCK_FLOATS);
            const Floats dst = folds_[used];
            // Rows of whole repeats fold to rows of whole blocks, so the tile can go as one long row.
            const uint32_t size = shape.rows * shape.pitch;
            const bool packed = shape.columns == shape.pitch && shape.columns % LANES == 0;
            ForEachStrip(packed ? Shape{1, size, size} : shape,
                         FoldStep<FOLD>{dst, src, PitchOf<float>(columns), shape.pitch});
            src = dst;
            shape = {shape.rows, columns, PitchOf<float>(columns)};
        }
        ForEachStrip(shape, FoldStep<FOLD>{blocks_, src, BLOCK_FLOATS, shape.pitch});

        // Each row is now the first lanes of one block, so a repeat finishes eight rows.
        const uint64_t blockLanes = (1u << DivCeil(shape.columns, BLOCK_FLOATS)) - 1;
        uint64_t mask[2] = {blockLanes * 0x0101010101010101, 0};
        const uint8_t repeats = DivCeil(shape.rows, BLOCK_FLOATS);
        FoldBlocks<FOLD>(values_, blocks_, repeats, mask, 1, LANES / BLOCK_FLOATS);
        Brcb(blocks_, values_, repeats, BrcbRepeatParams(1, LANES / BLOCK_FLOATS));
        return blocks_;
    }

    // dst may be src.
    __aicore__ inline void Softmax(const Floats& dst, const Floats& src, const Shape& shape) const {
        ApplyToRows<Apply::SUB_BLOCK>(dst, src, Reduce<Fold::MAX>(src, shape), shape);
        Exp(dst, dst, shape.rows * shape.pitch);
        ApplyToRows<Apply::DIV_BLOCK>(dst, dst, Reduce<Fold::SUM>(dst, shape), shape);
    }

  private:
    Floats blocks_, values_, folds_;
};

}  // namespace dense
