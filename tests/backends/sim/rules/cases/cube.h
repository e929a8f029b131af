// The rules of one cube core. The entry is `__cube__`.
#include "cube_bench.h"

CASE(l0a_too_full) {
    LocalTensor<half> tile(TPosition::A2, 0, faulty ? 32 * 1024 + 256 : 32 * 1024);  // <- cube_overflow tile
}

CASE(l1_too_full) {
    LocalTensor<half> tile(TPosition::B1, 0, 256 * 1024 + 16 * faulty);  // <- cube_overflow tile
}

CASE(l0b_too_full) {
    LocalTensor<half> tile(TPosition::B2, 0, 32 * 1024 + 256 * faulty);  // <- cube_overflow tile
}

CASE(bias_table_too_full) {
    LocalTensor<float> biases(TPosition::C2, 0, 256 + 16 * faulty);  // <- cube_overflow biases
}

CASE(queue_too_large_for_l0c) {
    TPipe pipe;
    TQue<TPosition::CO1, 1> results;
    pipe.InitBuffer(results, faulty ? 2 : 1, 96 * 1024);  // <- cube_overflow results
}

CASE(load_off_a_fractal) {
    LoadData(a[faulty ? 8 : 128], l1, Fractals(1));  // <- misaligned a2
}

CASE(l1_off_a_block) {
    DataCopy(l1[faulty ? 4 : 8], x, 8);  // <- misaligned a1
}

CASE(bias_off_its_unit) {
    DataCopy(table[faulty ? 8 : 16], l1, DataCopyParams(1, 1, 0, 0));  // <- misaligned bias
}

CASE(scales_off_their_unit) {
    LocalTensor<float> scales(TPosition::C2PIPE2GM, 0, 128);
    DataCopy(scales[faulty ? 16 : 32], l1, DataCopyParams(1, 1, 0, 0));  // <- misaligned scales
}

CASE(scales_past_their_part) {
    LocalTensor<float> scales(TPosition::C2PIPE2GM, 0, 1024);
    DataCopy(scales, l1, DataCopyParams(1, 16 + faulty, 0, 0));  // <- crash scales
}

CASE(sums_off_a_fractal) {
    Mmad(c[faulty ? 16 : 256], a, b, One());  // <- misaligned sums
}

CASE(load_into_the_next_buffer) {
    LocalTensor<float> next(TPosition::B2, faulty ? 8192 : 8192 + 512, 128);
    LoadData(b, l1, Fractals(17));  // <- cube_out_of_bounds b2
}

CASE(operands_swapped) {
    Mmad(c, faulty ? b : a, b, One());  // <- parameter_range b2
}

CASE(vector_call_on_a_cube_core) {
    if (faulty) Duplicate(u, 0.f, 8);  // <- wrong_core
}

CASE(load_before_the_copy_has_arrived) {
    DataCopy(l1, x, 128);  // <- other
    if (!faulty) Order<HardEvent::MTE2_MTE1>();
    LoadData(a, l1, Fractals(1));  // <- pipe_race a1
}

CASE(copy_while_l1_is_being_read) {
    LoadData(a, l1, Fractals(1));  // <- other
    if (!faulty) Order<HardEvent::MTE1_MTE2>();
    DataCopy(l1, x, 128);  // <- pipe_race a1
}

CASE(product_before_the_load_has_arrived) {
    LoadData(b, l1, Fractals(1));  // <- other
    if (!faulty) Order<HardEvent::MTE1_M>();
    Mmad(c, a, b, One());  // <- pipe_race b2
}

CASE(load_while_l0_is_being_read) {
    Mmad(c, a, b, One());  // <- other
    if (!faulty) Order<HardEvent::M_MTE1>();
    LoadData(a, l1, Fractals(1));  // <- pipe_race a2
}

CASE(drain_before_the_product) {
    Mmad(c, a, b, One());  // <- other
    if (!faulty) Order<HardEvent::M_FIX>();
    Fixpipe(y, c, Out());  // <- pipe_race sums
}

