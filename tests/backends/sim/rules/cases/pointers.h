// Raw pointers into GM and UB, and the compiler's own instructions, which take them.
#include "bench.h"

CASE(raw_write_far_past_an_output) {
    y.GetPhyAddr()[faulty ? 100000 : N - 1] = 1;  // <- gm_write_out_of_bounds y
}

CASE(raw_write_that_lands_in_the_next_tensor) {
    const int64_t apart = shown.GetPhyAddr() - y.GetPhyAddr();
    y.GetPhyAddr()[faulty ? apart + 64 : 64] = 1;  // <- gm_write_out_of_bounds y
}

CASE(raw_read_walks_off_an_input) {
    float sum = 0;
    __gm__ float* next = x.GetPhyAddr();
    for (int left = N + faulty; left > 0; --left) sum += *next++;  // <- gm_read_out_of_bounds x
    c.SetValue(0, sum);
}

CASE(raw_loop_that_becomes_a_fill) {
    __gm__ int32_t* first = words.GetPhyAddr();
    for (int i = 0, count = N + faulty; i < count; ++i) first[i] = 0;  // <- gm_write_out_of_bounds words
}

CASE(raw_write_to_an_input) {
    (faulty ? x : y).GetPhyAddr()[3] = 1;  // <- input_write x
}

CASE(raw_writes_of_two_cores) {                       // blocks = 2
    zeros.GetPhyAddr()[faulty ? 0 : 16 * block] = 1;  // <- core_race zeros <- other
}

CASE(raw_read_of_what_a_copy_is_writing) {
    DataCopy(work, a, 8);  // <- other
    if (!faulty) Order<HardEvent::MTE3_S>();
    c.SetValue(0, work.GetPhyAddr()[1]);  // <- pipe_race work
}

CASE(raw_write_into_the_next_buffer) {
    __ubuf__ float* first = (__ubuf__ float*)a.GetPhyAddr();
    b.GetPhyAddr();
    first[N - 1 + faulty] = 1;  // <- ub_write_out_of_bounds aBuf
}

CASE(raw_read_before_the_vector_pipe_has_written) {
    Adds(b, a, 1.0f, 8);  // <- other
    if (!faulty) Order<HardEvent::V_S>();
    const float value = *(__ubuf__ float*)b.GetPhyAddr();  // <- pipe_race bBuf
    c.SetValue(0, value);
}

CASE(vector_read_of_a_raw_write) {
    *(__ubuf__ float*)b.GetPhyAddr() = 3;  // <- other
    if (!faulty) Order<HardEvent::S_V>();
    Adds(c, b, 1.0f, 8);  // <- pipe_race bBuf
}

CASE(intrinsic_past_its_buffer) {
    __ubuf__ float *to = (__ubuf__ float*)b.GetPhyAddr(), *from = (__ubuf__ float*)a.GetPhyAddr();
    vadds(to, from, 1.0f, faulty ? 5 : 4, 1, 1, 8, 0);  // <- ub_write_out_of_bounds bBuf
}
