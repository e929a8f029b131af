// The orders in which a core takes its tiles of C.
#pragma once

#include "pipeline.h"

namespace probe {

__aicore__ inline uint32_t OwnBlock() { return GetBlockIdx() / GetTaskRation(); }

// Tile `number` of a C that has `m` rows: bands of tiles, each crossed the other way from the last.
__aicore__ inline Tile SwizzledTile(const ProductTiling& t, uint32_t m, uint32_t number) {
    const uint32_t down = CountOf(m, t.tileM), across = CountOf(t.n, t.tileN);
    const uint32_t banded = t.bandsColumns ? across : down, crossed = t.bandsColumns ? down : across;
    const uint32_t band = number / (t.band * crossed), inBand = number - band * t.band * crossed;
    const uint32_t width = Least(t.band, banded - band * t.band), passed = inBand / width;
    const uint32_t i = band * t.band + inBand - passed * width, j = band % 2 ? crossed - 1 - passed : passed;
    const uint32_t row = (t.bandsColumns ? j : i) * t.tileM, column = (t.bandsColumns ? i : j) * t.tileN;
    return {row, column, Least(t.tileM, m - row), Least(t.tileN, t.n - column), 0};
}

// Tiles are dealt to the cores in turn.
struct Swizzled {
    const ProductTiling& t;
    uint32_t number = OwnBlock(), tiles = CountOf(t.m, t.tileM) * CountOf(t.n, t.tileN);

    __aicore__ inline Tile Next() {
        if (number >= tiles) return {};
        const Tile tile = SwizzledTile(t, t.m, number);
        number += GetBlockNum();
        return tile;
    }
};

// A core's rectangle of C in one round. Each round does a band of rows.
__aicore__ inline Tile Rectangle(const ProductTiling& t, uint32_t block, uint32_t round) {
    const uint32_t down = CountOf(t.m, t.singleM * t.rounds);
    const uint32_t row = (round * down + block % down) * t.singleM, column = block / down * t.singleN;
    if (round >= t.rounds || row >= t.m || column >= t.n) return {};
    return {row, column, Least(t.singleM, t.m - row), Least(t.singleN, t.n - column), 0};
}

// Down each column of tiles of the rectangle.
struct Rectangles {
    const ProductTiling& t;
    uint32_t round = 0, row = 0, column = 0;
    Tile own = Rectangle(t, OwnBlock(), 0);

    __aicore__ inline Tile Next() {
        if (own.m == 0) return {};
        const Tile tile{own.row + row, own.column + column, Least(t.tileM, own.m - row), Least(t.tileN, own.n - column),
                        0};
        if ((row += t.tileM) < own.m) return tile;
        if (row = 0; (column += t.tileN) < own.n) return tile;
        column = 0, own = Rectangle(t, OwnBlock(), ++round);
        return tile;
    }
};

}  // namespace probe
