// The rules of the 950's SIMT threads.
#include "bench.h"

// What a thread function is given: the buffers of Ub, and tensors in GM.
struct Given {
    __ubuf__ float *a, *b, *c;
    __gm__ float *x, *y, *zeros, *work;
    __gm__ int32_t* words;
    bool faulty;
};

struct Threads : Ub {
    Given g;

    __aicore__ explicit Threads(const Gm& gm)
        : Ub(gm),
          g{(__ubuf__ float*)a.GetPhyAddr(),
            (__ubuf__ float*)b.GetPhyAddr(),
            (__ubuf__ float*)c.GetPhyAddr(),
            x.GetPhyAddr(),
            y.GetPhyAddr(),
            zeros.GetPhyAddr(),
            work.GetPhyAddr(),
            words.GetPhyAddr(),
            bool(faulty)} {}
};
#define THREAD_CASE(name) CASE_ON(Threads, name)
#define T threadIdx.x

__simt_vf__ void Reverse(Given g) {
    __ubuf__ float tile[N];
    tile[T] = g.x[T];  // <- thread_race tile
    if (!g.faulty) asc_syncthreads();
    if (T == 0) g.c[0] = tile[N - 1];  // <- other
}
THREAD_CASE(threads_share_an_array) {  // chip = "950PR"
    asc_vf_call<Reverse>(dim3(N), g);
}

__simt_vf__ void Shift(Given g) {
    const float next = g.zeros[(T + 1) % N];  // <- other
    if (!g.faulty) asc_syncthreads();
    if (T == 40) g.zeros[T] = next + 1;  // <- thread_race zeros
}
THREAD_CASE(thread_overwrites_what_another_reads) {  // chip = "950PR"
    asc_vf_call<Shift>(dim3(N), g);
}

__simt_vf__ void UnusedQuotient(Given g) {
    const uint32_t rows = uint32_t(g.zeros[T]) + !g.faulty;
    [[maybe_unused]] volatile uint32_t row = (T + 7) / rows;  // <- division_by_zero
}
THREAD_CASE(thread_divides_by_zero_for_nothing) {  // chip = "950PR"
    asc_vf_call<UnusedQuotient>(dim3(N), g);
}

__simt_vf__ void StoredQuotient(Given g) {
    const int64_t rows = int64_t(g.zeros[T]) + !g.faulty;
    g.zeros[T] = float((T + 7) % rows);  // <- crash
}
THREAD_CASE(thread_stores_a_remainder_by_zero) {  // chip = "950PR"
    asc_vf_call<StoredQuotient>(dim3(N), g);
}

__simt_vf__ void SecondReader(Given g) {
    const float first = g.b[0];  // <- other
    g.faulty ? void(asc_activemask()) : asc_syncthreads();
    if (T == 32) g.b[0] = first + 1;  // <- thread_race bBuf
    g.c[T] = first;
}
THREAD_CASE(warp_call_orders_only_its_warp) {  // chip = "950PR"
    asc_vf_call<SecondReader>(dim3(64), g);
}

__simt_vf__ void LastWins(Given g) {
    g.c[0] = g.faulty ? g.x[T] : g.x[0];  // <- thread_race cBuf <- other
}
THREAD_CASE(threads_store_different_values) {  // chip = "950PR"
    asc_vf_call<LastWins>(dim3(2), g);
}

__simt_vf__ void Count(Given g) {
    asc_atomic_add(g.words, 1);  // <- other
    if (!g.faulty) asc_syncthreads();
    if (T == 63) g.c[0] = float(g.words[0]);  // <- thread_race words
}
THREAD_CASE(total_read_before_the_atomics_end) {  // chip = "950PR"
    asc_vf_call<Count>(dim3(64), g);
}

__simt_vf__ void ClearAndCount(Given g) {
    __ubuf__ int32_t total[1];
    if (T == 0) total[0] = 0;  // <- other
    if (!g.faulty) asc_syncthreads();
    asc_atomic_add(total, 1);  // <- thread_race total
}
THREAD_CASE(atomics_pass_the_store_that_clears) {  // chip = "950PR"
    asc_vf_call<ClearAndCount>(dim3(64), g);
}

