// C = op(A) @ op(B) for a batch of row-major matrices, on the cube cores. This file says which tiles there are, in what
// order, and where their operands lie. ../common/cube.h multiplies them.
#include "../common/cube.h"

// The host builds one binary for each element type.
#ifndef ELEMENT
#define ELEMENT half
#endif

struct BatchMatmulTilingData {
    uint32_t batch, m, n, k;
    uint32_t transposesA, transposesB;  // A is stored as k x m; B as n x k
    uint32_t sharesA, sharesB;          // one matrix serves the whole batch
    uint32_t swizzle;                   // rows of tiles in a band
    uint32_t tileM, tileN, l1K, l0K;
    uint32_t l1Buffers, l0Buffers, l0cBuffers;
    uint32_t unitFlag, shuffleK;
};

namespace cube {

template <typename T>
class DenseTiles {
  public:
    __aicore__ inline DenseTiles(GM_ADDR a, GM_ADDR b, GM_ADDR c, const BatchMatmulTilingData& tiling)
        : t_(tiling), down_(DivCeil(tiling.m, tiling.tileM)), across_(DivCeil(tiling.n, tiling.tileN)) {
        a_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(a));
        b_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(b));
        c_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(c));
    }

    __aicore__ inline uint32_t Tiles() const { return t_.batch * down_ * across_; }

    // Tiles are numbered down each column of a band, and every other band runs backwards. So the tiles that the cores
    // hold at one time make a compact patch of C, and share their rows of A and columns of B through L2.
    __aicore__ inline Tile TileAt(uint32_t number) const {
        const uint32_t matrix = number / (down_ * across_), inMatrix = number - matrix * down_ * across_;
        const uint32_t band = inMatrix / (t_.swizzle * across_), inBand = inMatrix - band * t_.swizzle * across_;
        const uint32_t height = min(t_.swizzle, down_ - band * t_.swizzle), along = inBand / height;
        const uint32_t row = (band * t_.swizzle + inBand - along * height) * t_.tileM;
        const uint32_t column = (band % 2 ? across_ - 1 - along : along) * t_.tileN;
        const uint64_t m = t_.m, n = t_.n, k = t_.k;
        return {min(t_.tileM, t_.m - row),
                min(t_.tileN, t_.n - column),
                t_.k,
                (t_.sharesA ? 0 : matrix * m * k) + (t_.transposesA ? row : row * k),
                (t_.sharesB ? 0 : matrix * k * n) + (t_.transposesB ? column * k : column),
                (matrix * m + row) * n + column};
    }

    __aicore__ inline void LoadA(const LocalTensor<T>& l1, const Tile& tile, uint32_t first, uint32_t count) const {
        if (t_.transposesA) {
            CopyToL1(l1, a_[tile.a + uint64_t(first) * t_.m], count, tile.m, t_.m, Padded(count));
        } else {
            CopyToL1(l1, a_[tile.a + first], tile.m, count, t_.k, Padded(tile.m));
        }
    }

    __aicore__ inline void LoadB(const LocalTensor<T>& l1, const Tile& tile, uint32_t first, uint32_t count) const {
        if (t_.transposesB) {
            CopyToL1(l1, b_[tile.b + first], tile.n, count, t_.k, Padded(tile.n));
        } else {
            CopyToL1(l1, b_[tile.b + uint64_t(first) * t_.n], count, tile.n, t_.n, Padded(count));
        }
    }

    __aicore__ inline bool TransposesA() const { return t_.transposesA; }
    __aicore__ inline bool TransposesB() const { return t_.transposesB; }
    __aicore__ inline GlobalTensor<T> Target(const Tile& tile) const { return c_[tile.c]; }
    __aicore__ inline uint32_t TargetPitch() const { return t_.n; }

  private:
    const BatchMatmulTilingData& t_;
    const uint32_t down_, across_;
    GlobalTensor<T> a_, b_, c_;
};

}  // namespace cube

extern "C" __global__ __aicore__ void batch_matmul(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    REGISTER_TILING_DEFAULT(BatchMatmulTilingData);
    GET_TILING_DATA(t, tiling);
    AscendC::TPipe pipe;
    cube::DenseTiles<ELEMENT> tiles(a, b, c, t);
    const cube::Pipeline sizes{t.tileM,     t.tileN,      t.l1K,      t.l0K,     t.l1Buffers,
                               t.l0Buffers, t.l0cBuffers, t.unitFlag, t.shuffleK};
    cube::Product<ELEMENT, cube::DenseTiles<ELEMENT>>(pipe, sizes, tiles).Process();
}
