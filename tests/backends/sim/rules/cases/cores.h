// Races, barriers and the scalar cache, between cores.
#include "bench.h"

CASE(tails_rounded_up_meet) {                               // blocks = 4
    DataCopyPad(y[7 * block], a, Bytes(faulty ? 32 : 28));  // <- core_race y <- other
}

CASE(read_without_a_barrier) {             // blocks = 2
    if (block == 0) DataCopy(work, a, 8);  // <- other
    faulty ? PipeBarrier<PIPE_ALL>() : SyncAll();
    if (block == 1) DataCopy(c, work, 8);  // <- core_race work
}

CASE(overwrite_what_another_reads) {  // blocks = 2
    if (block == 0) DataCopy(b, zeros, 8);
    if (block == 1) DataCopy(c, zeros, 8);  // <- other
    faulty ? PipeBarrier<PIPE_ALL>() : SyncAll();
    if (block == 0) DataCopy(zeros, a, 8);  // <- core_race zeros
}

CASE(sum_without_atomics) {  // blocks = 40
    Duplicate(b, float(block), 8);
    Order<HardEvent::V_MTE3>();
    if (!faulty) SetAtomicAdd<float>();
    DataCopy(zeros, b, 8);  // <- core_race zeros <- other
    SetAtomicNone();
}

CASE(every_block_stores_the_same_bytes) {          // blocks = 4
    if (faulty || block == 0) DataCopy(y, a, 64);  // <- repeated_store y <- other
    SyncAll();
    DataCopy(c, y, 64);
}

CASE(stores_that_differ_in_their_last_element) {  // blocks = 2
    a.SetValue(63, float(block));
    Order<HardEvent::S_MTE3>();
    if (faulty || block == 0) DataCopy(y, a, 64);  // <- core_race y <- other
}

CASE(clearing_races_with_atomics) {                    // blocks = 3
    if (block == 0) InitGlobalMemory(zeros, 8, 0.0f);  // <- other
    if (!faulty) SyncAll();
    SetAtomicAdd<float>();
    DataCopy(zeros, a, 8);  // <- core_race zeros
    SetAtomicNone();
}

CASE(later_waves_are_not_ordered) {                                        // blocks = 100
    DataCopyPad(y[faulty ? block % 99 : block], block ? a : b, Bytes(4));  // <- core_race y <- other
}

CASE(one_block_skips_the_barrier) {        // blocks = 4
    if (!faulty || block != 2) SyncAll();  // <- barrier_deadlock
}

CASE(more_blocks_than_cores_at_a_barrier) {  // blocks = 41, twin = { blocks = 40 }
    SyncAll();                               // <- barrier_deadlock
}

CASE(software_barrier_on_garbage) {                                 // blocks = 4
    SyncAll(faulty ? work.ReinterpretCast<int32_t>() : words, bi);  // <- dirty_sync_workspace work
}

CASE(software_barrier_skipped) {                    // blocks = 4
    if (!faulty || block != 3) SyncAll(words, bi);  // <- barrier_deadlock words
}

CASE(software_barrier_with_a_short_tensor) {             // blocks = 4
    SyncAll(words, bBuf.Get<int32_t>(faulty ? 8 : 32));  // <- scratch_too_small bBuf
}

CASE(race_between_two_software_barriers) {  // blocks = 8
    DataCopy(b, zeros, 8);
    SyncAll(words, ci);
    if (block == 7) DataCopy(b, zeros, 8);  // <- other
    if (!faulty) SyncAll(words, ci);
    if (block == 0) DataCopy(zeros, a, 8);  // <- core_race zeros
    SyncAll(words, ci);
}

CASE(hand_over_between_two_blocks) {  // blocks = 2
    if (block == 0) {
        if (faulty) IBSet(words, bi, 0, 0);
        DataCopy(zeros, a, 8);  // <- other
        if (!faulty) IBSet(words, bi, 0, 0);
    } else {
        IBWait(words, bi, 0, 0);
        DataCopy(c, zeros, 8);  // <- core_race zeros
    }
}

CASE(wait_for_a_block_that_never_sets) {  // blocks = 2
    if (block == 0) IBSet(words, bi, 0, faulty ? 1 : 0);
    if (block == 1) IBWait(words, bi, 0, 0);  // <- barrier_deadlock words
}

CASE(neighbouring_scalars) {                            // blocks = 4
    zeros.SetValue(faulty ? block : 16 * block, 1.0f);  // <- cache_line_conflict zeros <- other
}

CASE(flushed_scalar_beside_a_store) {                        // blocks = 2
    if (block == 0) zeros.SetValue(0, 1.0f), Flush(zeros);   // <- cache_line_conflict zeros
    if (block == 1) DataCopy(zeros[faulty ? 8 : 16], a, 8);  // <- other
}

CASE(own_store_under_a_dirty_line) {
    zeros.SetValue(0, 1.0f);  // <- cache_line_conflict zeros
    if (!faulty) Flush(zeros);
    DataCopy(zeros[8], a, 8);  // <- other
}

CASE(barrier_does_not_flush) {                // blocks = 2
    if (block == 1) zeros.SetValue(0, 5.0f);  // <- other
    if (!faulty) Flush(zeros);
    SyncAll();
    if (block == 0) c.SetValue(0, zeros.GetValue(0));  // <- stale_cache zeros
}

