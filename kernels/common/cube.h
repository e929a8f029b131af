// The cube core's pipeline for tiles of a matrix product.
//
//   GM --MTE2--> L1 --MTE1--> L0A, L0B --M--> L0C --FIX--> GM
//
// A tile of C stays in L0C while all of K goes by: a *chunk* of K at a time into L1, and a *step* of that at a time
// into L0. The compiler adds no synchronisation on this core, so the queues are all that orders the four pipes.
#pragma once

#include "kernel_operator.h"

namespace cube {
using namespace AscendC;

constexpr uint32_t FRACTAL = 16;  // the cube takes 16 rows of 32 B at a time
constexpr uint32_t MOST_L1_BUFFERS = 3;

// In elements. Every size is a multiple of 16, and l1K of l0K.
struct Pipeline {
    uint32_t tileM, tileN, l1K, l0K;
    uint32_t l1Buffers, l0Buffers, l0cBuffers;
    uint32_t unitFlag;  // Fixpipe follows the last Mmad fractal by fractal, where it would wait for the whole tile
    uint32_t shuffleK;  // each core starts at a chunk of its own, so that cores do not ask for the same lines at once
};

// Part of C, and how deep its product is. The offsets into A, B and C mean what the work wants them to.
struct Tile {
    uint32_t m, n, k;
    uint64_t a, b, c;
};

__aicore__ inline uint32_t Padded(uint32_t count) { return (count + FRACTAL - 1) / FRACTAL * FRACTAL; }

// Row-major in GM becomes Nz in L1: strips 32 B wide, each `stripRows` rows long.
template <typename T>
__aicore__ inline void CopyToL1(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t rows, uint32_t columns,
                                uint32_t pitch, uint32_t stripRows) {
    Nd2NzParams params(1, rows, columns, 0, 0, stripRows, 1, 0);
    if (pitch <= UINT16_MAX) {
        params.srcDValue = static_cast<uint16_t>(pitch);
        DataCopy(dst, src, params);
        return;
    }
    // The field has 16 bits, and a wider pitch would wrap.
    params.nValue = 1;
    params.srcDValue = static_cast<uint16_t>(columns);
    for (uint32_t row = 0; row < rows; ++row) {
        DataCopy(dst[row * (ONE_BLK_SIZE / sizeof(T))], src[uint64_t(row) * pitch], params);
    }
}

// T is half, bfloat16_t or float, and sums are float. `Work` says what to multiply:
//
//   uint32_t Tiles();  Tile TileAt(uint32_t number);
//   void LoadA(l1, tile, first, count);  void LoadB(l1, tile, first, count);   that part of K, as Nz with padded rows
//   bool TransposesA();  bool TransposesB();                                   whether those are k x m, and n x k
//   GlobalTensor<Result> Target(tile);  uint32_t TargetPitch();
template <typename T, typename Work>
class Product {
    static constexpr uint32_t LINE = ONE_BLK_SIZE / sizeof(T);
    enum UnitFlag : uint8_t { OFF = 0, KEEP = 2, HAND_OVER = 3 };

    // A place in this core's sequence of tiles, and of the chunks in each.
    struct Cursor {
        uint32_t number, chunksLeft, first;
        Tile tile;
    };

  public:
    __aicore__ inline Product(TPipe& pipe, const Pipeline& sizes, Work& work)
        : sizes_(sizes), work_(work), tiles_(work.Tiles()) {
        pipe.InitBuffer(aL1_, static_cast<uint8_t>(sizes.l1Buffers), sizes.tileM * sizes.l1K * sizeof(T));
        pipe.InitBuffer(bL1_, static_cast<uint8_t>(sizes.l1Buffers), sizes.tileN * sizes.l1K * sizeof(T));
        pipe.InitBuffer(aL0_, static_cast<uint8_t>(sizes.l0Buffers), sizes.tileM * sizes.l0K * sizeof(T));
        pipe.InitBuffer(bL0_, static_cast<uint8_t>(sizes.l0Buffers), sizes.tileN * sizes.l0K * sizeof(T));
        pipe.InitBuffer(sums_, static_cast<uint8_t>(sizes.l0cBuffers), sizes.tileM * sizes.tileN * sizeof(float));
    }

