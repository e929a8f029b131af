// Flags, barriers and races inside one core.
#include "bench.h"

CASE(wait_with_no_set) {
    SetFlag<HardEvent::MTE2_V>(faulty ? EVENT_ID1 : EVENT_ID0);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);  // <- unmatched_wait
}

CASE(two_fetches_give_one_id) {
    const int first = faulty ? pipe.FetchEventID(HardEvent::V_S) : pipe.AllocEventID<HardEvent::V_S>();
    const int second = pipe.FetchEventID(HardEvent::V_S);
    SetFlag<HardEvent::V_S>(first);   // <- other
    SetFlag<HardEvent::V_S>(second);  // <- double_set
    WaitFlag<HardEvent::V_S>(first);
    WaitFlag<HardEvent::V_S>(second);
}

CASE(set_with_no_wait) {
    SetFlag<HardEvent::MTE3_V>(EVENT_ID0);  // <- leaked_flag
    if (!faulty) WaitFlag<HardEvent::MTE3_V>(EVENT_ID0);
}

CASE(id_six) {
    SetFlag<HardEvent::S_V>(faulty ? 6 : 5), WaitFlag<HardEvent::S_V>(faulty ? 6 : 5);  // <- reserved_event_id
}

CASE(id_eight) {
    SetFlag<HardEvent::S_V>(faulty ? 8 : 0), WaitFlag<HardEvent::S_V>(faulty ? 8 : 0);  // <- event_misuse
}

CASE(barrier_on_the_scalar_pipe) {
    pipe_barrier(faulty ? PIPE_S : PIPE_V);  // <- event_misuse
}

CASE(ids_never_released) {
    for (int i = 0; i < 9; ++i) {
        const TEventID id = pipe.AllocEventID<HardEvent::V_MTE3>();  // <- event_ids_exhausted
        if (!faulty) pipe.ReleaseEventID<HardEvent::V_MTE3>(id);
    }
}

CASE(compute_before_the_load_ends) {
    DataCopy(b, x, N);  // <- other
    if (!faulty) Order<HardEvent::MTE2_V>();
    Add(c, a, b, N);  // <- pipe_race bBuf
}

CASE(flag_in_the_wrong_direction) {
    Muls(b, a, 2.0f, N);  // <- other
    faulty ? Order<HardEvent::MTE3_V>() : Order<HardEvent::V_MTE3>();
    DataCopy(y, b, N);  // <- pipe_race bBuf
}

CASE(flag_set_before_the_work) {
    if (faulty) SetFlag<HardEvent::V_MTE2>(0);
    Muls(c, a, 2.0f, N);  // <- other
    if (!faulty) SetFlag<HardEvent::V_MTE2>(0);
    WaitFlag<HardEvent::V_MTE2>(0);
    DataCopy(a, x, N);  // <- pipe_race aBuf
}

CASE(overwrite_while_storing) {
    DataCopy(y, a, N);  // <- other
    faulty ? PipeBarrier<PIPE_MTE3>() : PipeBarrier<PIPE_ALL>();
    Duplicate(a, 0.0f, 1);  // <- pipe_race aBuf
}

CASE(load_while_storing) {
    DataCopy(y, a, N);  // <- other
    Order<HardEvent::MTE3_V>();
    if (!faulty) Order<HardEvent::V_MTE2>();  // order is transitive
    DataCopy(a, x, N);                        // <- pipe_race aBuf
}

CASE(two_loads_to_one_place) {
    DataCopy(c, x, 16);  // <- other
    if (!faulty) PipeBarrier<PIPE_MTE2>();
    DataCopy(c[8], x, 16);  // <- pipe_race cBuf
}

CASE(two_stores_to_one_byte) {
    DataCopyPad(y, a, Bytes(faulty ? 8 : 4));  // <- other
    DataCopyPad(y[1], b, Bytes(4));            // <- pipe_race y
}

