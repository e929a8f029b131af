// GraphSoftmax that looks at its indices first, and takes one of three paths:
//   unique     they strictly increase, so every group is one edge and every result is 1
//   run-wise   equal indices sit together, so a run is folded in UB and talks to the tables once
//   edge-wise  anything else: as baseline.cpp, but its gathers and atomic adds overlap
// A share that fits one tile stays in UB between the phases.
// All cores agree on the first path. Each chooses between the other two by itself, as both use the same tables.
#include "edge_wise.h"
#include "run_table.h"

namespace graph {

constexpr uint32_t LARGE_TASK_CUTOFF = 5120;  // edges from which the order test is worth its barrier

static_assert(REDUCE_ROWS >= 16, "REDUCE_ROWS must be 16 or more: its scratch also has to hold one vector repeat");

class Optimised {
  public:
    __aicore__ inline Optimised(TPipe& pipe, const Tensors& gm, const GraphSoftmaxTilingData& tiling)
        : gm_(gm),
          share_(ShareOf(GetBlockIdx(), tiling)),
          edges_(tiling.totalTask),
          coreNodes_(tiling.coreWorkspace),
          tileRows_(tiling.singleLoopTaskCount),
          resident_(share_.rows <= tileRows_) {
        pipe.InitBuffer(valuesBuf_, tileRows_ * ROW_BYTES);
        pipe.InitBuffer(statsBuf_, tileRows_ * ROW_BYTES);
        pipe.InitBuffer(indexBuf_, tileRows_ * sizeof(int32_t));
        runs_.Init(pipe, tileRows_);
        pipe.InitBuffer(reduceScratchBuf_, tiling.reduceTmpBytes);
        pipe.InitBuffer(twoRowsBuf_, 2 * ROW_BYTES);
        pipe.InitBuffer(orderFlagsBuf_, GetBlockNum() * ROW_BYTES);
        values_ = valuesBuf_.Get<float>();
        stats_ = statsBuf_.Get<float>();
        index_ = indexBuf_.Get<int32_t>();
        partial_ = twoRowsBuf_.Get<float>();
        ownFlag_ = twoRowsBuf_.Get<int32_t>()[COLUMNS];
        // Both of these are idle outside a phase. The order test, the run table and the fills borrow the larger.
        const uint32_t scratchRows = tiling.reduceTmpBytes / ROW_BYTES;
        spare_ = tileRows_ > scratchRows ? stats_ : reduceScratchBuf_.Get<float>();
        spareRows_ = max(tileRows_, scratchRows);
    }

    __aicore__ inline void Process() {
        const bool testOrder = edges_ >= LARGE_TASK_CUTOFF;
        if (testOrder && AllIndicesIncrease()) {
            FillRows(gm_.result, share_, 1.0f, spare_, spareRows_);
            return;
        }
        const bool loadOnce = resident_ && share_.rows > 0;
        if (loadOnce) {  // these arrive while the tables are filled
            if (!testOrder) {
                LoadIndices(index_, gm_.index, share_);
            }
            LoadRows(values_, gm_.src, share_);
        }
        FillTables();
        if (loadOnce) {
            Order<HardEvent::MTE3_V>();  // the fills have finished with spare_
            runWise_ = runs_.Build(gm_.index, index_, share_, spare_);
        }
        SyncAll();
        for (uint32_t done = 0; done < share_.rows; done += tileRows_) {
            PublishMaxima(Visit(gm_.src, done));
        }
        SyncAll();
        for (uint32_t done = 0; done < share_.rows; done += tileRows_) {
            PublishSums(Visit(gm_.src, done));
        }
        SyncAll();
        for (uint32_t done = 0; done < share_.rows; done += tileRows_) {
            Normalise(Visit(gm_.result, done));
        }
    }

  private:
    // Every core tests its share, publishes a flag, and reads the others' after the barrier.
    __aicore__ inline bool AllIndicesIncrease() {
        bool increasing = true;
        for (uint32_t done = 0; done < share_.rows && increasing; done += tileRows_) {
            increasing = TileIncreases(TileOf(share_, done, tileRows_));
        }
        Duplicate(ownFlag_, static_cast<int32_t>(increasing), COLUMNS);
        Order<HardEvent::V_MTE3>();
        DataCopy(gm_.messages[GetBlockIdx() * COLUMNS], ownFlag_, COLUMNS);
        SyncAll();
        if (!increasing) {
            return false;
        }
        const LocalTensor<int32_t> flags = orderFlagsBuf_.Get<int32_t>();
        const uint32_t cores = GetBlockNum();
        DataCopy(flags, gm_.messages, cores * COLUMNS);
        for (uint32_t core = 0; core < cores && increasing; ++core) {
            increasing = flags.GetValue(core * COLUMNS) != 0;
        }
        return increasing;
    }

