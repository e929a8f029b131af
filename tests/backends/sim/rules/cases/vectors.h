// Vector instructions.
#include "bench.h"

CASE(operand_inside_a_block) {
    Add(c, a[faulty ? 1 : 8], b, 8);  // <- misaligned aBuf
}

CASE(count_reaches_the_neighbour) {
    Duplicate(b, 5.0f, faulty ? N + 1 : N);  // <- ub_write_out_of_bounds bBuf
}

CASE(stride_reaches_the_neighbour) {
    Adds(c, a, 0.0f, 8, 2, {1, 1, 1, faulty ? 32 : 31});  // <- ub_read_out_of_bounds aBuf
}

CASE(two_sources_too_short) {
    Add(c[8], a[N - 8], b[N - 8], faulty ? 9 : 8);  // <- ub_read_out_of_bounds aBuf <- ub_read_out_of_bounds bBuf
}

CASE(masked_lanes_may_lie_outside) {
    Adds(c, a[N - 8], 0.0f, faulty ? 9 : 8, 1, {});  // <- ub_read_out_of_bounds aBuf
}

CASE(count_passes_the_end_of_ub) {
    Duplicate(c, 0.0f, faulty ? 50000 : N);  // <- ub_write_out_of_bounds cBuf <- crash cBuf
}

CASE(negative_count) {
    Adds(c, a, 0.0f, faulty ? -8 : 0);  // <- parameter_range
}

CASE(repeats_wrap_to_zero) {
    Duplicate(c, 4.0f, 8, faulty ? 256 : 255, 1, 0);  // <- parameter_wraps
}

CASE(stride_wraps) {
    const UnaryRepeatParams strides(1, 1, 1, faulty ? 256 + 1 : 2);  // <- parameter_wraps
    Adds(c, a, 0.0f, 8, 2, strides);
}

CASE(ceil_cuts_a_wide_argument) {
    c.SetValue(0, int32_t(DivCeil(uint64_t(faulty) << 32 | 64, 8)));  // <- parameter_wraps
}

CASE(destination_block_stride_zero) {
    Adds(c, a, 0.0f, 16, 1, {faulty ? 0 : 1, 0, 8, 8});  // <- parameter_range cBuf
}

BARE_CASE(counter_mode_left_on) {
    SetMaskCount();  // <- mode_left_on
    if (!faulty) SetMaskNorm();
}

CASE(shifted_by_a_block_in_place) {
    Adds(a, a[faulty ? 8 : 0], 1.0f, 64);  // <- overlap aBuf
}

CASE(repeat_reads_an_earlier_result) {
    faulty ? Adds(a[64], a, 1.0f, 128) : Adds(a, a[64], 1.0f, 128);  // <- overlap aBuf
}

CASE(overlap_counts_active_lanes_only) {
    Adds(a[8], a, 1.0f, faulty ? 9 : 8, 4, {});  // <- overlap aBuf
}

CASE(only_the_second_source_accumulates) {
    faulty ? Add(c, c, a, 64, 4, {1, 1, 1, 0, 0, 8}) : Add(c, a, c, 64, 4, {1, 1, 1, 0, 8, 0});  // <- overlap cBuf
}

CASE(int16_does_not_accumulate) {
    const LocalTensor<int16_t> sum = cBuf.Get<int16_t>(), terms = aBuf.Get<int16_t>();
    if (faulty) Add(sum, terms, sum, 128, 4, {1, 1, 1, 0, 8, 0});  // <- overlap cBuf
    if (!faulty) Add(ci, ai, ci, 64, 4, {1, 1, 1, 0, 8, 0});
}

CASE(widening_in_place) {
    const LocalTensor<half> narrow = cBuf.Get<half>()[faulty ? 0 : N];  // the upper half is read before it is reached
    Cast(narrow, a, RoundMode::CAST_NONE, N);
    Cast(c, narrow, RoundMode::CAST_NONE, N);  // <- overlap cBuf
}

CASE(widening_one_repeat_in_place) {
    if (faulty) Cast(c, cBuf.Get<half>(), RoundMode::CAST_NONE, 64);  // <- overlap cBuf
    if (!faulty) Cast(cBuf.Get<half>(), c, RoundMode::CAST_NONE, N);
}

CASE(select_shifted_in_place) {
    Select(a, bits, a[faulty ? 8 : 0], 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);  // <- overlap aBuf
}

CASE(reduction_writes_ahead_of_its_source) {
    WholeReduceSum(a[faulty ? 64 : 8], a, 64, 4, 1, 1, 8);  // <- overlap aBuf
}

CASE(compare_writes_ahead_of_its_source) {
    Compare(aBuf.Get<uint8_t>()[faulty ? 256 : 0], a, b, CMPMODE::LT, N);  // <- overlap aBuf
}