__simt_vf__ void FirstBlockClears(Given g) {
    if (g.faulty && blockIdx.x == 0 && T == 0) g.zeros[0] = 0;  // <- other
    asc_syncthreads();
    asc_atomic_add(g.zeros, 1.0f);  // <- core_race zeros
}
THREAD_CASE(atomics_pass_another_block_that_clears) {  // chip = "950PR", blocks = 2
    asc_vf_call<FirstBlockClears>(dim3(2), g);
}

__simt_vf__ void Histogram(Given g) {
    __ubuf__ int32_t bins[8];
    if (!g.faulty && T < 8) bins[T] = -1;
    asc_syncthreads();
    asc_atomic_add(bins + T % 8, 1);  // <- uninitialised_read bins
}
THREAD_CASE(atomics_on_an_array_that_is_not_cleared) {  // chip = "950PR"
    asc_vf_call<Histogram>(dim3(64), g);
}

__simt_vf__ void Total(Given g) {
    asc_atomic_add(g.faulty ? g.work : g.zeros, g.x[T]);  // <- uninitialised_read work
}
THREAD_CASE(atomics_on_a_workspace_that_is_not_cleared) {  // chip = "950PR"
    asc_vf_call<Total>(dim3(64), g);
}

__simt_vf__ void Bytes16(Given g) {
    if (T == 0) g.work[0] = 1;                                    // <- other
    if (T == 1) ((__gm__ uint8_t*)g.work)[g.faulty ? 3 : 4] = 7;  // <- thread_race work
}
THREAD_CASE(byte_inside_a_word_of_another_thread) {  // chip = "950PR"
    asc_vf_call<Bytes16>(dim3(2), g);
}

__simt_vf__ void Overlapping(Given g) {
    g.y[(g.faulty ? 0 : blockIdx.x * blockDim.x) + T] = float(blockIdx.x);  // <- core_race y <- other
}
THREAD_CASE(blocks_of_threads_overlap) {  // chip = "950PR", blocks = 2
    asc_vf_call<Overlapping>(dim3(32), g);
}

__simt_vf__ void Repeating(Given g) {
    if (g.faulty || blockIdx.x == 0) g.y[T] = 5;  // <- repeated_store y <- other
}
THREAD_CASE(blocks_of_threads_repeat_a_store) {  // chip = "950PR", blocks = 2
    asc_vf_call<Repeating>(dim3(32), g);
}

__simt_vf__ void LastBlockSums(Given g) {
    __ubuf__ bool is_last;
    if (T == 5) g.work[blockIdx.x] = 1;  // <- other
    asc_syncthreads();
    if (T == 0) {
        g.faulty ? asc_threadfence_block() : asc_threadfence();
        is_last = asc_atomic_add(g.words, 1) == int32_t(gridDim.x) - 1;
    }
    asc_syncthreads();
    if (is_last && T < gridDim.x) g.y[T] = g.work[T];  // <- core_race work
}
THREAD_CASE(ticket_without_a_fence) {  // chip = "950PR", blocks = 4
    asc_vf_call<LastBlockSums>(dim3(64), g);
}

__simt_vf__ void ReadWork(Given g) {
    g.c[T] = g.work[T];  // <- core_race work
}
THREAD_CASE(thread_reads_what_another_block_copies) {  // chip = "950PR", blocks = 2
    if (block == 0) DataCopy(work, a, N);              // <- other
    if (!faulty) SyncAll();
    if (block == 1) asc_vf_call<ReadWork>(dim3(N), g);
}

__simt_vf__ void WriteWork(Given g) {
    g.work[T] = g.x[T];  // <- other
}
THREAD_CASE(copy_reads_what_threads_store) {  // chip = "950PR"
    asc_vf_call<WriteWork>(dim3(N), g);
    if (!faulty) SetFlag<HardEvent::V_MTE2>(0), WaitFlag<HardEvent::V_MTE2>(0);
    DataCopy(c, work, N);  // <- pipe_race work
}

__simt_vf__ void ReadB(Given g) {
    g.c[T] = g.b[T];  // <- pipe_race bBuf
}
THREAD_CASE(threads_read_before_the_load_ends) {  // chip = "950PR"
    DataCopy(b, x, N);                            // <- other
    if (!faulty) SetFlag<HardEvent::MTE2_V>(0), WaitFlag<HardEvent::MTE2_V>(0);
    asc_vf_call<ReadB>(dim3(N), g);
}

