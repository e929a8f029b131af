// GraphSoftmax that needs neither tables nor atomics when the indices are sorted.
//
// Each core assumes that they are, and takes the softmax of its own runs in UB. Only a share's first and last runs can
// go on in another core, so it publishes their maxima and sums beside its order flag. After the one barrier, it adds
// the other cores' parts to those two denominators. If any core has seen an index fall, all start again with tables.
#include "edge_wise.h"
#include "segments.h"

namespace graph {

// A core's message is five rows: the header, then the maximum and the sum of its first run and of its last.
enum MessageRow : uint32_t { HEADER, FIRST_RUN, LAST_RUN = 3, MESSAGE_ROWS = 5 };
enum HeaderWord : uint32_t { SORTED, FIRST_GROUP, LAST_GROUP };
constexpr uint32_t MESSAGE_SIZE = MESSAGE_ROWS * COLUMNS;
constexpr uint32_t MESSAGE_PITCH_ROWS = LINE_ROWS;  // stores from different cores to one line would queue

class Segmented {
  public:
    __aicore__ inline Segmented(TPipe& pipe, const Tensors& gm, const GraphSoftmaxTilingData& tiling)
        : gm_(gm),
          core_(GetBlockIdx()),
          cores_(GetBlockNum()),
          share_(ShareOf(core_, tiling)),
          edges_(tiling.totalTask),
          coreNodes_(tiling.coreWorkspace),
          bufferRows_(tiling.singleLoopTaskCount) {
        pipe.InitBuffer(valuesBuf_, bufferRows_ * ROW_BYTES);
        runs_.Init(pipe, bufferRows_, share_.rows);
        pipe.InitBuffer(ownMessageBuf_, MESSAGE_ROWS * ROW_BYTES);
        pipe.InitBuffer(messagesBuf_, cores_ * MESSAGE_ROWS * ROW_BYTES);
        values_ = valuesBuf_.Get<float>();
        own_ = ownMessageBuf_.Get<float>();
        messages_ = messagesBuf_.Get<float>();
    }

    __aicore__ inline void Process() {
        const Trend trend = share_.rows > 0 ? runs_.Survey(gm_.index, share_.first, edges_) : Trend::ALWAYS_RISES;
        const bool sorted = trend != Trend::FALLS_SOMEWHERE;
        const LocalTensor<int32_t> header = own_.ReinterpretCast<int32_t>();
        Duplicate(header, -1, MESSAGE_SIZE);  // no group: nothing here goes on in another core
        header.SetValue(SORTED, sorted);
        if (trend == Trend::NEVER_FALLS) {
            SumOwnRuns();
        }
        Order<HardEvent::V_MTE3>();
        DataCopy(gm_.messages[core_ * MESSAGE_PITCH_ROWS * COLUMNS], header, MESSAGE_SIZE);
        if (trend == Trend::ALWAYS_RISES && share_.rows > 0) {  // every edge is alone in its group; src is not read
            FillRows(gm_.result, share_, 1.0f, values_, bufferRows_);
        }
        SyncAll();

        if (!sorted || !AllSorted()) {
            ThroughTables(trend);
        } else if (trend == Trend::NEVER_FALLS) {
            AddOtherParts();
            Normalise();
        }
    }

  private:
    // Leaves exp(src - its run's maximum) in values_, and each run's sum in its head row.
    __aicore__ inline void SumOwnRuns() {
        LoadRows(values_, gm_.src, share_);
        runs_.FindRuns();
        runs_.Prepare();
        own_.ReinterpretCast<int32_t>().SetValue(FIRST_GROUP, runs_.Group(0));
        own_.ReinterpretCast<int32_t>().SetValue(LAST_GROUP, runs_.Group(runs_.count - 1));
        Order<HardEvent::MTE2_V>();
        runs_.Reduce<Maximum>(values_);
        NoteEnds(0);
        Exponentiate();
        runs_.Reduce<Total>(values_);
        NoteEnds(1);
    }

    __aicore__ inline void NoteEnds(uint32_t row) {
        Adds(own_[(FIRST_RUN + row) * COLUMNS], runs_.HeadRow(0), 0.0f, COLUMNS);
        Adds(own_[(LAST_RUN + row) * COLUMNS], runs_.HeadRow(runs_.count - 1), 0.0f, COLUMNS);
    }

    __aicore__ inline void Exponentiate() {
        runs_.Spread();
        Sub(values_, values_, runs_.stats, share_.rows * COLUMNS);
        Exp(values_, values_, share_.rows * COLUMNS);
    }

    __aicore__ inline void Normalise() {
        runs_.Spread();
        DivideAndStore();
    }

    // A sum holds exp(0), so it is at least 1, and adding 1e-16 would not change it.
    __aicore__ inline void DivideAndStore() {
        Div(values_, values_, runs_.stats, share_.rows * COLUMNS);
        Order<HardEvent::V_MTE3>();
        StoreRows(gm_.result, values_, share_);
    }

    __aicore__ inline int32_t Header(uint32_t core, HeaderWord word) const {
        return messages_.ReinterpretCast<int32_t>().GetValue(core * MESSAGE_SIZE + word);
    }

    __aicore__ inline bool AllSorted() {
        const DataCopyParams packed{static_cast<uint16_t>(cores_), MESSAGE_ROWS, MESSAGE_PITCH_ROWS - MESSAGE_ROWS, 0};
        DataCopy(messages_.ReinterpretCast<int32_t>(), gm_.messages, packed);
        Order<HardEvent::MTE2_V>();
        // The least of all the flags, a message a repeat, lands on this core's own.
        const LocalTensor<int32_t> least = own_.ReinterpretCast<int32_t>();
        Min(least, messages_.ReinterpretCast<int32_t>(), least, 1, cores_, {1, 1, 1, 0, MESSAGE_ROWS, 0});
        return least.GetValue(SORTED) != 0;
    }