CASE(gather_mask_writes_ahead_of_its_source) {
    uint64_t kept;
    GatherMask(a[faulty ? 64 : 0], a, 1, false, 0, {1, 4, 8, 0}, kept);  // <- overlap aBuf
}

CASE(sort32_in_place) {
    Sort32(faulty ? a : c, a, bBuf.Get<uint32_t>(), 2);  // <- overlap aBuf
}

CASE(transpose_shifted_in_place) {
    Transpose(aBuf.Get<half>()[faulty ? 16 : 0], aBuf.Get<half>());  // <- overlap aBuf
}

CASE(copy_within_ub_onto_its_own_tail) {
    DataCopy(a[faulty ? 64 : 128], a, 128);  // <- overlap aBuf
}

CASE(float_to_int_without_rounding) {
    Cast(ci, a, faulty ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, 8);  // <- illegal_cast cBuf
}

CASE(cast_to_unsigned) {
    if (faulty) Cast(cBuf.Get<uint32_t>(), a, RoundMode::CAST_RINT, 8);  // <- illegal_cast cBuf
    if (!faulty) Cast(ci, a, RoundMode::CAST_RINT, 8);
}

CASE(int32_less_or_equal) {
    if (faulty) CompareScalar(cBuf.Get<uint8_t>(), ai, ai.GetValue(2), CMPMODE::LE, 64);  // <- illegal_compare cBuf
    if (!faulty) CompareScalar(cBuf.Get<uint8_t>(), a, a.GetValue(2), CMPMODE::LE, 64);
}

CASE(compare_drops_its_tail) {
    Compare(cBuf.Get<uint8_t>(), a, a, CMPMODE::EQ, faulty ? 100 : 128);  // <- truncated_compare aBuf
}

CASE(select_on_integers) {
    if (faulty) Select(ci, bits, ai, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);  // <- unsupported_type cBuf
    if (!faulty) Select(c, bits, a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
}

CASE(and_covers_half_of_the_words) {
    if (faulty) And(ci, ai, ai, 16);  // <- wrong_lane_width cBuf
    if (!faulty) And(cBuf.Get<uint16_t>(), aBuf.Get<uint16_t>(), aBuf.Get<uint16_t>(), 32);
}

CASE(gather_by_index_not_by_byte) {
    Duplicate(bi, faulty ? 3 : 12, 8);
    Gather(c, a, bBuf.Get<uint32_t>(), 0, 8);  // <- misaligned_offset aBuf
}

CASE(gather_past_the_source) {
    Duplicate(bi, 4 * N - 4, 8);
    Gather(c, a, bBuf.Get<uint32_t>(), faulty ? 4 : 0, 8);  // <- ub_read_out_of_bounds aBuf
}

CASE(gather_onto_its_source) {
    Duplicate(bi, 0, 8);
    Gather(faulty ? a : c, a, bBuf.Get<uint32_t>(), 0, 8);  // <- overlap aBuf
}

CASE(gather_mask_pattern_eight) {
    uint64_t kept = 0;
    GatherMask(c, a, faulty ? 8 : 7, false, 0, {1, 1, 8, 0}, kept);  // <- parameter_range
}

CASE(brcb_onto_its_source) {
    Brcb(faulty ? a : c, a, 1, {1, 8});  // <- overlap aBuf
}

CASE(whole_reduce_needs_only_its_results_alignment) {
    WholeReduceMax(c[faulty ? 1 : 2], a, 64, 1, 1, 1, 8);  // <- misaligned cBuf
}

CASE(block_reduce_needs_a_whole_block) {
    BlockReduceSum(c[faulty ? 4 : 8], a, 1, 64, 1, 1, 8);  // <- misaligned cBuf
}

CASE(trap) {
    if (faulty) Trap();  // <- crash
}

CASE(remainder_by_zero_for_a_tile_that_never_comes) {
    volatile uint32_t next_tiles = faulty ? 0 : 3;
    volatile uint32_t first_of_next = uint32_t(block + 7) % next_tiles;  // <- division_by_zero
    if (next_tiles) Duplicate(c, 1.0f, 8 * first_of_next);
}

CASE(quotient_by_zero_is_stored) {
    volatile int32_t rows = faulty ? 0 : -4, none = faulty ? 0 : 1;
    [[maybe_unused]] volatile int32_t unused = 5 / none;  // <- division_by_zero
    Duplicate(c, float(N / rows), N);                     // <- crash
}

CASE(quotient_by_zero_is_a_count) {
    volatile uint64_t rows = faulty ? 0 : 4;
    Duplicate(c, 1.0f, N / rows);  // <- crash
}

// No check sees this one: only the numbers tell.
CASE(mask_left_by_an_earlier_call) {
    Adds(b, b, 1.0f, 2, 1, {});
    if (!faulty) ResetMask();
    Adds<float, false>(c, a, 0.0f, MASK_PLACEHOLDER, 1, {});
}
