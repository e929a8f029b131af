// What one chip has and another lacks. Each twin is the same code on a chip that has it.
#include "bench.h"

CASE(copy_pad_is_a_stub) {             // chip = "310P", twin = { chip = "310B" }
    DataCopyPad(c, x, Bytes(32), {});  // <- unsupported_on_chip
}

CASE(scatter_is_a_stub) {  // chip = "910B3", twin = { chip = "310P" }
    for (int i = 0; i < 8; ++i) bi.SetValue(i, 4 * (7 - i));
    Scatter(c, a, bBuf.Get<uint32_t>(), 0, 8);  // <- unsupported_on_chip cBuf
}

CASE(int32_ordering) {  // chip = "910_93", twin = { chip = "950PR" }
    CompareScalar(cBuf.Get<uint8_t>(), ai, ai.GetValue(2), CMPMODE::LE, 64);  // <- illegal_compare cBuf
}

CASE(int32_equality) {                                      // chip = "310P", twin = { chip = "910B3" }
    Compare(cBuf.Get<uint8_t>(), ai, ai, CMPMODE::EQ, 64);  // <- illegal_compare cBuf
}

CASE(atomic_max) {          // chip = "310B", twin = { chip = "950PR" }
    SetAtomicMax<float>();  // <- unsupported_on_chip
    SetAtomicNone();
}

CASE(atomic_add_of_int32) {   // chip = "310P", twin = { chip = "310B" }
    SetAtomicAdd<int32_t>();  // <- unsupported_on_chip
    SetAtomicNone();
}

CASE(hardware_barrier) {                      // chip = "310P", blocks = 8
    faulty ? SyncAll() : SyncAll(words, bi);  // <- unsupported_on_chip
}

CASE(reduce_by_pattern) {  // chip = "310P", twin = { chip = "950PR" }
    const uint32_t shape[] = {32, 8};
    ReduceSum<float, Pattern::Reduce::RA>(c, a, shape, true);  // <- unsupported_on_chip
}

CASE(filling_gm) {                 // chip = "310B", twin = { chip = "310P" }
    InitGlobalMemory(y, N, 0.0f);  // <- unsupported_on_chip
}

CASE(brcb) {                // chip = "310B", twin = { chip = "310P" }
    Brcb(c, a, 1, {1, 8});  // <- unsupported_on_chip cBuf
}

CASE(bfloat16) {                                               // chip = "310P", twin = { chip = "910B3" }
    Cast(c, aBuf.Get<bfloat16_t>(), RoundMode::CAST_NONE, 8);  // <- illegal_cast cBuf
}

CASE(buffer_of_200_kib) {  // chip = "910B3", twin = { chip = "950PR" }
    TBuf<TPosition::VECCALC> bigBuf;
    pipe.InitBuffer(bigBuf, 200 * 1024);  // <- ub_overflow bigBuf
}

CASE(brcb_uses_the_top_of_ub) {  // chip = "310P"
    TBuf<TPosition::VECCALC> bigBuf;
    pipe.InitBuffer(bigBuf, 248 * 1024 - 3 * N * 4 + (faulty ? 32 : 0));
    Brcb(c, a, 1, {1, 8});  // <- ub_overflow bigBuf
}

CASE(flags_by_hand) {                                         // chip = "310B", twin = { chip = "310P" }
    SetFlag<HardEvent::V_S>(0), WaitFlag<HardEvent::V_S>(0);  // <- not_promised
}

CASE(count_of_zero) {     // chip = "950PR", twin = { chip = "910B3" }
    Adds(c, a, 0.0f, 0);  // <- not_promised cBuf
}

// These break no rule, and only give other numbers.
CASE(subnormal_quotient) {  // chip = "950PR", twin = { chip = "910B3" }
    Duplicate(a, 0x1p-126f, 8);
    Div(c, a, b, 8);
}

CASE(gather_mask_counts_in_total) {  // chip = "310P", twin = { chip = "910B3" }
    uint64_t kept = 0;
    GatherMask(c, a, 1, true, 4, {1, 2, 8, 0}, kept);
}
