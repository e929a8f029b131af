// The rules of the 950's vector functions.
#include "bench.h"

// A register holds 64 floats. `pa`, `pb` and `pc` point at the three buffers.
struct Registers : Ub {
    __ubuf__ float *pa, *pb, *pc;

    __aicore__ explicit Registers(const Gm& gm)
        : Ub(gm),
          pa((__ubuf__ float*)a.GetPhyAddr()),
          pb((__ubuf__ float*)b.GetPhyAddr()),
          pc((__ubuf__ float*)c.GetPhyAddr()) {}
};
using Reg::MemType;
using Floats = Reg::RegTensor<float>;
#define REGISTER_CASE(name) CASE_ON(Registers, name)
#define ALL Reg::CreateMask<float>()

REGISTER_CASE(load_passes_a_store) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats first, second;
        Reg::Duplicate(first, 3.0f);
        Reg::StoreAlign(pb, first, ALL);  // <- other
        if (!faulty) Reg::LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
        Reg::LoadAlign(second, pb);  // <- register_race bBuf
        Reg::StoreAlign(pc, second, ALL);
    }
}

REGISTER_CASE(store_passes_a_load) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats first, second;
        Reg::LoadAlign(first, pb);  // <- other
        Reg::Duplicate(second, 3.0f);
        if (!faulty) Reg::LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
        Reg::StoreAlign(pb, second, ALL);  // <- register_race bBuf
        Reg::StoreAlign(pc, first, ALL);
    }
}

REGISTER_CASE(load_shares_its_last_block_with_a_store) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats first, second;
        Reg::Duplicate(first, 3.0f);
        Reg::StoreAlign(pb + (faulty ? 56 : 64), first, ALL);  // <- other
        Reg::LoadAlign(second, pb);                            // <- register_race bBuf
        Reg::StoreAlign(pc, second, ALL);
    }
}

REGISTER_CASE(load_passes_the_first_of_two_stores_to_a_block) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats first, second, loaded;
        Reg::Duplicate(first, 3.0f), Reg::Duplicate(second, 4.0f);
        Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(pb, first, ALL);  // <- other
        Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(pb + 1, second, ALL);
        Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(loaded, pb + (faulty ? 0 : 2));  // <- register_race bBuf
        Reg::StoreAlign(pc, loaded, ALL);
    }
}

REGISTER_CASE(barrier_of_the_other_direction) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats first, second;
        Reg::Duplicate(first, 3.0f);
        Reg::StoreAlign(pb, first, ALL);  // <- other
        faulty ? Reg::LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>()
               : Reg::LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
        Reg::LoadAlign(second, pb);  // <- wrong_mem_bar bBuf
        Reg::StoreAlign(pc, second, ALL);
    }
}

REGISTER_CASE(lanes_from_past_the_end_are_stored) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats tail;
        uint32_t left = faulty ? 9 : 8;
        Reg::LoadAlign(tail, pa + N - 8);  // <- ub_read_out_of_bounds aBuf
        Reg::Adds(tail, tail, 1.0f, ALL);
        Reg::StoreAlign(pc, tail, Reg::UpdateMask<float>(left));  // <- other
    }
}

REGISTER_CASE(lanes_from_past_the_end_are_summed) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats tail, sum;
        uint32_t left = faulty ? 64 : 8;
        Reg::LoadAlign(tail, pa + N - 8);  // <- ub_read_out_of_bounds aBuf
        Reg::Reduce<ReduceType::SUM>(sum, tail, Reg::UpdateMask<float>(left));
        Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(pc, sum, ALL);  // <- other
    }
}

REGISTER_CASE(lanes_from_past_the_end_choose_what_is_stored) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats tail, ones, twos;
        Reg::MaskReg positive;
        uint32_t left = faulty ? 9 : 8;
        Reg::LoadAlign(tail, pa + N - 8);  // <- ub_read_out_of_bounds aBuf
        Reg::Duplicate(ones, 1.0f), Reg::Duplicate(twos, 2.0f);
        Reg::Compares<float, CMPMODE::GT>(positive, tail, 0.0f, ALL);
        Reg::Select(tail, ones, twos, positive);
        Reg::StoreAlign(pc, tail, Reg::UpdateMask<float>(left));  // <- other
    }
}

REGISTER_CASE(lanes_from_past_the_end_mask_a_store) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats tail, ones;
        uint32_t left = faulty ? 9 : 8;
        Reg::MaskReg positive, valid = Reg::UpdateMask<float>(left);
        Reg::LoadAlign(tail, pa + N - 8);  // <- ub_read_out_of_bounds aBuf
        Reg::Duplicate(ones, 1.0f);
        Reg::Compares<float, CMPMODE::GT>(positive, tail, 0.0f, ALL);
        Reg::And(positive, positive, valid, ALL);
        Reg::StoreAlign(pc, ones, positive);  // <- other
    }
}

