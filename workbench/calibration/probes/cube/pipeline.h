// The pipeline that the hand-written products share. L1 holds two packets of each input, L0C one tile of C, and flags
// order everything but L0C, which the unit flag guards.
#pragma once

#include "../stream.h"

// In elements. `packetA` is a multiple of `packetB`, and equal to it where K is shuffled or the inputs are tiled.
struct ProductTiling {
    uint32_t m, n, k;
    uint32_t tileM, tileN, stepK, packetA, packetB;
    uint32_t layoutB, l0aBuffers, shufflesK, preloads;
    uint32_t band, bandsColumns;        // of a swizzled walk
    uint32_t singleM, singleN, rounds;  // of a walk over rectangles
};

namespace probe {

enum Layout : uint32_t { COLUMN_MAJOR, ROW_MAJOR, NZ, BOTH_TILED };

struct Tile {
    uint32_t row, column, m, n;  // m is 0 after the last
    uint32_t bAt;                // where its B begins, if there are several
};

__aicore__ inline uint32_t Least(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ inline uint32_t CountOf(uint32_t total, uint32_t each) { return (total + each - 1) / each; }

template <class T>
__aicore__ inline void CopyAsNz(const LocalTensor<T>& to, const GlobalTensor<T>& from, uint32_t rows, uint32_t columns,
                                uint32_t pitch, uint32_t height) {
    DataCopy(to, from, Nd2NzParams(1, rows, columns, 0, pitch, height, 1, 0));
}

template <class Out, class Sum>
__aicore__ inline void Drain(const GlobalTensor<Out>& to, const LocalTensor<Sum>& sums, const Tile& tile,
                             uint32_t pitch) {
    FixpipeParamsV220 params(tile.n, tile.m, CountOf(tile.m, 16) * 16, pitch, false);
    params.quantPre = sizeof(Out) == 2 ? QuantMode_t::F322F16 : QuantMode_t::NoQuant;
    params.unitFlag = 3;
    Fixpipe(to, sums, params);
}

// Puts each tile in its place in C.
template <class Out>
struct InPlace {
    GlobalTensor<Out> c;
    uint32_t pitch;

    __aicore__ inline void Take(const LocalTensor<float>& sums, const Tile& tile) {
        Drain(c[tile.row * pitch + tile.column], sums, tile, pitch);
    }
};

template <class T, class Sum = float>
class Pipeline {
    static constexpr uint32_t LINE = 32 / sizeof(T), FRACTAL = 16 * LINE;
    static constexpr uint32_t FIRST_OF_B = 2, L0B_FLAGS = 4;  // the numbers of B's flags follow A's

  public:
    __aicore__ inline Pipeline(const ProductTiling& tiling, GM_ADDR a, GM_ADDR b)
        : t(tiling),
          a_(Global<T>(a)),
          b_(Global<T>(b)),
          l1a_(TPosition::A1, 0, 2 * t.tileM * t.packetA),
          l1b_(TPosition::B1, 2 * t.tileM * t.packetA * sizeof(T), 2 * t.tileN * t.packetB),
          l0a_(TPosition::A2, 0, t.l0aBuffers * t.tileM * t.stepK),
          l0b_(TPosition::B2, 0, 2 * t.tileN * t.stepK),
          sums_(TPosition::CO1, 0, t.tileM * t.tileN) {}

    // `walk.Next()` gives this core's tiles, and `sink.Take(sums, tile)` drains each.
    template <class Walk, class Sink>
    __aicore__ inline void Run(Walk& walk, Sink& sink) {
        SetEach<HardEvent::MTE1_MTE2>(4);
        SetEach<HardEvent::M_MTE1>(L0B_FLAGS + 2);
        const uint32_t packets = CountOf(t.k, t.packetB), inA = t.packetA / t.packetB;
        const uint32_t start = t.shufflesK ? uint32_t(GetBlockIdx()) % packets * t.packetB : 0;
        bool isLoaded = false;
        for (Tile tile = walk.Next(), next; tile.m; tile = next) {
            next = walk.Next();
            if (!isLoaded) LoadA(tile, start), LoadB(tile, start);
            isLoaded = t.preloads && next.m;
            for (uint32_t packet = 0, at = start, placeInA = 0; packet < packets; ++packet) {
                const uint32_t after = at + t.packetB < t.k ? at + t.packetB : 0;
                if (packet + 1 == packets) {
                    if (isLoaded) LoadA(next, start), LoadB(next, start);
                } else if (inA == 1) {
                    LoadA(tile, after), LoadB(tile, after);
                } else {
                    LoadB(tile, after);
                    if (placeInA == 0 && at + t.packetA < t.k) LoadA(tile, at + t.packetA);
                }
                const bool isLast = packet + 1 == packets, endsA = isLast || placeInA + 1 == inA;
                Multiply(tile, placeInA * t.packetB, Least(t.packetB, t.k - at), packet == 0, isLast, endsA);
                at = after, placeInA = endsA ? 0 : placeInA + 1;
            }
            sink.Take(sums_, tile);
        }
        WaitEach<HardEvent::MTE1_MTE2>(4);
        WaitEach<HardEvent::M_MTE1>(L0B_FLAGS + 2);
        PipeBarrier<PIPE_ALL>();
    }

  private:
    // Rows of an input that has K innermost.
    __aicore__ inline void LoadRows(const LocalTensor<T>& to, const GlobalTensor<T>& from, uint32_t first,
                                    uint32_t rows, uint32_t height, uint32_t at, uint32_t packet) const {
        const bool isTiled = t.layoutB == BOTH_TILED;
        CopyAsNz(to, from[first * t.k + at * (isTiled ? height : 1)], rows, Least(packet, t.k - at),
                 isTiled ? packet : t.k, height);
    }

    __aicore__ inline void LoadA(const Tile& tile, uint32_t at) {
        WaitFlag<HardEvent::MTE1_MTE2>(loadingA_);
        LoadRows(l1a_[loadingA_ * t.tileM * t.packetA], a_, tile.row, tile.m, t.tileM, at, t.packetA);
        SetFlag<HardEvent::MTE2_MTE1>(loadingA_);
        loadingA_ ^= 1;
    }

    __aicore__ inline void LoadB(const Tile& tile, uint32_t at) {
        const LocalTensor<T> to = l1b_[loadingB_ * t.tileN * t.packetB];
        const uint32_t depth = Least(t.packetB, t.k - at);
        WaitFlag<HardEvent::MTE1_MTE2>(FIRST_OF_B + loadingB_);
        if (t.layoutB == ROW_MAJOR) {
            CopyAsNz(to, b_[at * t.n + tile.column], depth, tile.n, t.n, t.packetB);
        } else if (t.layoutB == NZ) {
            DataCopy(to, b_[tile.column * t.k + at * LINE],
                     DataCopyParams(CountOf(tile.n, LINE), depth, t.k - depth, t.packetB - depth));
        } else {
            LoadRows(to, b_[tile.bAt], tile.column, tile.n, t.tileN, at, t.packetB);
        }
        SetFlag<HardEvent::MTE2_MTE1>(FIRST_OF_B + loadingB_);
        loadingB_ ^= 1;
    }

    // One packet of B, and the part of A's from `inA`.
    __aicore__ inline void Multiply(const Tile& tile, uint32_t inA, uint32_t depth, bool isFirst, bool isLast,
                                    bool endsA) {
        const uint32_t down = CountOf(tile.m, 16), across = CountOf(tile.n, 16);
        const LocalTensor<T> a = l1a_[(usingA_ * t.packetA + inA) * t.tileM], b = l1b_[usingB_ * t.packetB * t.tileN];
        for (uint32_t at = 0; at < depth; at += t.stepK) {
            const uint32_t count = Least(t.stepK, depth - at), deep = CountOf(count, LINE);
            const bool ends = at + count == depth;
            const LocalTensor<T> left = l0a_[slotA_ * t.tileM * t.stepK], right = l0b_[slotB_ * t.tileN * t.stepK];
            WaitFlag<HardEvent::M_MTE1>(slotA_);
            if (inA + at == 0) WaitFlag<HardEvent::MTE2_MTE1>(usingA_);
            for (uint32_t i = 0; i < down; ++i) {
                LoadData(left[i * deep * FRACTAL], a[at * t.tileM + i * FRACTAL],
                         LoadData2DParams(0, deep, t.tileM / 16, 0, 0, false, 0));
            }
            if (ends && endsA) SetFlag<HardEvent::MTE1_MTE2>(usingA_);
            WaitFlag<HardEvent::M_MTE1>(L0B_FLAGS + slotB_);
            if (at == 0) WaitFlag<HardEvent::MTE2_MTE1>(FIRST_OF_B + usingB_);
            for (uint32_t i = 0; i < deep; ++i) MoveB(right[i * across * FRACTAL], b, at + i * LINE, across);
            if (ends) SetFlag<HardEvent::MTE1_MTE2>(FIRST_OF_B + usingB_);
            Order<HardEvent::MTE1_M>();
            Mmad(sums_, left, right,
                 MmadParams(down * 16, across * 16, count, isLast && ends ? 3 : 2, false, isFirst && at == 0));
            if (down * across < 10) PipeBarrier<PIPE_M>();
            SetFlag<HardEvent::M_MTE1>(slotA_);
            SetFlag<HardEvent::M_MTE1>(L0B_FLAGS + slotB_);
            slotA_ = slotA_ + 1 < t.l0aBuffers ? slotA_ + 1 : 0, slotB_ ^= 1;
        }
        usingA_ ^= endsA, usingB_ ^= 1;
    }

    // One row of fractals.
    __aicore__ inline void MoveB(const LocalTensor<T>& to, const LocalTensor<T>& packet, uint32_t at,
                                 uint32_t across) const {
        if (t.layoutB == COLUMN_MAJOR || t.layoutB == BOTH_TILED) {
            LoadData(to, packet[at * t.tileN], LoadData2DParams(0, across, 1, 0, 0, false, 0));
        } else if constexpr (sizeof(T) == 1) {
            LoadDataWithTranspose(to, packet[at * LINE],
                                  LoadData2dTransposeParams(0, across / 2, t.packetB / 32, 1, 0));
        } else if constexpr (sizeof(T) == 2) {
            LoadData(to, packet[at * LINE], LoadData2DParams(0, across, t.packetB / 16, 0, 0, true, 0));
        }
    }

    const ProductTiling t;
    const GlobalTensor<T> a_, b_;
    const LocalTensor<T> l1a_, l1b_, l0a_, l0b_;
    const LocalTensor<Sum> sums_;
    uint32_t loadingA_ = 0, loadingB_ = 0, usingA_ = 0, usingB_ = 0, slotA_ = 0, slotB_ = 0;
};

}  // namespace probe
