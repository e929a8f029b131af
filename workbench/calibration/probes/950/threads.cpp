// SIMT threads that go straight to GM.
#include "../stream.h"

namespace probe {

constexpr uint32_t MOST_THREADS = 2048;

__simt_callee__ inline uint32_t OwnThread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__simt_callee__ inline uint32_t AllThreads() { return gridDim.x * blockDim.x; }

__simt_vf__ __launch_bounds__(MOST_THREADS) inline void Nothing() {}

__simt_vf__ __launch_bounds__(MOST_THREADS) inline void CopyEach(__gm__ float* y, __gm__ float* x, uint32_t total) {
    for (uint32_t i = OwnThread(); i < total; i += AllThreads()) y[i] = x[i];
}

template <class T>
__simt_vf__ __launch_bounds__(1024) inline void AddEach(__gm__ T* z, __gm__ T* x, __gm__ T* y, uint32_t total) {
    for (uint32_t i = OwnThread(); i < total; i += AllThreads()) z[i] = x[i] + y[i];
}

__simt_vf__ __launch_bounds__(MOST_THREADS) inline void LookUp(__gm__ float* y, __gm__ float* table,
                                                               __gm__ uint32_t* places, uint32_t size, uint32_t total) {
    for (uint32_t i = OwnThread(); i < total; i += AllThreads()) {
        const uint32_t place = places[i];
        y[i] = table[place < size ? place : 0];
    }
}

template <class T, bool USES_RESULT>
__simt_vf__ __launch_bounds__(MOST_THREADS) inline void CountInGm(__gm__ T* counters, uint32_t addresses) {
    __gm__ T* own = counters + OwnThread() % addresses;
    if constexpr (USES_RESULT) {
        if (asc_atomic_add(own, T(1)) < 0) asc_atomic_add(own, T(1));  // no counter is below 0
    } else {
        asc_atomic_add(own, T(1));
    }
}

template <bool USES_RESULT>
__simt_vf__ __launch_bounds__(MOST_THREADS) inline void CountInUb(__gm__ int32_t* total, __ubuf__ int32_t* counter,
                                                                  uint32_t isSummed) {
    if (threadIdx.x == 0) *counter = 0;
    asc_syncthreads();
    if constexpr (USES_RESULT) {
        if (asc_atomic_add(counter, 1) < 0) asc_atomic_add(counter, 1);
    } else {
        asc_atomic_add(counter, 1);
    }
    if (!isSummed) return;
    asc_syncthreads();
    if (threadIdx.x == 0) asc_atomic_add(total, *counter);
}

template <class T>
__aicore__ inline void Count(GM_ADDR counters, uint32_t threads, uint32_t addresses, uint32_t usesResult) {
    usesResult ? asc_vf_call<CountInGm<T, true>>(dim3(threads), (__gm__ T*)counters, addresses)
               : asc_vf_call<CountInGm<T, false>>(dim3(threads), (__gm__ T*)counters, addresses);
}

}  // namespace probe

extern "C" __global__ __aicore__ void probe_idle_threads(GM_ADDR x, uint32_t threads, uint32_t calls) {
    for (uint32_t i = 0; i < calls; ++i) asc_vf_call<probe::Nothing>(dim3(threads));
}

extern "C" __global__ __aicore__ void probe_thread_copy(GM_ADDR x, GM_ADDR y, uint32_t threads, uint32_t total) {
    asc_vf_call<probe::CopyEach>(dim3(threads), (__gm__ float*)y, (__gm__ float*)x, total);
}

extern "C" __global__ __aicore__ void probe_thread_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t threads,
                                                       uint32_t total, uint32_t inPairs) {
    using One = __gm__ half*;
    using Two = __gm__ half2*;
    inPairs ? asc_vf_call<probe::AddEach<half2>>(dim3(threads), Two(z), Two(x), Two(y), total / 2)
            : asc_vf_call<probe::AddEach<half>>(dim3(threads), One(z), One(x), One(y), total);
}

extern "C" __global__ __aicore__ void probe_thread_gather(GM_ADDR table, GM_ADDR places, GM_ADDR y, uint32_t threads,
                                                          uint32_t size, uint32_t total) {
    asc_vf_call<probe::LookUp>(dim3(threads), (__gm__ float*)y, (__gm__ float*)table, (__gm__ uint32_t*)places, size,
                               total);
}

extern "C" __global__ __aicore__ void probe_count_in_gm(GM_ADDR counters, uint32_t threads, uint32_t addresses,
                                                        uint32_t usesResult, uint32_t isWide) {
    isWide ? probe::Count<int64_t>(counters, threads, addresses, usesResult)
           : probe::Count<int32_t>(counters, threads, addresses, usesResult);
}

extern "C" __global__ __aicore__ void probe_count_in_ub(GM_ADDR total, uint32_t threads, uint32_t usesResult,
                                                        uint32_t isSummed) {
    TPipe pipe;
    const auto counter = (__ubuf__ int32_t*)probe::Local<int32_t>(pipe, 8).GetPhyAddr();
    usesResult ? asc_vf_call<probe::CountInUb<true>>(dim3(threads), (__gm__ int32_t*)total, counter, isSummed)
               : asc_vf_call<probe::CountInUb<false>>(dim3(threads), (__gm__ int32_t*)total, counter, isSummed);
}