REGISTER_CASE(register_stored_past_the_end) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats ones;
        uint32_t left = faulty ? 64 : 8;
        Reg::Duplicate(ones, 1.0f);
        Reg::StoreAlign(pb + N - 8, ones, Reg::UpdateMask<float>(left));  // <- ub_write_out_of_bounds bBuf
    }
}

REGISTER_CASE(aligned_load_inside_a_block) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats row;
        Reg::LoadAlign(row, pa + (faulty ? 3 : 8));  // <- misaligned aBuf
        Reg::StoreAlign(pc, row, ALL);
    }
}

REGISTER_CASE(unaligned_load_with_an_empty_carry) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats row;
        Reg::UnalignRegForLoad carry;
        if (!faulty) Reg::LoadUnAlignPre(carry, pa + 3);
        Reg::LoadUnAlign(row, carry, pa + 3);  // <- unaligned_carry aBuf
        Reg::StoreAlign(pc, row, ALL);         // <- other
    }
}

REGISTER_CASE(unaligned_store_keeps_its_tail) {  // chip = "950PR"
    __VEC_SCOPE__ {
        Floats ones;
        Reg::UnalignRegForStore carry;
        Reg::Duplicate(ones, 1.0f);
        Reg::StoreUnAlign(pc, ones, carry, 11);  // <- unaligned_carry cBuf
        if (!faulty) Reg::StoreUnAlignPost(pc, carry, 0);
    }
}

REGISTER_CASE(function_runs_before_its_load_ends) {  // chip = "950PR"
    DataCopy(b, x, N);                               // <- other
    if (!faulty) Order<HardEvent::MTE2_V>();
    __VEC_SCOPE__ {
        Floats row;
        Reg::LoadAlign(row, pb);  // <- pipe_race bBuf
        Reg::StoreAlign(pc, row, ALL);
    }
}

REGISTER_CASE(register_call_outside_a_function) {  // chip = "950PR"
    Floats ones;
    if (faulty) Reg::Duplicate(ones, 1.0f);  // <- vector_function_scope
    __VEC_SCOPE__ Reg::Duplicate(ones, 1.0f);
}

REGISTER_CASE(tensor_call_inside_a_function) {  // chip = "950PR"
    __VEC_SCOPE__ {
        if (faulty) Adds(c, a, 1.0f, 8);  // <- vector_function_scope
    }
    Adds(c, a, 1.0f, 8);
}

CASE(loop_mode_left_on) {                                              // chip = "950PR"
    SetLoopModePara({2, 1, 32, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);  // <- mode_left_on
    DataCopy(c, x, 8);
    if (!faulty) ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
}

CASE(loop_mode_runs_past_the_buffer) {  // chip = "950PR"
    SetLoopModePara({faulty ? 3u : 2u, 1, 0, N * 2, 0, 0}, DataCopyMVType::OUT_TO_UB);
    DataCopy(b, x, 8);  // <- ub_write_out_of_bounds bBuf
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
}

CASE(nddma_reads_past_the_tensor) {  // chip = "950PR"
    const NdDmaParams<float, 2> columns = {{{16, 1}, {1, 17}, {faulty ? 17u : 16u, 2}}, 0};
    DataCopy(c, x, columns);  // <- gm_read_out_of_bounds x
}

CASE(mutex_of_another_id) {  // chip = "950PR"
    Mutex::Lock<PIPE_MTE2>(0);
    DataCopy(b, x, N);  // <- other
    Mutex::Unlock<PIPE_MTE2>(0);
    Mutex::Lock<PIPE_V>(faulty);
    Adds(c, b, 1.0f, N);  // <- pipe_race bBuf
    Mutex::Unlock<PIPE_V>(faulty);
}

CASE(mutex_that_is_never_unlocked) {  // chip = "950PR"
    const MutexID id = AllocMutexID();
    Mutex::Lock<PIPE_MTE2>(id);  // <- other
    if (!faulty) Mutex::Unlock<PIPE_MTE2>(id);
    Mutex::Lock<PIPE_V>(id);  // <- unmatched_wait
    Mutex::Unlock<PIPE_V>(id);
}

REGISTER_CASE(lanes_that_another_pipe_is_loading_are_stored) {  // chip = "950PR"
    DataCopy(b[8], x, 64);                                      // <- other
    __VEC_SCOPE__ {
        Floats tail;
        uint32_t left = faulty ? 9 : 8;
        Reg::LoadAlign(tail, pb);  // <- pipe_race bBuf
        Reg::Exp(tail, tail, ALL);
        Reg::StoreAlign(pc, tail, Reg::UpdateMask<float>(left));
    }
}

REGISTER_CASE(lanes_that_another_pipe_is_loading_are_moved_down) {  // chip = "950PR"
    DataCopy(b[8], x, 64);                                          // <- other
    __VEC_SCOPE__ {
        Floats tail, odd;
        uint32_t left = 8;
        Reg::LoadAlign(tail, pb);  // <- pipe_race bBuf
        if (faulty) Reg::DeInterleave(tail, odd, tail, tail);
        Reg::StoreAlign(pc, tail, Reg::UpdateMask<float>(left));
    }
}

REGISTER_CASE(tail_after_many_loads_into_one_sum) {  // chip = "950PR"
    DataCopy(b[72], x, 64);                          // <- other
    __VEC_SCOPE__ {
        Floats row, sum;
        uint32_t left = faulty ? 9 : 8;
        Reg::Duplicate(sum, 0.0f);
        for (int i = 0; i < 100; ++i) Reg::LoadAlign(row, pb), Reg::Add(sum, sum, row, ALL);
        Reg::LoadAlign(row, pb + 64);  // <- pipe_race bBuf
        Reg::Abs(row, row, Reg::UpdateMask<float>(left));
        Reg::Add(sum, sum, row, ALL);
        Reg::StoreAlign(pc, sum, ALL);
    }
}

CASE(vector_after_scalar_by_a_data_barrier_in_c) {  // chip = "950PR", auto_sync = false
    b.SetValue(0, 7.0f);                            // <- other
    asc_sync_data_barrier(faulty ? DSB_DDR : DSB_UB);
    Adds(c, b, 1.0f, 8);  // <- pipe_race bBuf
}

CASE(every_buffer_of_a_queue_takes_a_mutex) {  // chip = "950PR"
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, faulty ? 29 : 28, 32);  // <- too_many_queue_buffers inQueue
    for (int turn = 0; turn < 60; ++turn) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, x, 8);
        inQueue.EnQue(in);
        Adds(c, inQueue.DeQue<float>(), 1.0f, 8);
        inQueue.FreeTensor(in);
        SetFlag<HardEvent::V_MTE2>(0), WaitFlag<HardEvent::V_MTE2>(0);
    }
}