    // Compares each index with the next, which for the last row belongs to the next tile or core.
    __aicore__ inline bool TileIncreases(Span tile) {
        LoadIndices(index_, gm_.index, tile);
        const uint32_t pairs = min(tile.rows, edges_ - 1 - tile.first);
        if (pairs == 0) {
            return true;
        }
        // A vector operand cannot start at index_[1], which is not on a 32 B boundary: load a shifted copy.
        const LocalTensor<int32_t> next = runs_.start;
        LoadIndices(next, gm_.index, {tile.first + 1, pairs});
        Order<HardEvent::MTE2_V>();

        // A2 compares int32 for equality only, and runs any other mode as EQ without a word.
        // So a < b is asked as min(b - a, 1) == 1. Compare works on whole repeats: the padding is made to pass.
        const uint32_t repeats = DivCeil(pairs, LANES);
        const LocalTensor<int32_t> steps = spare_.ReinterpretCast<int32_t>();
        Duplicate(steps, 1, repeats * LANES);
        Sub(steps, next, index_, pairs);
        Mins(steps, steps, 1, pairs);
        CompareScalar(runs_.length.ReinterpretCast<uint8_t>(), steps, 1, CMPMODE::EQ, repeats * LANES);

        const LocalTensor<uint64_t> bits = runs_.length.ReinterpretCast<uint64_t>();
        for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
            if (bits.GetValue(repeat) != ~uint64_t{0}) {
                return false;
            }
        }
        return true;
    }

    // InitGlobalMemory is allowed only before InitBuffer, and the order test has needed its buffers by now.
    __aicore__ inline void FillTables() {
        const Span nodes{static_cast<uint32_t>(GetBlockIdx()) * coreNodes_, coreNodes_};
        FillRows(gm_.maxTable, nodes, LOWEST, spare_, spareRows_);
        Order<HardEvent::MTE3_V>();
        FillRows(gm_.sumTable, nodes, 0.0f, spare_, spareRows_);
    }

    // Makes a tile current. A share of several tiles has to load each one again in every phase.
    __aicore__ inline Span Visit(const GlobalTensor<float>& from, uint32_t done) {
        const Span tile = TileOf(share_, done, tileRows_);
        if (!resident_) {
            PipeBarrier<PIPE_ALL>();
            LoadIndices(index_, gm_.index, tile);
            runWise_ = runs_.Build(gm_.index, index_, tile, spare_);
            LoadRows(values_, from, tile);
            PipeBarrier<PIPE_ALL>();
        }
        return tile;
    }

    template <typename Fold>
    __aicore__ inline void ScatterRuns(const GlobalTensor<float>& table) {
        runs_.Reduce<Fold>(stats_, values_, partial_, reduceScratchBuf_.Get<uint8_t>());
        Order<HardEvent::V_MTE3>();
        ScatterRows<Fold>(table, stats_, runs_.group, runs_.count);
    }

    // Reads a table's row for each run or each edge into stats_, and returns how many rows that was.
    __aicore__ inline uint32_t GatherStats(const GlobalTensor<float>& table, Span tile) {
        const uint32_t count = runWise_ ? runs_.count : tile.rows;
        GatherRows(stats_, table, runWise_ ? runs_.group : index_, count);
        Order<HardEvent::MTE2_V>();
        return count;
    }

    __aicore__ inline void PublishMaxima(Span tile) {
        if (runWise_) {
            ScatterRuns<Maximum>(gm_.maxTable);
        } else {
            ScatterRows<Maximum>(gm_.maxTable, values_, index_, tile.rows);
        }
    }

    __aicore__ inline void PublishSums(Span tile) {
        if (runWise_) {
            GatherStats(gm_.maxTable, tile);
            runs_.Broadcast<false>(values_, stats_);
            Exp(values_, values_, tile.rows * COLUMNS);
            if (runs_.increasing) {
                ScatterRuns<Total>(gm_.sumTable);
            } else {
                Order<HardEvent::V_MTE3>();
                ScatterRows<Total>(gm_.sumTable, values_, index_, tile.rows);
            }
        } else {
            PublishExps(gm_, values_, stats_, index_, tile.rows);
        }
        if (!resident_) {
            StoreRows(gm_.result, values_, tile);
        }
    }

    __aicore__ inline void Normalise(Span tile) {
        const uint32_t sums = GatherStats(gm_.sumTable, tile);
        Adds(stats_, stats_, EPSILON, sums * COLUMNS);
        if (runWise_) {
            runs_.Broadcast<true>(values_, stats_);
        } else {
            Div(values_, values_, stats_, tile.rows * COLUMNS);
        }
        Order<HardEvent::V_MTE3>();
        StoreRows(gm_.result, values_, tile);
    }

    Tensors gm_;
    Span share_;
    uint32_t edges_, coreNodes_, tileRows_, spareRows_;
    bool resident_;         // the whole share is one tile
    bool runWise_ = false;  // the path of the current tile
    RunTable runs_;
    TBuf<TPosition::VECCALC> valuesBuf_, statsBuf_, indexBuf_, reduceScratchBuf_, twoRowsBuf_, orderFlagsBuf_;
    LocalTensor<float> values_, stats_, partial_, spare_;
    LocalTensor<int32_t> index_, ownFlag_;
};

}  // namespace graph

extern "C" __global__ __aicore__ void graph_softmax(GM_ADDR src, GM_ADDR index, GM_ADDR result, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);  // SyncAll needs it
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    graph::Optimised op(pipe, graph::Tensors(src, index, result, workspace, tilingData), tilingData);
    op.Process();
}