    // Tiles are dealt to the cores in turn. Loads run ahead of the products, across the ends of tiles too.
    __aicore__ inline void Process() {
        Cursor loading = Start(GetBlockIdx());
        for (uint32_t i = 1; i < sizes_.l1Buffers; ++i) LoadNext(loading);
        // Unit flags guard L0C by themselves, so the one buffer never goes through its queue.
        LocalTensor<float> sums;
        if (sizes_.unitFlag) sums = sums_.template AllocTensor<float>();
        for (uint32_t number = GetBlockIdx(); number < tiles_; number += GetBlockNum()) {
            if (!sizes_.unitFlag) sums = sums_.template AllocTensor<float>();
            Cursor at = Start(number);
            for (bool isFirst = true; at.chunksLeft > 0; isFirst = false, Advance(at)) {
                LoadNext(loading);
                MultiplyChunk(sums, at.tile, DepthAt(at), isFirst, at.chunksLeft == 1);
            }
            Drain(sums, at.tile);
        }
        if (sizes_.unitFlag) sums_.FreeTensor(sums);
    }

  private:
    __aicore__ inline Cursor Start(uint32_t number) {
        if (number >= tiles_) return {number, 0, 0, {}};
        const Tile tile = work_.TileAt(number);
        const uint32_t chunks = DivCeil(tile.k, sizes_.l1K);
        return {number, chunks, sizes_.shuffleK ? uint32_t(GetBlockIdx()) % chunks * sizes_.l1K : 0, tile};
    }

    __aicore__ inline void Advance(Cursor& at) const {
        --at.chunksLeft;
        at.first = at.first + sizes_.l1K < at.tile.k ? at.first + sizes_.l1K : 0;
    }

    __aicore__ inline uint32_t DepthAt(const Cursor& at) const { return min(sizes_.l1K, at.tile.k - at.first); }

    __aicore__ inline void LoadNext(Cursor& at) {
        if (at.chunksLeft == 0) return;
        const LocalTensor<T> a = aL1_.template AllocTensor<T>();
        work_.LoadA(a, at.tile, at.first, DepthAt(at));
        aL1_.EnQue(a);
        const LocalTensor<T> b = bL1_.template AllocTensor<T>();
        work_.LoadB(b, at.tile, at.first, DepthAt(at));
        bL1_.EnQue(b);
        Advance(at);
        if (at.chunksLeft == 0) at = Start(at.number + GetBlockNum());
    }

    __aicore__ inline void MultiplyChunk(const LocalTensor<float>& sums, const Tile& tile, uint32_t depth, bool isFirst,
                                         bool isLast) {
        LocalTensor<T> aChunk = aL1_.template DeQue<T>(), bChunk = bL1_.template DeQue<T>();
        // Whole fractals, also because an m of 1 would make Mmad read A as a plain vector.
        const uint32_t m = Padded(tile.m), n = Padded(tile.n), k = Padded(depth);
        // The hardware orders two Mmads into the same sums only if they span ten fractals.
        const bool needsBarrier = (m / FRACTAL) * (n / FRACTAL) < 10;
        for (uint32_t first = 0; first < depth; first += sizes_.l0K) {
            const uint32_t count = min(sizes_.l0K, depth - first);
            LocalTensor<T> a = aL0_.template AllocTensor<T>();
            MoveA(a, aChunk, m, k, first, count);
            aL0_.EnQue(a);
            LocalTensor<T> b = bL0_.template AllocTensor<T>();
            MoveB(b, bChunk, n, k, first, count);
            bL0_.EnQue(b);

            a = aL0_.template DeQue<T>();
            b = bL0_.template DeQue<T>();
            const UnitFlag flag = !sizes_.unitFlag ? OFF : isLast && first + count == depth ? HAND_OVER : KEEP;
            MmadParams params(m, n, count, flag, false, isFirst && first == 0);
            params.kDirectionAlign = sizeof(T) == 4 && work_.TransposesA();  // that load pads k to 16 floats, not 8
            Mmad(sums, a, b, params);
            if (needsBarrier) PipeBarrier<PIPE_M>();
            aL0_.FreeTensor(a);
            bL0_.FreeTensor(b);
        }
        aL1_.FreeTensor(aChunk);
        bL1_.FreeTensor(bChunk);
    }

