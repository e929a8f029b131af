// GraphSoftmax, the plain way: every edge talks to two tables in global memory, whatever the graph looks like.
//
//     result[e] = exp(src[e] - max over e's group) / (sum of those exps over e's group + 1e-16), for each of 8 columns
#include "common.h"

namespace graph {

class Baseline {
  public:
    __aicore__ inline Baseline(const Tensors& gm, const GraphSoftmaxTilingData& tiling)
        : gm_(gm), share_(ShareOf(GetBlockIdx(), tiling)), tileRows_(tiling.singleLoopTaskCount) {}

    // InitGlobalMemory borrows the free part of UB, so it has to come before InitBuffer.
    __aicore__ inline void FillTables(uint32_t coreNodes) {
        const uint32_t count = coreNodes * COLUMNS;
        GlobalTensor<float> maxPart = gm_.maxTable[GetBlockIdx() * count];
        GlobalTensor<float> sumPart = gm_.sumTable[GetBlockIdx() * count];
        InitGlobalMemory(maxPart, count, LOWEST);
        Order<HardEvent::MTE3_V>();  // the second call writes its pattern over the first one's
        InitGlobalMemory(sumPart, count, 0.0f);
        SyncAll();
    }

    __aicore__ inline void Process(TPipe& pipe) {
        pipe.InitBuffer(valuesBuf_, tileRows_ * ROW_BYTES);
        pipe.InitBuffer(gatheredBuf_, tileRows_ * ROW_BYTES);
        pipe.InitBuffer(indexBuf_, tileRows_ * sizeof(int32_t));
        values_ = valuesBuf_.Get<float>();
        gathered_ = gatheredBuf_.Get<float>();
        index_ = indexBuf_.Get<int32_t>();

        for (uint32_t done = 0; done < share_.rows; done += tileRows_) {
            PublishMaxima(TileOf(share_, done, tileRows_));
        }
        SyncAll();
        for (uint32_t done = 0; done < share_.rows; done += tileRows_) {
            PublishSums(TileOf(share_, done, tileRows_));
        }
        SyncAll();
        for (uint32_t done = 0; done < share_.rows; done += tileRows_) {
            Normalise(TileOf(share_, done, tileRows_));
        }
    }

  private:
    __aicore__ inline void Load(const GlobalTensor<float>& from, Span tile) {
        Order<HardEvent::MTE3_MTE2>();  // the previous tile has left UB
        LoadIndices(index_, gm_.index, tile);
        LoadRows(values_, from, tile);
    }

    __aicore__ inline void PublishMaxima(Span tile) {
        Load(gm_.src, tile);
        Order<HardEvent::MTE2_MTE3>();
        ScatterRows<Maximum>(gm_.maxTable, values_, index_, tile.rows);
    }

    __aicore__ inline void PublishSums(Span tile) {
        Load(gm_.src, tile);
        GatherRows(gathered_, gm_.maxTable, index_, tile.rows);
        Order<HardEvent::MTE2_V>();
        Sub(values_, values_, gathered_, tile.rows * COLUMNS);
        Exp(values_, values_, tile.rows * COLUMNS);
        Order<HardEvent::V_MTE3>();
        ScatterRows<Total>(gm_.sumTable, values_, index_, tile.rows);
        StoreRows(gm_.result, values_, tile);
    }

    __aicore__ inline void Normalise(Span tile) {
        Load(gm_.result, tile);
        GatherRows(gathered_, gm_.sumTable, index_, tile.rows);
        Order<HardEvent::MTE2_V>();
        Adds(gathered_, gathered_, EPSILON, tile.rows * COLUMNS);
        Div(values_, values_, gathered_, tile.rows * COLUMNS);
        Order<HardEvent::V_MTE3>();
        StoreRows(gm_.result, values_, tile);
    }

    Tensors gm_;
    Span share_;
    uint32_t tileRows_;
    TBuf<TPosition::VECCALC> valuesBuf_, gatheredBuf_, indexBuf_;
    LocalTensor<float> values_, gathered_;
    LocalTensor<int32_t> index_;
};

}  // namespace graph

extern "C" __global__ __aicore__ void graph_softmax(GM_ADDR src, GM_ADDR index, GM_ADDR result, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);  // SyncAll needs it
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    graph::Baseline op(graph::Tensors(src, index, result, workspace, tilingData), tilingData);
    op.FillTables(tilingData.coreWorkspace);
    op.Process(pipe);
}
