// Probes that only move data.
#include "stream.h"

namespace probe {

struct FillSteps {
    __aicore__ inline void Run(const LocalTensor<float>& out, const LocalTensor<float>&, uint32_t,
                               uint32_t count) const {
        Duplicate(out, 1.0f, count);
    }
};

}  // namespace probe

// Tiles of a matrix of halves, loaded one after another into one buffer with no waits. Nothing reads them.
// A block starts at row `firstRow` times its index, takes `ownRows` rows, and wraps round at the matrix's end.
extern "C" __global__ __aicore__ void probe_strided_read(GM_ADDR x, uint32_t rows, uint32_t columns, uint32_t firstRow,
                                                         uint32_t ownRows, uint32_t tileRows, uint32_t tileColumns,
                                                         uint32_t passes, uint32_t slices, uint32_t bypass) {
    TPipe pipe;
    const GlobalTensor<half> matrix = probe::Global<half>(x, bypass);
    const LocalTensor<half> ub = probe::Local<half>(pipe, tileRows * tileColumns);
    const uint32_t sliceColumns = columns / slices;
    for (uint32_t sweep = 0; sweep < slices * passes; ++sweep) {
        const uint32_t left = sweep / passes * sliceColumns;
        const probe::Walk walk{left, left + sliceColumns, tileColumns, tileColumns};
        for (uint32_t row = 0; row < ownRows; row += tileRows) {
            const GlobalTensor<half> band = matrix[(uint32_t(GetBlockIdx()) * firstRow + row) % rows * columns];
            for (uint32_t at = walk.first; at < walk.end; at += walk.step) {
                const uint32_t width = walk.CountAt(at);
                DataCopyPad(ub, band[at], DataCopyExtParams{uint16_t(tileRows), width * 2, (columns - width) * 2, 0, 0},
                            DataCopyPadExtParams<half>{false, 0, 0, 0});
            }
        }
    }
}

extern "C" __global__ __aicore__ void probe_copy_through(GM_ADDR x, GM_ADDR y, uint32_t totalBytes,
                                                         uint32_t tileBytes) {
    TPipe pipe;
    const GlobalTensor<uint8_t> from = probe::Global<uint8_t>(x), to = probe::Global<uint8_t>(y);
    const LocalTensor<uint8_t> ub = probe::Local<uint8_t>(pipe, 2 * tileBytes);
    const probe::Walk walk = probe::GridStride(totalBytes, tileBytes);
    probe::SetEach<HardEvent::MTE3_MTE2>(2);
    for (uint32_t at = walk.first, slot = 0; at < walk.end; at += walk.step, slot ^= 1) {
        WaitFlag<HardEvent::MTE3_MTE2>(slot);
        PipeBarrier<PIPE_MTE2>();
        probe::LoadTile(ub[slot * tileBytes], from[at], walk.CountAt(at));
        probe::Order<HardEvent::MTE2_MTE3>();
        PipeBarrier<PIPE_MTE3>();
        probe::StoreTile(to[at], ub[slot * tileBytes], walk.CountAt(at));
        SetFlag<HardEvent::MTE3_MTE2>(slot);
    }
    probe::WaitEach<HardEvent::MTE3_MTE2>(2);
}

// Each block ends by writing the first 32 B of its first buffer to a line of its own.
extern "C" __global__ __aicore__ void probe_read_only(GM_ADDR x, GM_ADDR tokens, uint32_t totalBytes,
                                                      uint32_t tileBytes, uint32_t isFlat) {
    TPipe pipe;
    const GlobalTensor<uint8_t> from = probe::Global<uint8_t>(x);
    const LocalTensor<uint8_t> ub = probe::Local<uint8_t>(pipe, 2 * tileBytes);
    const probe::Walk walk = isFlat ? probe::OwnRange(totalBytes, tileBytes) : probe::GridStride(totalBytes, tileBytes);
    probe::SetEach<HardEvent::V_MTE2>(2);
    for (uint32_t at = walk.first, slot = 0; at < walk.end; at += walk.step, slot ^= 1) {
        WaitFlag<HardEvent::V_MTE2>(slot);
        PipeBarrier<PIPE_MTE2>();
        probe::LoadTile(ub[slot * tileBytes], from[at], walk.CountAt(at));
        probe::Order<HardEvent::MTE2_V>();
        SetFlag<HardEvent::V_MTE2>(slot);
    }
    probe::WaitEach<HardEvent::V_MTE2>(2);
    probe::Order<HardEvent::MTE2_MTE3>();
    if (walk.first < walk.end) probe::StoreTile(probe::Global<uint8_t>(tokens)[GetBlockIdx() * 512], ub, 32);
}

// Neighbouring blocks store neighbouring pieces. With one float a block, it is the empty kernel.
extern "C" __global__ __aicore__ void probe_tiny_store(GM_ADDR y, uint32_t total, uint32_t piece) {
    TPipe pipe;
    const GlobalTensor<float> output = probe::Global<float>(y);
    probe::Stream<0, probe::Author::COMPILER>(pipe, &output, output, probe::GridStride(total, piece), 2, 0,
                                              probe::FillSteps{});
}