CASE(product_while_l0c_is_being_drained) {
    Multiply();
    PipeBarrier<PIPE_M>();
    Fixpipe(y, c, Out());  // <- other
    if (!faulty) Order<HardEvent::FIX_M>();
    Mmad(c, a, b, One());  // <- pipe_race sums
}

CASE(result_read_back_too_soon) {
    Multiply();
    Fixpipe(work, c, Out());  // <- other
    if (!faulty) Order<HardEvent::FIX_MTE2>();
    DataCopy(l1, work, 256);  // <- pipe_race work
}

CASE(copy_over_a_fill) {
    Fill(l1, {1, 4, 0, 0.f});  // <- other
    if (!faulty) PipeBarrier<PIPE_MTE2>();
    DataCopy(l1, x, 8);  // <- pipe_race a1
}

CASE(small_products_need_a_barrier) {
    Mmad(c, a, b, {48, 48, 8, 0, false, true});  // <- other
    if (!faulty) PipeBarrier<PIPE_M>();
    Mmad(c, a, b, {48, 48, 8, 0, false, false});  // <- pipe_race sums
}

CASE(ten_fractals_order_themselves) {
    const uint16_t n = faulty ? 79 : 80;
    Mmad(c, a, b, {32, n, 8, 0, false, true});   // <- other
    Mmad(c, a, b, {32, n, 8, 0, false, false});  // <- pipe_race sums
}

CASE(flags_that_the_pipe_has_set) {
    TPipe pipe;                                  // <- other
    SetFlag<HardEvent::M_MTE1>(faulty ? 2 : 3);  // <- double_set
    WaitFlag<HardEvent::M_MTE1>(faulty ? 2 : 3);
}

CASE(row_pitch_wraps) {
    Nd2NzParams params(1, 1, 8, 0, 8, 16, 1, 0);
    params.srcDValue = faulty ? 65536 : 65535;  // <- parameter_wraps
    DataCopy(l1, x, params);
}

CASE(repeats_wrap) {
    auto params = Fractals(0);
    params.repeatTimes = faulty ? 257 : 1;  // <- parameter_wraps
    LoadData(a, l1, params);
}

CASE(too_many_matrices) {
    LocalTensor<float> all(TPosition::A1, 0, 8 * 4096);
    DataCopy(all, x, Nd2NzParams(4095 + faulty, 1, 8, 0, 8, 1, 1, 8));  // <- parameter_range
}

CASE(no_padded_copy_into_l1) {
    if (faulty) DataCopyPad(l1, x, DataCopyExtParams(1, 32, 0, 0, 0), {});  // <- unsupported_on_chip
    if (!faulty) DataCopy(l1, x, 8);
}

CASE(no_copy_from_l1_to_ub) {
    DataCopy(faulty ? u : table, l1, DataCopyParams(1, 1, 0, 0));  // <- unsupported_on_chip
}

CASE(copy_from_ub_is_refused) {
    DataCopy(faulty ? l1 : table, faulty ? u : l1, DataCopyParams(1, 1, 0, 0));  // <- unsupported_call
}

CASE(fill_with_too_wide_a_gap) {
    Fill(l1, {1, 1, 32767 + faulty, 0.f});  // <- parameter_range
}

CASE(int4_squares_reach_only_l0b) {
    const auto from = l1.ReinterpretCast<int4b_t>(), to = (faulty ? a : b).ReinterpretCast<int4b_t>();
    LoadDataWithTranspose(to, from, {0, 1, 1, 0, 0});  // <- parameter_range a2
}

CASE(strips_overlap) {
    DataCopy(l1, x, Nd2NzParams(1, 16, 16, 0, 16, faulty ? 8 : 16, 1, 0));  // <- overlap a1
}

CASE(rows_past_the_matrix) {
    DataCopy(l1, x, Nd2NzParams(1, faulty ? 17 : 16, 16, 0, 16, 32, 1, 0));  // <- gm_read_out_of_bounds x
}

CASE(float_does_not_flip) {
    if (faulty) LoadData(b, l1, {0, 1, 1, 0, 0, true, 0});  // <- cube_transpose b2
    if (!faulty) LoadDataWithTranspose(b, l1, {0, 1, 1, 0, 0});
}

