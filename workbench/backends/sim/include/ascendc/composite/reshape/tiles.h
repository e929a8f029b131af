// Transposing a matrix by TransDataTo5HD, which turns a tile of 16 blocks in each repeat.
#pragma once

#include "ascendc/composite/steps.h"
#include "ascendc/transpose.h"

namespace wbsim::steps {

// A matrix of which only the first rows may be there. A tile always has all its rows, so the others are at `absent`.
template <class T>
struct Matrix {
    LocalTensor<T> start;
    uint32_t pitch, present = ~0u;
    LocalTensor<T> absent = {};

    LocalTensor<T> at(uint32_t row, uint32_t column) const {
        return row < present ? start[row * pitch + column] : absent[column];
    }
};

// `rows` and `columns` are the source's, in whole tiles. A tile of floats is 16 x 8, or 8 x 16 where the rows need it.
template <class T>
inline void transpose(Matrix<T> dst, Matrix<T> src, uint32_t rows, uint32_t columns) {
    constexpr uint32_t kBlock = kInBlock<T>;
    const bool is_flat = sizeof(T) == 4 && rows % 16;
    const uint32_t height = is_flat ? 8 : 16, width = 16 * kBlock / height;
    const bool repeats_downwards = dst.present < columns || (src.present >= rows && rows > columns);
    const auto turn = [&](uint32_t row, uint32_t column, uint32_t repeats) {
        LocalTensor<T> to[16], from[16];
        for (uint32_t i = 0; i < 16; ++i) {
            from[i] = src.at(row + i % height, column + i / height * 8);
            to[i] = sizeof(T) == 2 ? dst.at(column + i, row)
                    : is_flat      ? dst.at(column + i / 2 + i % 2 * 8, row)
                                   : dst.at(column + i / 2, row + i % 2 * 8);
        }
        // A single repeat must have strides of 0.
        const uint32_t to_stride = repeats_downwards ? height : width * dst.pitch,
                       from_stride = repeats_downwards ? height * src.pitch : width;
        TransDataTo5HD<T>(
            to, from,
            TransDataTo5HDParams(false, false, uint8_t(repeats), uint16_t((repeats > 1) * to_stride / kBlock),
                                 uint16_t((repeats > 1) * from_stride / kBlock)));
    };
    if (repeats_downwards) {
        for (uint32_t column = 0; column < columns; column += width)
            in_stretches(rows / height, 255, [&](uint32_t done, uint32_t some) { turn(done * height, column, some); });
    } else {
        for (uint32_t row = 0; row < rows; row += height)
            in_stretches(columns / width, 255, [&](uint32_t done, uint32_t some) { turn(row, done * width, some); });
    }
}

}  // namespace wbsim::steps
