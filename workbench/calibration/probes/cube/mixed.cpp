// Products that are written with the basic calls, with vector cores that work before or after them.
#include "../gelu.h"
#include "ring.h"

namespace probe {

constexpr uint32_t READY = 8, ALL_TILED = 9;

// Each vector core takes its share of the rows, and stores each as pieces of the tiles that it crosses.
__aicore__ inline void CopyAsTiles(const GlobalTensor<half>& to, GM_ADDR from, const LocalTensor<half>& ub,
                                   uint32_t rows, uint32_t height, const ProductTiling& t) {
    const uint32_t cores = 2 * GetBlockNum(), own = GetBlockIdx(), each = rows / cores, spare = rows % cores;
    const uint32_t first = own * each + Least(own, spare), count = each + (own < spare);
    if (count == 0) return;
    LoadTile(ub, Global<half>(from)[first * t.k], count * t.k);
    Order<HardEvent::MTE2_MTE3>();
    const DataCopyExtParams pieces{uint16_t(t.k / t.packetB), t.packetB * 2, 0, (height - 1) * t.packetB * 2, 0};
    for (uint32_t row = first; row < first + count; ++row)
        DataCopyPad(to[row / height * height * t.k + row % height * t.packetB], ub[(row - first) * t.k], pieces);
    Order<HardEvent::MTE3_MTE2>();
}

struct Announced : InPlace<float> {
    __aicore__ inline void Take(const LocalTensor<float>& sums, const Tile& tile) {
        InPlace::Take(sums, tile);
        CrossCoreSetFlag<2, PIPE_FIX>(READY);
    }
};

}  // namespace probe

// K is whole packets, and a vector core's rows fit in 96 KiB.
extern "C" __global__ __mix__(1, 2) void probe_padded(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR tiledA, GM_ADDR tiledB,
                                                      ProductTiling tiling) {
    if ASCEND_IS_AIV {
        const LocalTensor<half> ub(TPosition::VECCALC, 0, 48 << 10);
        probe::CopyAsTiles(probe::Global<half>(tiledA), a, ub, tiling.m, tiling.tileM, tiling);
        probe::CopyAsTiles(probe::Global<half>(tiledB), b, ub, tiling.n, tiling.tileN, tiling);
        CrossCoreSetFlag<0, PIPE_MTE3>(probe::ALL_TILED);
        CrossCoreWaitFlag(probe::ALL_TILED);
        CrossCoreSetFlag<2, PIPE_MTE3>(probe::READY);
        PipeBarrier<PIPE_ALL>();
    } else {
        CrossCoreWaitFlag(probe::READY);
        probe::Swizzled walk{tiling};
        probe::InPlace<half> sink{probe::Global<half>(c), tiling.n};
        probe::Pipeline<half>(tiling, tiledA, tiledB).Run(walk, sink);
    }
}

// Each vector core reads half of a tile back from C, and stores its GELU there.
extern "C" __global__ __mix__(1, 2) void probe_product_gelu(GM_ADDR a, GM_ADDR b, GM_ADDR c, ProductTiling tiling) {
    probe::Rectangles walk{tiling};
    const GlobalTensor<float> result = probe::Global<float>(c);
    if ASCEND_IS_AIC {
        probe::Announced sink{{result, tiling.n}};
        probe::Pipeline<half>(tiling, a, b).Run(walk, sink);
    } else {
        const uint32_t room = tiling.tileM / 2 * tiling.tileN;
        const LocalTensor<float> x(TPosition::VECCALC, 0, room), y(TPosition::VECCALC, room * 4, room);
        for (probe::Tile tile = walk.Next(); tile.m; tile = walk.Next()) {
            const uint16_t rows = tile.m / 2;
            const uint32_t gap = (tiling.n - tile.n) * 4;
            const GlobalTensor<float> own = result[(tile.row + GetSubBlockIdx() * rows) * tiling.n + tile.column];
            CrossCoreWaitFlag(probe::READY);
            DataCopyPad(x, own, DataCopyExtParams{rows, tile.n * 4, gap, 0, 0},
                        DataCopyPadExtParams<float>{false, 0, 0, 0});
            probe::Order<HardEvent::MTE2_V>();
            probe::GeluSteps{}.Run(y, x, 0, rows * tile.n);
            probe::Order<HardEvent::V_MTE3>();
            DataCopyPad(own, y, DataCopyExtParams{rows, tile.n * 4, 0, gap, 0});
            PipeBarrier<PIPE_ALL>();
        }
    }
}

extern "C" __global__ __mix__(1, 2) void probe_scaled(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR byColumn, GM_ADDR byRow,
                                                      GM_ADDR ringMemory, uint32_t slots, ProductTiling tiling) {
    probe::Swizzled walk{tiling};
    probe::Ring ring(ringMemory, slots, tiling.tileM * tiling.tileN);
    if ASCEND_IS_AIC {
        probe::Pipeline<int8_t, int32_t>(tiling, a, b).Run(walk, ring);
        ring.Close();
    } else {
        TPipe pipe;
        probe::Scaler<24, false> scaler(pipe, tiling, byColumn, byRow, c);
        for (probe::Tile tile = walk.Next(); tile.m; tile = walk.Next()) scaler.Scale(ring, tile);
    }
}