CASE(nothing_flips_on_its_way_from_gm) {
    auto params = Fractals(1);
    params.ifTranspose = faulty;
    LoadData(b.ReinterpretCast<half>(), x.ReinterpretCast<half>(), params);  // <- cube_transpose b2
}

CASE(bytes_do_not_reach_l0b_in_3d) {
    LoadData3DParamsV2<int8_t> params;
    params.l1H = 1;
    params.l1W = params.mExtension = params.channelSize = params.kExtension = 32;
    LoadData((faulty ? b : a).ReinterpretCast<int8_t>(), l1.ReinterpretCast<int8_t>(), params);  // <- cube_transpose b2
}

CASE(window_off_a_block) {
    auto params = Image(16, 32);
    params.kStartPt = faulty ? 4 : 8;
    params.kExtension = 8;
    LoadData(a, l1, params);  // <- parameter_range
}

CASE(window_ends_inside_a_fractal) {
    LoadData3DParamsV2<half> params;
    params.l1H = 1;
    params.l1W = 32;
    params.channelSize = params.kExtension = 16;
    params.mExtension = faulty ? 8 : 16;
    LoadData(a.ReinterpretCast<half>(), l1.ReinterpretCast<half>(), params);  // <- parameter_range
}

CASE(odd_spare_channels) {
    LoadData(a, l1, Image(16, faulty ? 14 : 12));  // <- parameter_range
}

CASE(small_k_is_gone) {
    auto params = Image(16, 8);
    params.enSmallK = faulty;
    LoadData(a, l1, params);  // <- unsupported_on_chip
}

constexpr IsResetLoad3dConfig kKeep{false, false};
CASE(image_never_set) {
    const uint8_t pads[4] = {};
    if (!faulty) SetFmatrix(1, 16, pads, FmatrixMode::FMATRIX_LEFT);
    LoadData<float, kKeep>(a, l1, Image(16, 8));  // <- register_unset
}

CASE(bias_table_overrun) {
    LocalTensor<float> whole(TPosition::C2, 0, 256);
    DataCopy(whole, l1, DataCopyParams(1, faulty ? 17 : 16, 0, 0));  // <- cube_out_of_bounds whole <- crash whole
}

CASE(bias_with_a_start_of_zero) {
    DataCopy(table, l1, DataCopyParams(1, 1, 0, 0));
    Order<HardEvent::MTE1_M>();
    Mmad(c, a, b, table, {16, 16, 8, 0, true, faulty});  // <- bias_dropped bias
}

CASE(adding_to_nothing) {
    Mmad(c, a, b, {16, 16, 8, 0, false, !faulty});  // <- uninitialised_read sums
}

CASE(odd_k_of_int4) {
    const auto left = a.ReinterpretCast<int4b_t>(), right = b.ReinterpretCast<int4b_t>();
    Mmad(c.ReinterpretCast<int32_t>(), left, right, {16, 16, 64 - faulty, 0, false, true});  // <- parameter_range
}

CASE(product_too_deep) {
    LocalTensor<int8_t> left(TPosition::A2, 0, 65536), right(TPosition::B2, 0, 65536);
    Mmad(c.ReinterpretCast<int32_t>(), left, right, {16, 16, 4095 + faulty, 0, false, true});  // <- parameter_range
}

CASE(one_row_in_fractals) {
    LocalTensor<float> fresh(TPosition::A1, 65536, 256);
    DataCopy(fresh, x, Nd2NzParams(1, 1, 16, 0, 16, 16, 1, 0));
    Order<HardEvent::MTE2_MTE1>();
    LoadData(a, fresh, Fractals(2));
    Order<HardEvent::MTE1_M>();
    Mmad(c, a, b, {faulty ? 1 : 16, 16, 16, 0, false, true});  // <- operand_layout a2
}

CASE(transposed_float_pads_k) {
    auto image = Image(8, 32);
    image.enTranspose = true;
    LoadData(a, l1, image);
    Order<HardEvent::MTE1_M>();
    MmadParams params(32, 16, 8, 0, false, true);
    params.kDirectionAlign = !faulty;
    Mmad(c, a, b, params);  // <- operand_layout a2
}

