// TPipe, TBuf, TBufPool and scratch.
#include "bench.h"

CASE(one_block_too_many) {
    TBuf<TPosition::VECCALC> bigBuf;
    pipe.InitBuffer(bigBuf, 196352 - 3 * N * 4 + (faulty ? 1 : 0));  // <- ub_overflow bigBuf
}

BARE_CASE(static_tensor_past_the_end) {
    LocalTensor<float> top(TPosition::VECCALC, 196608 - 32, faulty ? 16 : 8);  // <- ub_overflow top
    Duplicate(top, 0.0f, 8);
}

CASE(static_tensor_in_the_bytes_that_a_pipe_keeps) {
    LocalTensor<float> top(TPosition::VECCALC, 196352 - 2048, faulty ? 520 : 512);  // <- ub_overflow top
}

CASE(fill_with_no_ub_left) {
    TBuf<TPosition::VECCALC> bigBuf;
    pipe.InitBuffer(bigBuf, 196352 - 3 * N * 4 - (faulty ? 0 : 32));
    InitGlobalMemory(y, N, 0.0f);  // <- ub_overflow bigBuf
}

BARE_CASE(only_reset_gives_space_back) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> firstBuf, secondBuf;
    pipe.InitBuffer(firstBuf, 100000);
    if (!faulty) pipe.Reset();
    pipe.InitBuffer(secondBuf, 120000);  // <- ub_overflow secondBuf
}

CASE(sixty_five_buffers) {
    TBuf<TPosition::VECCALC> many[62];
    for (int i = 0; i < (faulty ? 62 : 61); ++i) pipe.InitBuffer(many[i], 32);  // <- too_many_buffers many[i]
}

CASE(length_zero) {
    TBuf<TPosition::VECCALC> tailBuf;
    pipe.InitBuffer(tailBuf, faulty ? 0 : 1);  // <- empty_buffer tailBuf
}

BARE_CASE(two_pipes) {
    TPipe first;
    if (!faulty) first.Destroy();
    TPipe second;  // <- second_pipe
}

CASE(second_buffer_of_a_line) {
    TBuf<TPosition::VECCALC> leftBuf, rightBuf;
    pipe.InitBuffer(leftBuf, 64), pipe.InitBuffer(rightBuf, 32);
    Duplicate((faulty ? rightBuf : leftBuf).Get<float>(), 0.0f, 16);  // <- ub_write_out_of_bounds rightBuf
}

CASE(view_too_long) {
    aBuf.Get<float>(faulty ? N + 1 : N);  // <- view_out_of_bounds aBuf
}

CASE(view_offset_in_elements) {
    bBuf.GetWithOffset<float>(8, faulty ? 8 : 32);  // <- misaligned bBuf
}

CASE(buffer_never_initialised) {
    TBuf<TPosition::VECCALC> lateBuf;
    if (!faulty) pipe.InitBuffer(lateBuf, 32);
    Duplicate(lateBuf.Get<float>(), 0.0f, 8);  // <- unassigned_tensor
}

CASE(buffer_never_written) {
    TBuf<TPosition::VECCALC> freshBuf;
    pipe.InitBuffer(freshBuf, 32);
    LocalTensor<float> fresh = freshBuf.Get<float>();
    if (!faulty) fresh.SetValue(0, 5.0f);  // a partly written block is usual, and passes
    Adds(c, fresh, 1.0f, 8);               // <- uninitialised_read freshBuf
}

CASE(pool_too_small) {
    TBufPool<TPosition::VECCALC> pool;
    TBuf<TPosition::VECCALC> firstBuf, secondBuf;
    pipe.InitBufPool(pool, 1024);  // <- other
    pool.InitBuffer(firstBuf, 1024);
    if (!faulty) pool.Reset();
    pool.InitBuffer(secondBuf, 32);  // <- pool_overflow secondBuf
}

CASE(pool_larger_than_the_one_it_shares) {
    TBufPool<TPosition::VECCALC> first, second;
    pipe.InitBufPool(first, 1024);                          // <- other
    pipe.InitBufPool(second, faulty ? 1056 : 1024, first);  // <- pool_overflow second
}

CASE(five_buffers_in_a_pool) {
    TBufPool<TPosition::VECCALC> pool;
    TBuf<TPosition::VECCALC> many[5];
    pipe.InitBufPool(pool, 1024);
    for (int i = 0; i < (faulty ? 5 : 4); ++i) pool.InitBuffer(many[i], 32);  // <- too_many_buffers many[i]
}

CASE(shared_pools_are_the_same_bytes) {
    TBufPool<TPosition::VECCALC> first, second;
    TBuf<TPosition::VECCALC> firstBuf, secondBuf;
    pipe.InitBufPool(first, 1024);
    pipe.InitBufPool(second, 1024, first);
    first.InitBuffer(firstBuf, 1024);
    Duplicate(firstBuf.Get<float>(), 0.0f, N);  // <- other
    first.Reset();
    if (!faulty) Order<HardEvent::V_MTE2>();
    second.InitBuffer(secondBuf, 1024);
    DataCopy(secondBuf.Get<float>(), x, N);  // <- pipe_race secondBuf
}

CASE(scratch_shorter_than_the_rows_need) {
    const uint32_t shape[] = {32, 8};
    LocalTensor<uint8_t> tmp = bBuf.Get<uint8_t>(faulty ? 480 : 512);
    ReduceSum<float, Pattern::Reduce::RA>(c, a, tmp, shape, true);  // <- scratch_too_small bBuf
}

CASE(reduce_max_with_one_block_of_scratch) {
    ReduceMax(c, a, bBuf.Get<float>(faulty ? 8 : 16), 8, 8, 1);  // <- scratch_too_small bBuf
}

CASE(scratch_inside_the_source) {
    const uint32_t shape[] = {32, 8};
    ReduceMax<float, Pattern::Reduce::RA>(c, a, faulty ? aBuf.Get<uint8_t>() : bits, shape, true);  // <- overlap aBuf
}

CASE(rows_not_padded) {
    const uint32_t shape[] = {4, 8};
    ReduceMax<float, Pattern::Reduce::AR>(c, a, shape, !faulty);  // <- parameter_range
}
