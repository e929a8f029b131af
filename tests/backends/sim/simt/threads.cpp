// Pure SIMT kernels in one build: `which` chooses. Each thread's results go to its own row of `out`.
#include "simt_api/asc_simt.h"
#include "simt_api/cooperative_groups.h"

extern __ubuf__ int32_t dynamic[];

namespace cg = cooperative_groups;
constexpr int kColumns = 16;

template <class... Values>
__aicore__ inline void put(int32_t* row, Values... values) {
    ((*row++ = int32_t(values)), ...);
}

__attribute__((noinline)) __aicore__ int32_t neighbour(int32_t value) { return asc_shfl_xor(value, 1); }

__aicore__ inline void diverge(int32_t* row, int32_t t) {
    uint32_t inside = 0, in_loop = 0, in_branch = 0;
    if (t % 3 == 0) inside = asc_activemask();
    const uint32_t joined = asc_activemask();
    for (int turn = 0; turn <= t % 4; ++turn) {
        in_loop += __popc(asc_activemask());
        if ((t + turn) % 2) in_branch += __popc(asc_activemask());
    }
    put(row, inside, joined, in_loop, in_branch, asc_activemask(), neighbour(t));
}

__aicore__ inline void update(int32_t* shared, int32_t* row, int32_t t) {
    __ubuf__ int32_t near[2];
    if (t == 0) near[0] = near[1] = 0;
    asc_syncthreads();
    asc_atomic_add(&near[t % 2], t);
    put(row, asc_atomic_add(shared, 1));
    asc_atomic_sub(shared + 1, t);
    asc_atomic_max(shared + 2, t % 50 - 7);
    asc_atomic_min(shared + 3, t % 50 - 7);
    asc_atomic_or(shared + 4, 1 << t % 20);
    asc_atomic_xor(shared + 5, t * t);
    asc_atomic_inc((uint32_t*)shared + 6, 9u);
    asc_atomic_dec((uint32_t*)shared + 7, 9u);
    asc_atomic_add((float*)shared + 8, 0.5f);
    asc_atomic_add((half2*)shared + 9, make_half2(1, -2));
    asc_atomic_add((int64_t*)shared + 5, int64_t(1) << 31);
    asc_syncthreads();
    if (t < 2) asc_atomic_add(shared + 12 + t, near[t]);
}

// A lock around a plain sum, and then a barrier of all blocks.
__aicore__ inline void lock(int32_t* shared, int32_t* row, int32_t t) {
    if (t % 32 == 0) {
        while (asc_atomic_cas(shared, 0, 1) != 0) continue;
        shared[1] += 1;
        asc_threadfence();
        asc_atomic_exch(shared, 0);
    }
    asc_syncthreads();
    if (t == 0) {
        asc_threadfence();
        asc_atomic_add(shared + 2, 1);
        while (asc_ldcg(shared + 2) < int32_t(gridDim.x)) continue;
    }
    asc_syncthreads();
    put(row, shared[1], blockIdx.x);
}

__aicore__ inline void in_step(int32_t* row, int32_t t) {
    __ubuf__ volatile int32_t sums[64];
    sums[t] = t, sums[t + 32] = 0;
    for (int step = 16; step; step /= 2) sums[t] = sums[t] + sums[t + step];
    put(row, sums[0]);
}

__aicore__ inline void in_groups(int32_t* row, int32_t t) {
    const auto block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<8>(block);
    const auto odd = cg::binary_partition(tile, t % 2);
    block.sync();
    put(row, block.thread_rank(), tile.thread_rank(), tile.meta_group_rank(), tile.shfl(t, 3), tile.shfl_down(t, 2),
        tile.shfl_up(t, 2), tile.ballot(t % 8 < 3), odd.size(), odd.shfl(t, 1));
}

__global__ __launch_bounds__(2048) void threads(int32_t* out, int32_t* shared, uint32_t which) {
    const int32_t count = blockDim.x * blockDim.y * blockDim.z;
    const int32_t t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int32_t* row = out + (((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * count + t) * kColumns;
    if (which == 0) put(row, threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y, blockIdx.z, laneid());
    if (which == 1) {
        dynamic[t] = t + 10000 * blockIdx.x;
        asc_syncthreads();
        put(row, dynamic[count - 1 - t], dynamic[1]);
    }
    if (which == 2) {
        put(row, asc_shfl(t, 3, 8), asc_shfl_up(t, 2, 16), asc_shfl_down(t, 2, 16), asc_shfl_xor(t, 5),
            asc_ballot(t % 3 == 0), asc_any(t == 40), asc_all(t != 40), asc_reduce_add(t), asc_reduce_max(-t),
            asc_reduce_min(float(t)), asc_shfl(int64_t(t) << 40, 1) >> 40, lanemask_lt());
    }
    if (which == 3) diverge(row, t);
    if (which == 4) update(shared, row, t);
    if (which == 5) lock(shared, row, t);
    if (which == 6) in_step(row, t);
    if (which == 7) in_groups(row, t);
}
