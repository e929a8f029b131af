// What every GraphSoftmax kernel shares: the split of edges over cores, and moving rows between UB and global memory.
//
// The compiler's auto-sync, on by default, orders vector calls among themselves and scalar access against every pipe.
// The kernels order the rest (MTE2, V and MTE3 against each other) with Order<>.
#pragma once

#include "kernel_operator.h"

namespace graph {
using namespace AscendC;

// A row of 8 floats is exactly one 32 B block, so any row is a legal start for a transfer or a vector operand.
constexpr uint32_t COLUMNS = 8;
constexpr uint32_t ROW_BYTES = COLUMNS * sizeof(float);
constexpr uint32_t LINE_ROWS = 16;    // global memory is served in lines of 512 B
constexpr uint32_t LANES = 64;        // 4 B elements in one vector repeat
constexpr uint32_t MAX_REPEAT = 255;  // the repeat count is 8 bits wide, and 256 would silently do nothing
constexpr float LOWEST = -3.4028234e38f;
constexpr float EPSILON = 1e-16f;

// Later work on the event's second pipe waits for all earlier work on its first.
template <HardEvent EVENT>
__aicore__ inline void Order() {
    const event_t id = static_cast<event_t>(GetTPipePtr()->FetchEventID(EVENT));
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}

// Consecutive edges.
struct Span {
    uint32_t first;
    uint32_t rows;
};

// Edges are split evenly, the first bigCoreCount cores taking one more. With few edges, a share can be empty.
__aicore__ inline Span ShareOf(uint32_t core, const GraphSoftmaxTilingData& tiling) {
    if (core < tiling.bigCoreCount) {
        return {core * tiling.coreTask, tiling.coreTask};
    }
    return {core * (tiling.coreTask - 1) + tiling.bigCoreCount, tiling.coreTask - 1};
}

// The tile that starts `done` rows into a share.
__aicore__ inline Span TileOf(Span share, uint32_t done, uint32_t tileRows) {
    return {share.first + done, min(tileRows, share.rows - done)};
}

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

// DataCopy would round the size down to 8 indices; DataCopyPad moves exactly these bytes.
__aicore__ inline void LoadIndices(const LocalTensor<int32_t>& dst, const GlobalTensor<int32_t>& index, Span span) {
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(span.rows * sizeof(int32_t)), 0, 0, 0};
    DataCopyPad(dst, index[span.first], bytes, DataCopyPadExtParams<int32_t>{false, 0, 0, 0});
}

// The same, one place further on and behind a -1, which is below every node: dst[i] is the index before row i's.
__aicore__ inline void LoadIndicesAfterPad(const LocalTensor<int32_t>& dst, const GlobalTensor<int32_t>& index,
                                           Span span) {
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(span.rows * sizeof(int32_t)), 0, 0, 0};
    DataCopyPad(dst, index[span.first], bytes, DataCopyPadExtParams<int32_t>{true, 1, 0, -1});
}

// Packs those of src's first `count` elements whose bit is set, and returns how many they are.
__aicore__ inline uint32_t Compact(const LocalTensor<int32_t>& dst, const LocalTensor<int32_t>& src,
                                   const LocalTensor<uint32_t>& bits, uint32_t count) {
    uint64_t kept = 0;
    GatherMask(dst, src, bits, true, count, GatherMaskParams{1, 1, 8, 8}, kept);
    return static_cast<uint32_t>(kept);
}

__aicore__ inline void LoadRows(const LocalTensor<float>& dst, const GlobalTensor<float>& src, Span span) {
    DataCopy(dst, src[span.first * COLUMNS], span.rows * COLUMNS);
}

__aicore__ inline void StoreRows(const GlobalTensor<float>& dst, const LocalTensor<float>& src, Span span) {
    DataCopy(dst[span.first * COLUMNS], src, span.rows * COLUMNS);
}

// The two ways to fold the rows of a group into one: in a vector call, down a block of rows, and in global memory.
struct Maximum {
    static constexpr float IDENTITY = LOWEST;
    template <typename... Args>
    __aicore__ static inline void Apply(const Args&... args) {
        Max(args...);
    }
    template <typename... Args>
    __aicore__ static inline void Reduce(const Args&... args) {
        ReduceMax<float, Pattern::Reduce::RA>(args...);
    }
    __aicore__ static inline void SetAtomic() { SetAtomicMax<float>(); }
};

