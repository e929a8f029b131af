// The middle phase of an edge-wise path, which both reads a table and writes one, and so can keep two pipes busy.
#pragma once

#include "common.h"

namespace graph {

constexpr uint32_t PIPELINE_ROWS = 32;  // edges gathered while the ones before them are scattered

static_assert(PIPELINE_ROWS > 0, "PIPELINE_ROWS must be positive");

// Turns each row of `values` into exp(row - its group's maximum), and adds that to its group's sum. MTE2 gathers the
// next few edges' maxima into `maxima` while MTE3 is still adding these.
__aicore__ inline void PublishExps(const Tensors& gm, const LocalTensor<float>& values,
                                   const LocalTensor<float>& maxima, const LocalTensor<int32_t>& index, uint32_t rows) {
    GatherRows(maxima, gm.maxTable, index, min(rows, PIPELINE_ROWS));
    for (uint32_t done = 0; done < rows; done += PIPELINE_ROWS) {
        const uint32_t count = min(rows - done, PIPELINE_ROWS);
        const uint32_t next = done + count;
        const LocalTensor<float> part = values[done * COLUMNS];
        Order<HardEvent::MTE2_V>();
        Sub(part, part, maxima[done * COLUMNS], count * COLUMNS);
        Exp(part, part, count * COLUMNS);
        if (next < rows) {
            GatherRows(maxima[next * COLUMNS], gm.maxTable, index[next], min(rows - next, PIPELINE_ROWS));
        }
        Order<HardEvent::V_MTE3>();
        ScatterRows<Total>(gm.sumTable, part, index[done], count);
    }
}

}  // namespace graph
