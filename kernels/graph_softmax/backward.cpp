// GraphSoftmax's gradient, edge by edge through one sum table. It is not tuned.
//
//     dx[e] = y[e] * (dy[e] - sum of y * dy over e's group), for each of 8 columns
#include "common.h"

namespace graph {

class Backward {
  public:
    __aicore__ inline Backward(GM_ADDR y, GM_ADDR dy, GM_ADDR index, GM_ADDR dx, GM_ADDR workspace)
        : yGm_(Global<float>(y)),
          dyGm_(Global<float>(dy)),
          dxGm_(Global<float>(dx)),
          sumTable_(Global<float>(workspace)),
          indexGm_(Global<int32_t>(index)) {}

    __aicore__ inline void Process(TPipe& pipe, const GraphSoftmaxTilingData& tiling) {
        const uint32_t tableSize = tiling.coreWorkspace * COLUMNS;
        GlobalTensor<float> tablePart = sumTable_[GetBlockIdx() * tableSize];
        InitGlobalMemory(tablePart, tableSize, 0.0f);  // it borrows free UB, so it comes before InitBuffer
        SyncAll();

        const Span share = ShareOf(GetBlockIdx(), tiling);
        const uint32_t tileRows = tiling.singleLoopTaskCount;
        pipe.InitBuffer(yBuf_, tileRows * ROW_BYTES);
        pipe.InitBuffer(dyBuf_, tileRows * ROW_BYTES);
        pipe.InitBuffer(sumsBuf_, tileRows * ROW_BYTES);
        pipe.InitBuffer(indexBuf_, tileRows * sizeof(int32_t));
        y_ = yBuf_.Get<float>();
        dy_ = dyBuf_.Get<float>();
        sums_ = sumsBuf_.Get<float>();
        index_ = indexBuf_.Get<int32_t>();

        for (uint32_t done = 0; done < share.rows; done += tileRows) {
            PublishSums(TileOf(share, done, tileRows));
        }
        SyncAll();
        for (uint32_t done = 0; done < share.rows; done += tileRows) {
            WriteGradient(TileOf(share, done, tileRows));
        }
    }

  private:
    __aicore__ inline void Load(Span tile) {
        Order<HardEvent::MTE3_MTE2>();  // the previous tile has left UB
        LoadIndices(index_, indexGm_, tile);
        LoadRows(y_, yGm_, tile);
        LoadRows(dy_, dyGm_, tile);
    }

    __aicore__ inline void PublishSums(Span tile) {
        Load(tile);
        Order<HardEvent::MTE2_V>();
        Mul(dy_, dy_, y_, tile.rows * COLUMNS);
        Order<HardEvent::V_MTE3>();
        ScatterRows<Total>(sumTable_, dy_, index_, tile.rows);
    }

    __aicore__ inline void WriteGradient(Span tile) {
        Load(tile);
        GatherRows(sums_, sumTable_, index_, tile.rows);
        Order<HardEvent::MTE2_V>();
        Sub(dy_, dy_, sums_, tile.rows * COLUMNS);
        Mul(dy_, dy_, y_, tile.rows * COLUMNS);
        Order<HardEvent::V_MTE3>();
        StoreRows(dxGm_, dy_, tile);
    }

    GlobalTensor<float> yGm_, dyGm_, dxGm_, sumTable_;
    GlobalTensor<int32_t> indexGm_;
    TBuf<TPosition::VECCALC> yBuf_, dyBuf_, sumsBuf_, indexBuf_;
    LocalTensor<float> y_, dy_, sums_;
    LocalTensor<int32_t> index_;
};

}  // namespace graph

extern "C" __global__ __aicore__ void graph_softmax_grad(GM_ADDR y, GM_ADDR dy, GM_ADDR index, GM_ADDR dx,
                                                         GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);  // SyncAll needs it
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    graph::Backward(y, dy, index, dx, workspace).Process(pipe, tilingData);
}