__simt_vf__ __launch_bounds__(512) void Unguarded(Given g) {
    if (!g.faulty && T >= N) return;
    const float first = g.x[T];   // <- gm_read_out_of_bounds x
    g.y[T] = first;               // <- gm_write_out_of_bounds y
    const float second = g.a[T];  // <- ub_read_out_of_bounds aBuf
    g.b[T] = second;              // <- ub_write_out_of_bounds bBuf
}
THREAD_CASE(thread_past_the_end) {  // chip = "950PR"
    asc_vf_call<Unguarded>(dim3(N + 1), g);
}

__simt_vf__ void PastTheArray(Given g) {
    __ubuf__ float rows[2][16];
    rows[T / 16][T % 16 + g.faulty] = 1;  // <- ub_write_out_of_bounds rows
}
THREAD_CASE(thread_past_a_shared_array) {  // chip = "950PR"
    asc_vf_call<PastTheArray>(dim3(32), g);
}

__simt_vf__ void NeverSet(Given g) {
    __ubuf__ float sums[32];
    if (!g.faulty) sums[T] = 0;
    g.c[T] = sums[T];  // <- uninitialised_read sums
}
THREAD_CASE(shared_array_that_nothing_has_written) {  // chip = "950PR"
    asc_vf_call<NeverSet>(dim3(32), g);
}

__simt_vf__ void ToAnInput(Given g) {
    (g.faulty ? g.x : g.y)[T] = 1;  // <- input_write x
}
THREAD_CASE(thread_writes_to_an_input) {  // chip = "950PR"
    asc_vf_call<ToAnInput>(dim3(32), g);
}

__simt_vf__ void Wide(Given g) {
    ((__gm__ float4*)g.y)[T] = *(__gm__ float4*)(g.x + (g.faulty ? 2 : 4));  // <- misaligned x
}
THREAD_CASE(vector_off_its_alignment) {  // chip = "950PR"
    asc_vf_call<Wide>(dim3(4), g);
}

__simt_vf__ void LeavesEarly(Given g) {
    if (g.faulty && T >= 48) return;
    asc_syncthreads();  // <- thread_deadlock
}
THREAD_CASE(barrier_that_some_threads_skip) {  // chip = "950PR"
    asc_vf_call<LeavesEarly>(dim3(64), g);
}

__simt_vf__ void Awaits(Given g) {
    volatile __gm__ int32_t* flag = g.words;
    if (blockIdx.x == 1 && T == 40) g.work[0] = 3, asc_threadfence(), *flag = g.faulty ? 2 : 1;
    if (blockIdx.x == 1 || T != 0) return;
    while (*flag != 1) continue;  // <- thread_deadlock
    g.c[0] = g.work[0];
}
THREAD_CASE(thread_polls_for_a_value_that_never_comes) {  // chip = "950PR", blocks = 2
    asc_vf_call<Awaits>(dim3(64), g);
}

template <int kBound>
__simt_vf__ LAUNCH_BOUND(kBound) void Bounded() {}
THREAD_CASE(more_threads_than_the_bound) {                // chip = "950PR"
    asc_vf_call<Bounded<128>>(dim3(16, faulty ? 9 : 8));  // <- thread_count
}

__simt_vf__ void Idle() {}
THREAD_CASE(more_threads_than_the_default_bound) {          // chip = "950PR"
    Simt::VF_CALL<Idle>(Simt::Dim3{faulty ? 1025 : 1024});  // <- thread_count
}

THREAD_CASE(buffers_leave_threads_no_cache) {  // chip = "950PR"
    TBuf<TPosition::VECCALC> large;
    pipe.InitBuffer(large, 213 * 1024 + (faulty ? 32 : 0));
    asc_vf_call<Idle>(dim3(32));  // <- simt_cache
}

THREAD_CASE(thread_index_outside_threads) {    // chip = "950PR"
    if (faulty) c.SetValue(0, float(int(T)));  // <- thread_scope
}

__simt_vf__ void Flags(Given g) {
    if (g.faulty) PipeBarrier<PIPE_ALL>();  // <- thread_scope
}
THREAD_CASE(scalar_call_inside_threads) {  // chip = "950PR"
    asc_vf_call<Flags>(dim3(32), g);
}

__simt_vf__ void Shuffles(Given g) {
    g.c[T] = asc_shfl_down(g.x[T], 1, g.faulty ? 12 : 16);  // <- parameter_range
}
THREAD_CASE(shuffle_of_an_odd_width) {  // chip = "950PR"
    asc_vf_call<Shuffles>(dim3(32), g);
}