    // The first run's group may end the shares before this one, and the last run's may start those after it.
    __aicore__ inline void AddOtherParts() {
        uint32_t before = 0;
        while (before < core_ && Header(core_ - before - 1, LAST_GROUP) == runs_.Group(0)) {
            ++before;
        }
        uint32_t after = 0;
        while (core_ + after + 1 < cores_ && Header(core_ + after + 1, FIRST_GROUP) == runs_.Group(runs_.count - 1)) {
            ++after;
        }
        if (before > 0) {
            AddParts(0, own_[FIRST_RUN * COLUMNS], (core_ - before) * MESSAGE_ROWS + LAST_RUN, before);
        }
        if (after > 0) {
            AddParts(runs_.count - 1, own_[LAST_RUN * COLUMNS], (core_ + 1) * MESSAGE_ROWS + FIRST_RUN, after);
        }
    }

    // Another core's sum is relative to its own maximum: it counts here as sum * exp(its maximum - ours). The cap keeps
    // that finite, and bites only where our results are below 1e-26 anyway.
    __aicore__ inline void AddParts(uint32_t run, const LocalTensor<float>& ownMax, uint32_t maxRow, uint32_t parts) {
        const LocalTensor<float> terms = runs_.spare;
        Sub(terms, messages_[maxRow * COLUMNS], ownMax, COLUMNS, parts, {1, 1, 1, 1, MESSAGE_ROWS, 0});
        Mins(terms, terms, 60.0f, parts * COLUMNS);
        Exp(terms, terms, parts * COLUMNS);
        Mul(terms, terms, messages_[(maxRow + 1) * COLUMNS], COLUMNS, parts, {1, 1, 1, 1, 1, MESSAGE_ROWS});
        FoldRows<Total>(runs_.HeadRow(run), terms, parts);
    }

    // Any order of indices. Each core chooses its own path; all pass three more barriers.
    __aicore__ inline void ThroughTables(Trend trend) {
        const Span nodes{core_ * coreNodes_, coreNodes_};
        FillRows(gm_.maxTable, nodes, LOWEST, values_, bufferRows_ / 2);
        FillRows(gm_.sumTable, nodes, 0.0f, values_[bufferRows_ / 2 * COLUMNS], bufferRows_ / 2);
        if (share_.rows == 0) {  // this core only helps to fill
            SyncAll();
            SyncAll();
            SyncAll();
            return;
        }
        Order<HardEvent::MTE3_MTE2>();
        LoadRows(values_, gm_.src, share_);
        if (trend != Trend::NEVER_FALLS) {
            runs_.FindRuns();
        }
        if (runs_.count * 4 > share_.rows * 3) {  // folding would cost more than the few transfers that it saves
            EdgeByEdge();
            return;
        }
        if (trend != Trend::NEVER_FALLS) {
            runs_.Prepare();
        }
        RunByRun();
    }

    __aicore__ inline void RunByRun() {
        Order<HardEvent::MTE2_V>();
        runs_.Reduce<Maximum>(values_);
        SyncAll();
        Combine<Maximum>(gm_.maxTable);
        Exponentiate();
        runs_.Reduce<Total>(values_);
        Order<HardEvent::V_MTE3>();
        Combine<Total>(gm_.sumTable);
        Normalise();
    }

    __aicore__ inline void EdgeByEdge() {
        const LocalTensor<int32_t> index = runs_.spare.ReinterpretCast<int32_t>();
        const LocalTensor<float> stats = runs_.stats;
        const uint32_t rows = share_.rows;
        Order<HardEvent::V_MTE2>();
        LoadIndices(index, gm_.index, share_);
        SyncAll();
        ScatterRows<Maximum>(gm_.maxTable, values_, index, rows);
        SyncAll();
        PublishExps(gm_, values_, stats, index, rows);
        SyncAll();
        GatherRows(stats, gm_.sumTable, index, rows);
        Order<HardEvent::MTE2_V>();
        DivideAndStore();
    }

    // Turns each head row from its run's fold into its whole group's.
    template <typename Fold>
    __aicore__ inline void Combine(const GlobalTensor<float>& table) {
        Fold::SetAtomic();
        for (uint32_t run = 0; run < runs_.count; ++run) {
            DataCopy(table[runs_.Group(run) * COLUMNS], runs_.HeadRow(run), COLUMNS);
        }
        SetAtomicNone();
        SyncAll();
        for (uint32_t run = 0; run < runs_.count; ++run) {
            DataCopy(runs_.HeadRow(run), table[runs_.Group(run) * COLUMNS], COLUMNS);
        }
        Order<HardEvent::MTE2_V>();
    }

    Tensors gm_;
    uint32_t core_, cores_;
    Span share_;
    uint32_t edges_, coreNodes_, bufferRows_;
    Segments runs_;
    TBuf<TPosition::VECCALC> valuesBuf_, ownMessageBuf_, messagesBuf_;
    LocalTensor<float> values_, own_, messages_;
};

}  // namespace graph

extern "C" __global__ __aicore__ void graph_softmax(GM_ADDR src, GM_ADDR index, GM_ADDR result, GM_ADDR workspace,
                                                    GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);  // SyncAll needs it
    GET_TILING_DATA(tilingData, tiling);
    AscendC::TPipe pipe;
    graph::Segmented op(pipe, graph::Tensors(src, index, result, workspace, tilingData), tilingData);
    op.Process();
}
