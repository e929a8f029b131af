// Kernels in which one number changes how much a mechanism costs.
#include "kernel_operator.h"

constexpr uint32_t kTurns = 16;

__simt_vf__ void Strided(__gm__ float* x, __gm__ float* y, uint32_t stride) {
    for (uint32_t at = threadIdx.x; at < kTurns * blockDim.x; at += blockDim.x) y[at] = x[at * stride];
}

__simt_vf__ void Banked(__gm__ float* y, uint32_t stride) {
    __ubuf__ float tile[32 * 66];
    for (uint32_t at = threadIdx.x; at < 32 * 66; at += blockDim.x) tile[at] = float(at);
    asc_syncthreads();
    float sum = 0;
    for (uint32_t turn = 0; turn < 32; ++turn) sum += tile[threadIdx.x % 32 * stride + turn];
    y[threadIdx.x] = sum;
}

// Runs of `together` threads take the same arm.
__simt_vf__ void Diverging(__gm__ float* y, uint32_t together) {
    float value = float(threadIdx.x);
    if (threadIdx.x / together % 2) {
        for (uint32_t turn = 0; turn < 64; ++turn) value = sinf(value);
    } else {
        for (uint32_t turn = 0; turn < 64; ++turn) value = cosf(value);
    }
    y[threadIdx.x] = value;
}

__simt_vf__ void Contending(__gm__ float* y, uint32_t lines) {
    y[8192 + blockIdx.x * blockDim.x + threadIdx.x] = asc_atomic_add(y + threadIdx.x % lines * 32, 1.0f);
}

__simt_vf__ void Chained(__gm__ float* x, __gm__ float* y, uint32_t is_dependent) {
    const uint32_t t = threadIdx.x;
    if (is_dependent) {
        y[t] = x[12288 + t + uint32_t(x[8192 + t + uint32_t(x[4096 + t + uint32_t(x[t])])])];
    } else {
        const float guarded = t < 31 ? x[12288 + t] : 0;
        y[t] = guarded + x[t] + x[4096 + t] + x[8192 + t];
    }
}

__global__ __aicore__ void costs(__gm__ float* x, __gm__ float* y, uint32_t which, uint32_t threads, uint32_t number) {
    if (which == 0) asc_vf_call<Strided>(dim3(threads), x, y, number);
    if (which == 1) asc_vf_call<Banked>(dim3(threads), y, number);
    if (which == 2) asc_vf_call<Diverging>(dim3(threads), y, number);
    if (which == 3) asc_vf_call<Contending>(dim3(threads), y, number);
    if (which == 4) asc_vf_call<Chained>(dim3(threads), x, y, number);
}