struct Total {
    static constexpr float IDENTITY = 0.0f;
    template <typename... Args>
    __aicore__ static inline void Apply(const Args&... args) {
        Add(args...);
    }
    template <typename... Args>
    __aicore__ static inline void Reduce(const Args&... args) {
        ReduceSum<float, Pattern::Reduce::RA>(args...);
    }
    __aicore__ static inline void SetAtomic() { SetAtomicAdd<float>(); }
};

// Folds up to 255 rows into `row` with one call: a row a repeat, into a destination that stands still. With the
// destination as second source, this is the one overlap between repeats that A2 allows.
template <typename Fold>
__aicore__ inline void FoldRows(const LocalTensor<float>& row, const LocalTensor<float>& rows, uint32_t count) {
    Fold::Apply(row, rows, row, COLUMNS, count, BinaryRepeatParams{1, 1, 1, 0, 1, 0});
}

// Folds row i into table[groups[i]]: one 32 B atomic transfer a row.
template <typename Fold>
__aicore__ inline void ScatterRows(const GlobalTensor<float>& table, const LocalTensor<float>& rows,
                                   const LocalTensor<int32_t>& groups, uint32_t count) {
    Fold::SetAtomic();
    for (uint32_t i = 0; i < count; ++i) {
        DataCopy(table[groups.GetValue(i) * COLUMNS], rows[i * COLUMNS], COLUMNS);
    }
    SetAtomicNone();  // the mode would otherwise apply to every later store of this core
}

// Reads table[groups[i]] into row i: one 32 B transfer a row.
__aicore__ inline void GatherRows(const LocalTensor<float>& rows, const GlobalTensor<float>& table,
                                  const LocalTensor<int32_t>& groups, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
        DataCopy(rows[i * COLUMNS], table[groups.GetValue(i) * COLUMNS], COLUMNS);
    }
}

// Sets the rows `span` of a table to `value`, by storing the first patternRows rows of `pattern` again and again.
__aicore__ inline void FillRows(const GlobalTensor<float>& table, Span span, float value,
                                const LocalTensor<float>& pattern, uint32_t patternRows) {
    Duplicate(pattern, value, min(patternRows, span.rows) * COLUMNS);
    Order<HardEvent::V_MTE3>();
    // A store that starts inside a line costs one more line, so each ends on a line boundary where it can.
    const uint64_t firstRow = reinterpret_cast<uint64_t>(table.GetPhyAddr()) / ROW_BYTES + span.first;
    for (uint32_t done = 0; done < span.rows;) {
        const uint32_t excess = patternRows < LINE_ROWS ? 0 : (firstRow + done + patternRows) % LINE_ROWS;
        const Span part = TileOf(span, done, span.rows - done > patternRows ? patternRows - excess : patternRows);
        StoreRows(table, pattern, part);
        done += part.rows;
    }
}

// The kernel's arguments. The workspace holds a max table and a sum table, each with one row a node, and then what
// the cores tell each other.
struct Tensors {
    __aicore__ inline Tensors(GM_ADDR srcGm, GM_ADDR indexGm, GM_ADDR resultGm, GM_ADDR workspace,
                              const GraphSoftmaxTilingData& tiling)
        : src(Global<float>(srcGm)),
          index(Global<int32_t>(indexGm)),
          result(Global<float>(resultGm)),
          maxTable(Global<float>(workspace)),
          sumTable(Global<float>(workspace + tiling.totalWorkspace * ROW_BYTES)),
          messages(Global<int32_t>(workspace + 2 * tiling.totalWorkspace * ROW_BYTES)) {}

    GlobalTensor<float> src;
    GlobalTensor<int32_t> index;
    GlobalTensor<float> result;
    GlobalTensor<float> maxTable;
    GlobalTensor<float> sumTable;
    GlobalTensor<int32_t> messages;
};

}  // namespace graph
