// Values that the docs forbid, and counts that wrap inside a call.
#include "bench.h"

CASE(merge_of_lists_that_are_not_the_first) {
    const uint16_t lengths[4] = {8, 8, 8, 8};
    MrgSort(c, {a, a[16], a[32], a[48]}, {lengths, false, uint16_t(faulty ? 5 : 7), 1});  // <- parameter_range
}

CASE(merge_repeats_over_scattered_lists) {
    const uint16_t lengths[4] = {8, 8, 8, 8};
    MrgSort(c, {a, a[16], a[32], a[faulty ? 64 : 48]}, {lengths, false, 15, 2});  // <- parameter_range
}

CASE(shift_by_more_than_the_width) {
    ShiftLeft(ci, ai, faulty ? 33 : 32, 8);  // <- parameter_range cBuf
}

CASE(brcb_onto_one_block) {
    Brcb(c, a, 1, {faulty ? 0 : 1, 8});  // <- parameter_range cBuf
}

CASE(mask_longer_than_a_repeat) {
    Abs(c, a, faulty ? 128 : 64, 1, {});  // <- not_promised cBuf
}

CASE(length_of_a_mask_in_counter_mode) {
    uint64_t count[2] = {3, 0};
    SetMaskCount();
    faulty ? Abs(c, a, 3, 1, {}) : Abs(c, a, count, 1, {});  // <- parameter_range cBuf
    SetMaskNorm();
}

CASE(copy_with_a_long_stride) {
    Copy(c, a, 64, 1, {1, 1, 8, faulty ? 4096 : 4095});  // <- parameter_range cBuf
}

CASE(select_of_tensors_in_scalar_mode) {
    const SELMODE mode = faulty ? SELMODE::VSEL_TENSOR_SCALAR_MODE : SELMODE::VSEL_TENSOR_TENSOR_MODE;
    Select(c, bits, a, a, mode, 64);  // <- parameter_range cBuf
}

CASE(odd_count_of_int4) {
    const LocalTensor<int4b_t> packed = c.ReinterpretCast<int4b_t>();
    Cast(packed, a.ReinterpretCast<half>(), RoundMode::CAST_NONE, faulty ? 7 : 8);  // <- parameter_range cBuf
}

CASE(int32_to_half_with_no_scale) {
    if (!faulty) SetDeqScale(half(1));
    Cast(c.ReinterpretCast<half>(), ai, RoundMode::CAST_NONE, 8);  // <- not_promised cBuf
}

CASE(gather_of_256_repeats) {
    TBuf<> big;
    pipe.InitBuffer(big, 2 * 65536);
    const LocalTensor<uint32_t> offsets = big.Get<uint32_t>();
    Duplicate(offsets, 0u, 16384);
    Gather(big.Get<float>()[16384], a, offsets, 0, faulty ? 16384 : 16383);  // <- parameter_wraps
}

CASE(gatherb_inside_a_block) {
    Duplicate(bi, faulty ? 16 : 32, 8);
    Gatherb(c, a, b.ReinterpretCast<uint32_t>(), 1, {});  // <- misaligned_offset aBuf
}

CASE(size_that_was_never_given) {
    if (!faulty) x.SetGlobalBuffer(x.GetPhyAddr(), N);
    c.SetValue(0, float(int32_t(x.GetSize())));  // <- unsized_tensor x
}

CASE(watched_bytes) {
    const uint32_t first = uint32_t(c.GetPhyAddr()) / 32;
    CheckLocalMemoryIA({0, first, first + 1, false, false, false, true, false, false, true});
    Abs(c[faulty ? 8 : 16], a, 8);  // <- crash cBuf
}

BARE_CASE(no_closing_barrier) {
    LocalTensor<float> own(TPosition::VECCALC, 0, 8);
    Duplicate(own, 1.0f, 8);
    Order<HardEvent::V_MTE3>();
    DataCopy(y, own, 8);  // <- unfinished_copy
    if (!faulty) PipeBarrier<PIPE_ALL>();
}