CASE(flush_after_the_barrier) {               // blocks = 2
    if (block == 0) zeros.SetValue(0, 5.0f);  // <- other
    if (faulty) SyncAll();
    Flush(zeros);
    if (!faulty) SyncAll();
    if (block == 1) DataCopy(c, zeros, 8);  // <- stale_cache zeros
}

CASE(load_does_not_see_the_cache) {
    zeros.SetValue(0, 5.0f);  // <- other
    if (!faulty) Flush(zeros);
    DataCopy(c, zeros, 8);  // <- stale_cache zeros
}

CASE(cache_does_not_see_a_store) {
    zeros.GetValue(0);  // <- other
    DataCopy(zeros, a, 8);
    PipeBarrier<PIPE_ALL>();
    if (!faulty) Flush(zeros);
    c.SetValue(0, zeros.GetValue(1));  // <- stale_cache zeros
}

CASE(line_cached_while_another_block_stores) {  // blocks = 2
    if (block == 0) DataCopy(zeros[8], a, 8);
    if (block == 1) zeros.GetValue(0);  // <- other
    SyncAll();
    if (!faulty) Flush(zeros);
    if (block == 1) zeros.GetValue(8);  // <- stale_cache zeros
}

CASE(barrier_that_waits_for_cube_cores) {         // blocks = 2
    faulty ? SyncAll<false>() : SyncAll<true>();  // <- barrier_deadlock
}

CASE(flag_between_cores_orders_a_copy) {   // blocks = 3
    if (block == 0) DataCopy(work, a, 8);  // <- other
    CrossCoreSetFlag<0, PIPE_MTE3>(3);
    if (!faulty) CrossCoreWaitFlag(3);
    if (block == 1) DataCopy(c, work, 8);  // <- core_race work
}

CASE(flag_that_one_core_never_sets) {  // blocks = 3
    if (!faulty || block != 1) CrossCoreSetFlag<0, PIPE_V>(3);
    CrossCoreWaitFlag(3);  // <- barrier_deadlock
}

CASE(blocks_take_turns) {  // blocks = 4
    const GlobalTensor<int32_t> turns = work.ReinterpretCast<int32_t>();
    InitDetermineComputeWorkspace(turns, bi);
    for (int round = 0; round < 2; ++round) {
        if (!faulty) WaitPreBlock(turns, bi);
        DataCopy(zeros[8 * round], a[8 * block], 8);  // <- core_race zeros <- other
        if (!faulty) NotifyNextBlock(turns, bi);
    }
}

CASE(one_group_waits_for_another) {  // blocks = 3
    GroupBarrier<PipeMode::MTE3_MODE> barrier((GM_ADDR)words.GetPhyAddr(), 2, 1);
    if (block < 2) DataCopy(work[8 * block], a, 8);  // <- other
    if (block < 2) barrier.Arrive(block);
    if (block == 2 && !faulty) barrier.Wait(0);
    if (block == 2) DataCopy(c, work, 16);  // <- core_race work
}

CASE(signal_past_the_cache) {  // blocks = 2
    __gm__ int32_t* flag = words.GetPhyAddr();
    if (block == 0) DataCopy(work, a, 8);  // <- other
    PipeBarrier<PIPE_ALL>();
    if (block == 0) WriteGmByPassDCache(flag, 1);
    while (!faulty && ReadGmByPassDCache(flag) == 0) continue;
    if (block == 1) DataCopy(c, work, 8);  // <- core_race work
}

CASE(poll_a_flag_that_is_set_before_the_data_has_left) {  // blocks = 2
    if (block == 0) DataCopy(work, a, 8);                 // <- other
    if (block == 0 && !faulty) Order<HardEvent::MTE3_S>();
    if (block == 0) words.SetValue(0, 1), Flush(words);
    while (block == 1 && words.GetValue(0) != 1) Flush(words);
    if (block == 1) DataCopy(c, work, 8);  // <- core_race work
}

CASE(poll_too_few_flags_through_a_raw_pointer) {  // blocks = 3
    volatile __gm__ int32_t* flags = words.GetPhyAddr();
    if (block > 0) DataCopy(work[8 * block], a, 8);  // <- other
    PipeBarrier<PIPE_ALL>();
    if (block > 0) flags[16 * block] = 1, Flush(words[16 * block]);
    for (int i = 1; block == 0 && i < (faulty ? 2 : 3); i += flags[16 * i]) Flush(words[16 * i]);
    if (block == 0) DataCopy(c, work[8], 16);  // <- core_race work
}

CASE(poll_a_counter_by_copies_before_it_stands_for_the_data) {  // blocks = 4
    Duplicate(bi, 1, 8);
    Order<HardEvent::V_MTE3>();
    for (const bool stores_data : {!faulty, faulty}) {
        if (!stores_data) SetAtomicAdd<int32_t>(), DataCopy(words, bi, 8), SetAtomicNone();
        if (stores_data) DataCopy(work[8 * block], a, 8);  // <- other
        PipeBarrier<PIPE_MTE3>();
    }
    if (block > 0) return;
    Order<HardEvent::MTE3_MTE2>();
    do {
        DataCopy(ci, words, 8);
        Order<HardEvent::MTE2_S>();
    } while (ci.GetValue(0) < 4);
    DataCopy(c, work, 32);  // <- core_race work
}

CASE(one_look_at_a_flag_is_not_polling) {                // blocks = 2
    if (block == 0) words.SetValue(0, 1), Flush(words);  // <- other
    int32_t seen = 0;
    while (block == 1 && seen != 1) {
        Flush(words);
        seen = words.GetValue(0) | faulty;  // <- core_race words
    }
}
