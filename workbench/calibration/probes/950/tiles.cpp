// SIMT threads that work on tiles in UB, and the transpose that does without them.
#include "../stream.h"

namespace probe {

constexpr uint32_t SIDE = 32, MOST_THREADS = 2048;
using Gm = __gm__ float*;
using Ub = __ubuf__ float*;

// `number` is the divisor, or its magic number.
template <bool BY_MAGIC>
__simt_vf__ __launch_bounds__(MOST_THREADS) inline void Divide(__ubuf__ uint32_t* y, __ubuf__ uint32_t* x,
                                                               uint32_t number, uint32_t shift, uint32_t total) {
    if (blockIdx.x * blockDim.x + threadIdx.x >= total) return;
    const uint32_t value = x[threadIdx.x];
    y[threadIdx.x] = BY_MAGIC ? (__umulhi(value, number) + value) >> shift : value / number;
}

__simt_vf__ __launch_bounds__(MOST_THREADS) inline void TurnInGm(Gm y, Gm x, uint32_t rows, uint32_t columns) {
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * columns; i += gridDim.x * blockDim.x)
        y[i % columns * rows + i / columns] = x[i];
}

// Each 1024 threads fetch a tile, and store it turned. A second buffer saves the barrier after that.
template <uint32_t THREADS>
__simt_vf__ __launch_bounds__(THREADS) inline void ThroughUb(Gm y, Gm x, Ub ub, uint32_t rows, uint32_t columns,
                                                             uint32_t pitch, uint32_t buffers) {
    constexpr uint32_t TILES = THREADS / (SIDE * SIDE);
    const uint32_t own = threadIdx.y / SIDE, down = threadIdx.y % SIDE, along = threadIdx.x, across = columns / SIDE;
    for (uint32_t number = blockIdx.x * TILES + own, slot = 0; number < rows / SIDE * across;
         number += gridDim.x * TILES, slot ^= buffers - 1) {
        const uint32_t top = number / across * SIDE, left = number % across * SIDE;
        const Ub tile = ub + (slot * TILES + own) * SIDE * pitch;
        tile[down * pitch + along] = x[(top + down) * columns + left + along];
        asc_syncthreads();
        y[(left + down) * rows + top + along] = tile[along * pitch + down];
        if (buffers == 1) asc_syncthreads();
    }
}

// Two tiles, one above the other.
__simt_vf__ __launch_bounds__(MOST_THREADS) inline void TurnInUb(Ub y, Ub x, uint32_t pitch) {
    const uint32_t first = threadIdx.y / SIDE * SIDE;
    y[threadIdx.y * SIDE + threadIdx.x] = x[(first + threadIdx.x) * pitch + threadIdx.y % SIDE];
}

}  // namespace probe

extern "C" __global__ __aicore__ void probe_thread_divide(GM_ADDR input, GM_ADDR output, uint32_t threads,
                                                          uint32_t total, uint32_t number, uint32_t shift) {
    const LocalTensor<uint32_t> in(TPosition::VECCALC, 0, threads), out(TPosition::VECCALC, threads * 4, threads);
    const auto x = (__ubuf__ uint32_t*)in.GetPhyAddr(), y = (__ubuf__ uint32_t*)out.GetPhyAddr();
    probe::LoadTile(in, probe::Global<uint32_t>(input)[GetBlockIdx() * threads], threads);
    probe::Order<HardEvent::MTE2_V>();
    shift ? asc_vf_call<probe::Divide<true>>(dim3(threads), y, x, number, shift, total)
          : asc_vf_call<probe::Divide<false>>(dim3(threads), y, x, number, shift, total);
    probe::Order<HardEvent::V_MTE3>();
    probe::StoreTile(probe::Global<uint32_t>(output)[GetBlockIdx() * threads], out, threads);
    PipeBarrier<PIPE_ALL>();
}

// With no buffers, it goes from GM to GM.
extern "C" __global__ __aicore__ void probe_thread_transpose(GM_ADDR input, GM_ADDR output, uint32_t threads,
                                                             uint32_t rows, uint32_t columns, uint32_t pitch,
                                                             uint32_t buffers) {
    using namespace probe;
    const Gm x = Gm(input), y = Gm(output);
    if (buffers == 0) return asc_vf_call<TurnInGm>(dim3(threads), y, x, rows, columns);
    const Ub ub = Ub(LocalTensor<float>(TPosition::VECCALC, 0, buffers * threads / SIDE * pitch).GetPhyAddr());
    const dim3 square(SIDE, threads / SIDE);
    threads == 1024 ? asc_vf_call<ThroughUb<1024>>(square, y, x, ub, rows, columns, pitch, buffers)
                    : asc_vf_call<ThroughUb<2048>>(square, y, x, ub, rows, columns, pitch, buffers);
}

// Transfers move the tiles, two at a time. With one buffer, the next loads wait for the stores.
extern "C" __global__ __aicore__ void probe_copied_transpose(GM_ADDR input, GM_ADDR output, uint32_t threads,
                                                             uint32_t rows, uint32_t columns, uint32_t pitch,
                                                             uint32_t buffers) {
    using namespace probe;
    const uint32_t across = columns / SIDE, room = 2 * SIDE * pitch;
    const LocalTensor<float> ub(TPosition::VECCALC, 0, 2 * buffers * room);
    const GlobalTensor<float> x = Global<float>(input), y = Global<float>(output);
    const DataCopyExtParams loads{SIDE, SIDE * 4, (columns - SIDE) * 4, (pitch - SIDE) / 8, 0};
    const DataCopyExtParams stores{SIDE, SIDE * 4, 0, (rows - SIDE) * 4, 0};
    SetEach<HardEvent::V_MTE2>(buffers);
    SetEach<HardEvent::MTE3_V>(buffers);
    for (uint32_t number = 2 * GetBlockIdx(), slot = 0; number < rows / SIDE * across;
         number += 2 * GetBlockNum(), slot ^= buffers - 1) {
        const uint32_t top = number / across * SIDE, left = number % across * SIDE;
        const LocalTensor<float> in = ub[2 * slot * room], out = in[room];
        WaitFlag<HardEvent::V_MTE2>(slot);
        for (uint32_t i = 0; i < 2; ++i) {
            DataCopyPad(in[i * SIDE * pitch], x[top * columns + left + i * SIDE], loads,
                        DataCopyPadExtParams<float>{false, 0, 0, 0});
        }
        probe::Order<HardEvent::MTE2_V>();
        WaitFlag<HardEvent::MTE3_V>(slot);
        asc_vf_call<TurnInUb>(dim3(SIDE, threads / SIDE), Ub(out.GetPhyAddr()), Ub(in.GetPhyAddr()), pitch);
        SetFlag<HardEvent::V_MTE2>(slot);
        probe::Order<HardEvent::V_MTE3>();
        for (uint32_t i = 0; i < 2; ++i) DataCopyPad(y[(left + i * SIDE) * rows + top], out[i * SIDE * SIDE], stores);
        SetFlag<HardEvent::MTE3_V>(slot);
        if (buffers == 1) probe::Order<HardEvent::MTE3_MTE2>();
    }
    WaitEach<HardEvent::V_MTE2>(buffers);
    WaitEach<HardEvent::MTE3_V>(buffers);
    PipeBarrier<PIPE_ALL>();
}