    __aicore__ inline void MoveA(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t m, uint32_t k,
                                 uint32_t first, uint32_t count) const {
        LoadData3DParamsV2<T> params = work_.TransposesA() ? RowsOf(k, m, first, count) : RowsOf(m, k, 0, m);
        params.enTranspose = work_.TransposesA();
        if (!work_.TransposesA()) {
            params.kStartPt = static_cast<uint16_t>(first);
            params.kExtension = static_cast<uint16_t>((count + LINE - 1) / LINE * LINE);
        }
        LoadData(dst, src, params);
    }

    // L0B holds B as the Nz of its transpose. So an n x k chunk is copied as it is, and a k x n one by the 3D load,
    // which always transposes on the way into L0B.
    __aicore__ inline void MoveB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t n, uint32_t k,
                                 uint32_t first, uint32_t count) const {
        if (work_.TransposesB()) {
            const uint32_t fractals = (count + LINE - 1) / LINE * (n / FRACTAL);
            LoadData(dst, src[first * n], LoadData2DParams(0, fractals, 1, 0, 0, false, 0));
        } else {
            LoadData(dst, src, RowsOf(k, n, first, count));
        }
    }

    // The 3D load is made for convolutions. Given an image one pixel high and a 1 x 1 filter, it takes any window of an
    // Nz matrix in one instruction.
    __aicore__ inline static LoadData3DParamsV2<T> RowsOf(uint32_t rows, uint32_t columns, uint32_t first,
                                                          uint32_t count) {
        LoadData3DParamsV2<T> params;
        params.l1H = 1;
        params.l1W = static_cast<uint16_t>(rows);
        params.channelSize = params.kExtension = static_cast<uint16_t>(columns);
        params.mStartPt = static_cast<uint16_t>(first);
        params.mExtension = static_cast<uint16_t>(Padded(count));
        return params;
    }

    __aicore__ inline void Drain(LocalTensor<float>& sums, const Tile& tile) {
        if (sizes_.unitFlag) return Store(work_.Target(tile), sums, tile, HAND_OVER);
        sums_.EnQue(sums);
        sums = sums_.template DeQue<float>();
        Store(work_.Target(tile), sums, tile, OFF);
        sums_.FreeTensor(sums);
    }

    template <typename Result>
    __aicore__ inline void Store(const GlobalTensor<Result>& dst, const LocalTensor<float>& sums, const Tile& tile,
                                 UnitFlag flag) const {
        FixpipeParamsV220 params(tile.n, tile.m, Padded(tile.m), work_.TargetPitch(), false);
        // Fixpipe does not work the conversion out from the types.
        params.quantPre = IsSameType<Result, float>::value  ? QuantMode_t::NoQuant
                          : IsSameType<Result, half>::value ? QuantMode_t::F322F16
                                                            : QuantMode_t::F322BF16;
        params.unitFlag = flag;
        Fixpipe(dst, sums, params);
    }

    const Pipeline sizes_;
    Work& work_;
    const uint32_t tiles_;
    TQue<TPosition::A1, MOST_L1_BUFFERS> aL1_;
    TQue<TPosition::B1, MOST_L1_BUFFERS> bL1_;
    TQue<TPosition::A2, 1> aL0_;
    TQue<TPosition::B2, 1> bL0_;
    TQue<TPosition::CO1, 1> sums_;
};

}  // namespace cube