CASE(read_back_from_gm) {
    DataCopy(work, a, N);  // <- other
    if (!faulty) Order<HardEvent::MTE3_MTE2>();
    DataCopy(c, work, N);  // <- pipe_race work
}

CASE(only_sync_is_in_a_loop_that_runs_zero_times) {
    DataCopy(b, x, N);  // <- other
    for (int i = 0; i < (faulty ? 0 : 1); ++i) Order<HardEvent::MTE2_V>();
    Adds(c, b, 1.0f, N);  // <- pipe_race bBuf
}

CASE(second_iteration_overwrites_the_first) {
    for (int i = 0; i < (faulty ? 2 : 1); ++i) {
        DataCopy(b, x[8 * i], 8);  // <- pipe_race bBuf
        Order<HardEvent::MTE2_V>();
        Adds(c[8 * i], b, 1.0f, 8);  // <- other
        PipeBarrier<PIPE_MTE2>();
    }
}

CASE(order_passes_through_the_compilers_flag) {
    DataCopy(b, x, 8);  // <- other
    (faulty ? a : b).GetValue(0);
    DataCopy(y, b, 8);  // <- pipe_race bBuf
}

CASE(scalar_read_of_finished_work_orders_nothing) {
    DataCopy(b, x, 8);  // <- other
    a.GetValue(0);
    if (!faulty) Order<HardEvent::MTE2_V>();
    Adds(c, b, 0.0f, 8);  // <- pipe_race bBuf
}

CASE(two_fills_share_their_scratch) {
    InitGlobalMemory(y, N, 1.0f);  // <- other
    if (!faulty) Order<HardEvent::MTE3_V>();
    InitGlobalMemory(work, N, 2.0f);  // <- pipe_race hidden scratch
}

CASE(atomic_after_a_plain_store) {
    DataCopy(y, a, 8);  // <- other
    if (!faulty) PipeBarrier<PIPE_MTE3>();
    SetAtomicAdd<float>();
    for (int i = 0; i < 2; ++i) DataCopy(y, b, 8);  // <- pipe_race y
    SetAtomicNone();
}

CASE(vector_after_vector_by_hand) {  // auto_sync = false
    Adds(b, a, 1.0f, N);             // <- other
    if (!faulty) PipeBarrier<PIPE_V>();
    Muls(c, b, 2.0f, N);  // <- pipe_race bBuf
}

CASE(scalar_after_vector_by_hand) {  // auto_sync = false
    Adds(b, a, 1.0f, N);             // <- other
    if (!faulty) Order<HardEvent::V_S>();
    c.SetValue(0, b.GetValue(0));  // <- pipe_race bBuf
}

CASE(store_after_scalar_by_hand) {  // auto_sync = false
    b.SetValue(0, 7.0f);            // <- other
    if (!faulty) Order<HardEvent::S_MTE3>();
    DataCopy(y, b, 8);  // <- pipe_race bBuf
}

CASE(vector_after_scalar_by_a_data_barrier) {  // auto_sync = false
    b.SetValue(0, 7.0f);                       // <- other
    faulty ? DataSyncBarrier<MemDsbT::DDR>() : DataSyncBarrier<MemDsbT::UB>();
    Adds(c, b, 1.0f, 8);  // <- pipe_race bBuf
}

CASE(composite_after_vector_by_hand) {  // auto_sync = false
    const uint32_t shape[] = {31, 8};
    Adds(b, a, 1.0f, N);  // <- other
    if (!faulty) PipeBarrier<PIPE_V>();
    ReduceSum<float, Pattern::Reduce::RA>(c, b, shape, true);  // <- pipe_race bBuf
}

// clang-format off
CASE(calls_over_several_lines) {
    DataCopyPad(  // <- other
        b,
        x,
        Bytes(32),
        DataCopyPadExtParams<float>{});
    if (!faulty) Order<HardEvent::MTE2_V>();
    Add(c,  // <- pipe_race bBuf
        a,
        b,
        8);
}
// clang-format on
