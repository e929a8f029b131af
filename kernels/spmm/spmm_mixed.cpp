// SpMM on both kinds of core. The cube cores multiply the dense panels that preprocessing found, and leave float sums
// in GM. The vector cores take the other non-zeros as spmm.cpp does, and add those sums before they scale a row.
//
// A panel is up to 128 rows of A, and the columns that enough of them use. Each such column costs one gather of a row
// of B, where the vector cores would pay one for every non-zero in it.
#include "../common/cube.h"
#include "rows.h"

namespace sparse {

template <typename T>
class PanelTiles {
    static constexpr uint32_t MOST_ROWS = 128, MOST_COLUMNS = 256, LINE = ONE_BLK_SIZE / sizeof(T);

  public:
    __aicore__ inline PanelTiles(GM_ADDR workspace, GM_ADDR b, GM_ADDR sums, const SpmmArguments& arguments)
        : columns_(arguments.columns),
          bPitch_(arguments.bPitch),
          width_(min(MOST_COLUMNS, cube::Padded(columns_))),
          across_(DivCeil(columns_, width_)) {
        words_.SetGlobalBuffer(reinterpret_cast<__gm__ uint32_t*>(workspace));
        panels_ = ReadPanels(words_);
        values_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(workspace + uint64_t(panels_.values) * 4));
        b_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(b));
        sums_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(sums));
    }

    __aicore__ inline cube::Pipeline Sizes() const { return {MOST_ROWS, width_, 8 * LINE, 4 * LINE, 2, 2, 1, 1, 0}; }
    __aicore__ inline uint32_t Tiles() const { return panels_.count * across_; }

    // `b` holds where the panel's list of columns starts, and below that the tile's first column of B.
    __aicore__ inline cube::Tile TileAt(uint32_t number) const {
        const uint32_t panel = number / across_, column = (number - panel * across_) * width_;
        const uint32_t at = panels_.edges + 3 * panel;
        const uint32_t slot = words_.GetValue(at), listed = words_.GetValue(at + 1);
        return {words_.GetValue(at + 3) - slot,
                min(width_, columns_ - column),
                words_.GetValue(at + 4) - listed,
                uint64_t(words_.GetValue(at + 2)) * cube::FRACTAL,
                uint64_t(panels_.columns + listed) << 32 | column,
                uint64_t(slot) * columns_ + column};
    }

    __aicore__ inline void LoadA(const LocalTensor<T>& l1, const cube::Tile& tile, uint32_t first,
                                 uint32_t count) const {
        cube::CopyToL1(l1, values_[tile.a + first], tile.m, count, cube::Padded(tile.k), cube::Padded(tile.m));
    }

    // Rows of B that are neighbours go in one copy.
    __aicore__ inline void LoadB(const LocalTensor<T>& l1, const cube::Tile& tile, uint32_t first,
                                 uint32_t count) const {
        const GlobalTensor<uint32_t> list = words_[(tile.b >> 32) + first];
        const GlobalTensor<T> b = b_[uint32_t(tile.b)];
        for (uint32_t done = 0, next = list.GetValue(0); done < count;) {
            const uint32_t row = next;
            uint32_t rows = 1;
            while (done + rows < count && (next = list.GetValue(done + rows)) == row + rows) ++rows;
            cube::CopyToL1(l1[done * LINE], b[uint64_t(row) * bPitch_], rows, tile.n, bPitch_, cube::Padded(count));
            done += rows;
        }
    }

    __aicore__ inline bool TransposesA() const { return false; }
    __aicore__ inline bool TransposesB() const { return false; }
    __aicore__ inline GlobalTensor<float> Target(const cube::Tile& tile) const { return sums_[tile.c]; }
    __aicore__ inline uint32_t TargetPitch() const { return columns_; }

  private:
    const uint32_t columns_, bPitch_, width_, across_;
    Panels panels_;
    GlobalTensor<uint32_t> words_;
    GlobalTensor<T> values_, b_;
    GlobalTensor<float> sums_;
};

}  // namespace sparse

extern "C" __global__ __aicore__ void spmm_mixed(GM_ADDR workspace, GM_ADDR b, GM_ADDR input, GM_ADDR out,
                                                 GM_ADDR partials, GM_ADDR panelSums, SpmmArguments arguments) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    TPipe pipe;
    if ASCEND_IS_AIC {
        sparse::PanelTiles<ELEMENT> tiles(workspace, b, panelSums, arguments);
        cube::Product<ELEMENT, sparse::PanelTiles<ELEMENT>>(pipe, tiles.Sizes(), tiles).Process();
        // A flag reaches only a block's own vector cores, and they may need any panel. So the cube cores meet first.
        CrossCoreSetFlag<0, PIPE_FIX>(sparse::CUBES_DONE);
        CrossCoreWaitFlag(sparse::CUBES_DONE);
        CrossCoreSetFlag<2, PIPE_FIX>(sparse::PANELS_SUMMED);
    } else {
        sparse::Spmm<ELEMENT, float, ELEMENT, false, true> rows(pipe, workspace, b, input, out, partials, arguments);
        rows.UsePanels(pipe, panelSums);
        rows.Process();
    }
}