CASE(unit_flag_of_one) {
    Mmad(c, a, b, One(faulty));  // <- parameter_range
}

CASE(unit_flag_on_one_side) {
    Mmad(c, a, b, One(faulty ? 0 : 3));
    Fixpipe(y, c, Out(3));  // <- unit_flag_hang sums
}

CASE(unit_flag_never_ends) {
    Mmad(c, a, b, One(faulty ? 2 : 3));
    Fixpipe(y, c, Out(3));  // <- unit_flag_hang sums
}

CASE(unit_flag_drains_too_little) {
    Mmad(c, a, b, {16, 32, 8, 3, false, true});  // <- other
    Fixpipe(y, c, Out(3));
    if (!faulty) Fixpipe(shown, c[256], Out(3));
    Mmad(c, a, b, {16, 32, 8, 2, false, true});  // <- unit_flag_hang sums
}

CASE(unit_flag_left_full) {
    Mmad(c, a, b, One(3));  // <- leaked_flag
    Fixpipe(y, c, Out(faulty ? 2 : 3));
}

CASE(quantisation_is_not_deduced) {
    Multiply();
    auto params = Out();
    if (!faulty) params.quantPre = F322F16;
    Fixpipe(y.ReinterpretCast<half>(), c, params);  // <- quant_mismatch sums
}

CASE(nz_output_of_odd_width) {
    Multiply();
    Fixpipe<float, float, CFG_NZ>(y, c, {faulty ? 12 : 16, 16, 16, 32, false});  // <- parameter_range
}

CASE(floats_do_not_reach_l1) {
    Multiply();
    auto params = Out();
    if (faulty) Fixpipe<float, float, CFG_NZ>(l1, c, params);  // <- unsupported_type
    params.quantPre = F322F16;
    if (!faulty) Fixpipe<half, float, CFG_NZ>(l1.ReinterpretCast<half>(), c, params);
}

CASE(output_may_replace_its_own_scales) {
    Multiply();
    auto params = Out();
    params.quantPre = VQF322B8_PRE;
    const auto bytes = l1.ReinterpretCast<int8_t>();
    Fixpipe<int8_t, float, CFG_NZ>(bytes, c, l1.ReinterpretCast<uint64_t>(), params);  // <- other
    if (!faulty) Order<HardEvent::FIX_MTE2>();
    DataCopy(l1[32], x, 8);  // <- pipe_race a1
}

CASE(channel_split_with_unit_flag) {
    Mmad(c, a, b, One(faulty ? 3 : 0));
    Order<HardEvent::M_FIX>();
    auto params = Out(faulty ? 3 : 0);
    params.isChannelSplit = true;
    Fixpipe<float, float, CFG_NZ>(y, c, params);  // <- parameter_range
}

CASE(column_scales_never_set) {
    Multiply();
    LocalTensor<float> scales(TPosition::C2PIPE2GM, 0, 32);
    DataCopy(scales, l1, DataCopyParams(1, 1, 0, 0));
    if (!faulty) SetFixPipeConfig(scales.ReinterpretCast<uint64_t>());
    PipeBarrier<PIPE_FIX>();
    auto params = Out();
    params.quantPre = VQF322B8_PRE;
    Fixpipe(y.ReinterpretCast<uint8_t>(), c, params);  // <- register_unset
}

CASE(scale_never_set) {
    Multiply();
    SetFixpipeNz2ndFlag(1, 0, 0);
    if (!faulty) SetFixpipePreQuantFlag(0x3f800000);
    const DataCopyCO12DstParams params(16, 16, 16, 16, QF322B8_PRE, 0, false, true);
    DataCopy(y.ReinterpretCast<uint8_t>(), c, params);  // <- register_unset
}

CASE(blocks_drain_to_one_place) {  // blocks = 2
    Multiply();
    if (!faulty) SetAtomicAdd<float>();
    Fixpipe(zeros, c, Out());  // <- repeated_store zeros <- other
    SetAtomicNone();
}