CASE(a_mutex_orders_only_the_pipe_that_takes_it) {  // chip = "950PR"
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bothQueue;
    pipe.InitBuffer(bothQueue, 1, 32);
    LocalTensor<float> tile = bothQueue.AllocTensor<float>();
    DataCopy(tile, x, 8);  // <- other
    bothQueue.EnQue<TPosition::GM, TPosition::VECIN>(tile);
    faulty ? bothQueue.DeQue<TPosition::GM, TPosition::VECIN, float>() : bothQueue.DeQue<float>();
    DataCopy(y, tile, 8);  // <- pipe_race bothQueue
    bothQueue.FreeTensor(tile);
}

CASE(veccalc_names_the_vector_pipe) {  // chip = "950PR"
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bothQueue;
    pipe.InitBuffer(bothQueue, 1, 32);
    LocalTensor<float> tile = bothQueue.AllocTensor<float>();
    Duplicate(tile, 1.0f, 8);  // <- other
    faulty ? bothQueue.EnQue(tile) : bothQueue.EnQue<TPosition::VECCALC, TPosition::VECOUT>(tile);
    DataCopy(y, bothQueue.DeQue<TPosition::VECCALC, TPosition::VECOUT, float>(), 8);  // <- pipe_race bothQueue
    bothQueue.FreeTensor(tile);
}

CASE(queues_and_the_kernel_share_the_mutexes) {  // chip = "950PR"
    TQue<TPosition::VECIN, 1> inQueue;
    AllocMutexID();
    pipe.InitBuffer(inQueue, faulty ? 28 : 27, 32);  // <- too_many_queue_buffers inQueue
}

CASE(literal_mutex_collides_with_a_queue) {  // chip = "950PR"
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 1, 32);
    const uint8_t id = faulty ? 0 : AllocMutexID();
    Mutex::Lock<PIPE_MTE3>(id);                        // <- other
    inQueue.FreeTensor(inQueue.AllocTensor<float>());  // <- unmatched_wait
    Mutex::Unlock<PIPE_MTE3>(id);
}

CASE(reduce_by_pattern_needs_its_scratch) {  // chip = "950PR"
    const uint32_t shape[] = {16, 16};
    LocalTensor<uint8_t> tmp = b.ReinterpretCast<uint8_t>();
    if (faulty) tmp.SetSize(32);
    ReduceSum<float, Pattern::Reduce::RA>(c, a, tmp, shape, true);  // <- scratch_too_small bBuf
}

CASE(product_of_rows_that_are_not_whole_blocks) {  // chip = "950PR"
    const uint32_t shape[] = {4, faulty ? 5u : 8u};
    ReduceProd<float, Pattern::Reduce::RA>(c, a, shape, true);  // <- parameter_range
}

CASE(welford_of_two_rows) {  // chip = "950PR"
    WelfordUpdate(b, c, a, a, a, {faulty ? 2u : 1u, 64, 64, 1.f});  // <- parameter_range
}

CASE(welford_lanes_that_do_not_add_up) {  // chip = "950PR"
    WelfordFinalize(b, c, a, a, {2, 64, 3, 40, 2, faulty ? 40u : 24u, 1.f, 1.f});  // <- parameter_range
}
