// DataCopy, DataCopyPad, atomics and scalar access.
#include "bench.h"

CASE(seven_floats_copy_nothing) {
    DataCopy(c, x, faulty ? 7 : 8);  // <- truncated_copy cBuf
}

CASE(store_drops_its_tail) {
    faulty ? DataCopy(y, a, 12) : DataCopyPad(y, a, Bytes(48));  // <- truncated_copy aBuf
}

CASE(move_within_ub_drops_its_tail) {
    DataCopy(c, a, faulty ? 15 : 16);  // <- truncated_copy cBuf
}

CASE(store_from_inside_a_block) {
    DataCopy(y, a[faulty ? 4 : 8], 8);  // <- misaligned aBuf
}

CASE(gm_address_inside_an_element) {
    GlobalTensor<float> shifted;
    shifted.SetGlobalBuffer((__gm__ float*)((GM_ADDR)x.GetPhyAddr() + (faulty ? 2 : 4)));
    DataCopy(c, shifted, 8);  // <- misaligned x
    DataCopyPad(b, shifted, Bytes(4), {});
}

CASE(load_past_the_input) {
    DataCopy(c, x[faulty ? N - 4 : N - 8], 8);  // <- gm_read_out_of_bounds x
}

CASE(gaps_reach_past_the_input) {
    DataCopy(c, x, DataCopyParams(2, 1, faulty ? 31 : 30, 0));  // <- gm_read_out_of_bounds x
}

CASE(declared_size_protects_nothing) {
    GlobalTensor<float> large;
    large.SetGlobalBuffer(y.GetPhyAddr(), faulty ? 2 * N : 1);
    DataCopy(large[faulty ? N : N - 8], a, 8);  // <- gm_write_out_of_bounds y
}

CASE(store_before_the_workspace) {
    DataCopy(work[faulty ? -8 : 0], a, 8);  // <- gm_write_out_of_bounds work
}

CASE(base_beyond_the_output) {
    GlobalTensor<float> mine;
    mine.SetGlobalBuffer(y.GetPhyAddr() + (faulty ? 3 * N : 8));
    DataCopy(mine, a, 8);  // <- gm_write_out_of_bounds y
}

CASE(store_to_the_input) {
    DataCopy(faulty ? x : y, b, 8);  // <- input_write x
}

CASE(set_value_on_the_input) {
    (faulty ? x : y).SetValue(0, 0.0f);  // <- input_write x
}

CASE(global_tensor_never_set) {
    DataCopy(c, faulty ? GlobalTensor<float>() : x, 8);  // <- unassigned_tensor
}

CASE(get_value_past_the_input) {
    x.GetValue(faulty ? N : N - 1);  // <- gm_read_out_of_bounds x
}

CASE(set_value_past_the_buffer) {
    b.SetValue(faulty ? N : N - 1, 9.0f);  // <- ub_write_out_of_bounds bBuf
}

CASE(padding_reaches_the_neighbour) {
    DataCopyPad(b[N - 8], x, Bytes(32), {true, 0, faulty ? 1 : 0, 9.0f});  // <- ub_write_out_of_bounds bBuf
}

CASE(padding_over_a_block) {
    DataCopyPad(c, x, Bytes(4), {true, faulty ? 9 : 8, 0, 0.0f});  // <- parameter_range
}

CASE(wide_padding_that_is_not_zero) {
    const DataCopyPadExtParams<int64_t> pad{true, 1, 0, faulty ? 1 : 0};
    DataCopyPad(cBuf.Get<int64_t>(), x.ReinterpretCast<int64_t>(), Bytes(8), pad);  // <- parameter_range
}

CASE(length_of_part_of_an_element) {
    DataCopyPad(y, a, Bytes(faulty ? 6 : 8));  // <- parameter_range
}

CASE(more_than_4095_bursts) {
    TBuf<TPosition::VECCALC> bigBuf;
    pipe.InitBuffer(bigBuf, 4096 * 32);
    const DataCopyExtParams bytes(faulty ? 4096 : 4095, 1, 0, 0, 0);
    DataCopyPad(bigBuf.Get<uint8_t>(), large.ReinterpretCast<uint8_t>(), bytes, {});  // <- parameter_range
}

CASE(more_than_4095_bursts_within_ub) {
    TBuf<TPosition::VECCALC> bigBuf;
    pipe.InitBuffer(bigBuf, 4096 * 32);
    const LocalTensor<float> big = bigBuf.Get<float>();
    Duplicate(big, 0.0f, 8);
    DataCopy(big, big, DataCopyParams(faulty ? 4096 : 4095, 1, 0, 0));  // <- parameter_range
}

CASE(gap_wraps_where_there_is_a_second_block) {
    const DataCopyParams rows(faulty ? 2 : 1, 1, 65536 + 1, 0);  // <- parameter_wraps
    DataCopy(c, x, rows);
}

CASE(length_wraps_its_field) {
    const DataCopyParams length(1, faulty ? 65536 + 4 : 8, 0, 0);  // <- parameter_wraps
    DataCopyPad(y, a, length);
}

CASE(atomic_mode_of_another_type) {
    faulty ? SetAtomicAdd<int32_t>() : SetAtomicAdd<float>();  // <- other
    for (int i = 0; i < 2; ++i) DataCopy(zeros, a, 8);         // <- atomic_type_mismatch zeros
    SetAtomicNone();
}

CASE(atomic_of_a_type_that_has_none) {
    SetAtomicType<float>();
    faulty ? SetAtomicAdd<uint8_t>() : SetAtomicAdd<float>();  // <- parameter_range
    DataCopy(zeros, a, 8);
    SetAtomicNone();
}

BARE_CASE(atomic_mode_left_on) {
    SetAtomicMax<float>();  // <- mode_left_on
    if (!faulty) SetAtomicNone();
}

CASE(atomic_add_onto_garbage) {
    if (!faulty) InitGlobalMemory(y, N, 0.0f);
    SetAtomicAdd<float>();
    DataCopy(y, a, 8);  // <- uninitialised_read y
    SetAtomicNone();
}
