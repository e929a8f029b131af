// What each architecture is made of. `make hardware` writes this file from chips/hardware.toml and chips/profile.py.
// clang-format off
#pragma once

#include "machine/parts.h"

namespace wbsim {

constexpr const char* kPipeNames[] = {"S", "V", "MTE2", "MTE3", "MTE1", "M", "FIX", "ALL"};

constexpr MemoryPaths kMemoryPaths[] = {
    {"UB", bit(kS) | bit(kV) | bit(kMte3), bit(kS) | bit(kV) | bit(kMte2)},
    {"L1", bit(kMte3) | bit(kMte1) | bit(kFix), bit(kMte2) | bit(kFix)},
    {"L0A", bit(kM), bit(kMte2) | bit(kMte1)},
    {"L0B", bit(kM), bit(kMte2) | bit(kMte1)},
    {"L0C", bit(kFix), bit(kM)},
    {"BIAS", bit(kM), bit(kMte1)},
    {"FIXBUF", bit(kFix), bit(kFix)},
};

// The figures of a chip profile.
struct Parameters {
    double vector_cores;
    double clock_mhz;
    double ub_bytes;
    double ub_bytes_with_select;
    double ub_bank_groups;
    double l2_bytes;
    double l2_ways;
    double queue_depth;
    double launch_ns;
    double launch_per_block_ns;
    double block_restart_ns;
    double sync_all_ns;
    double hbm_gb_s;
    double hbm_write_cost;
    double l2_gb_s;
    double core_l2_gb_s;
    double core_hbm_gb_s;
    double core_store_gb_s;
    double load_latency_ns;
    double hbm_latency_ns;
    double hbm_queue_ns;
    double hbm_write_wait_ns;
    double hbm_load_window_ns;
    double hbm_mixing_bytes;
    double store_latency_ns;
    double transfer_issue_ns;
    double misaligned_burst_bytes;
    double shared_line_read_ns;
    double shared_line_window_ns;
    double shared_line_write_ns;
    double atomic_ns;
    double vector_latency_cycles;
    double vector_repeat_cycles;
    double vector_issue_cycles;
    double bank_write_conflict_cycles;
    double scalar_op_cycles;
    double scalar_divide_cycles;
    double call_cycles;
    double flag_cycles;
    double flag_latency_cycles;
    double queue_call_cycles;
    double ub_access_cycles;
    double ub_load_latency_cycles;
    double ub_store_cycles;
    double gm_hit_cycles;
    double gm_miss_ns;
    double vf_start_cycles;
    double vf_queue_entries;
    double vf_forwarding_cycles;
    double vf_loop_cycles;
    double vf_barrier_cycles;
    double simt_start_cycles;
    double simt_warp_cycles;
    double simt_issue_cycles;
    double simt_step_cycles;
    double simt_barrier_cycles;
    double simt_bank_cycles;
    double simt_line_cycles;
    double simt_ub_latency_cycles;
    double simt_gm_latency_cycles;
    double simt_ub_atomic_cycles;
    double simt_atomic_ns;
    double simt_merged_atomic_ns;
    double mmad_fractal_cycles;
    double mmad_latency_cycles;
    double cube_issue_cycles;
    double l0a_fractal_cycles;
    double l0b_fractal_cycles;
    double l0_load_latency_cycles;
    double fixpipe_fractal_cycles;
    double fixpipe_gm_fractal_cycles;
    double nz_odd_block_cycles;
    double cube_transfer_cost;
    double matmul_start_cycles;
    double matmul_norm_step_cycles;
    double matmul_mdl_step_cycles;
    double cross_flag_ns;
};

constexpr NamedParameter kNamedParameters[] = {
    {"vector_cores", &Parameters::vector_cores},
    {"clock_mhz", &Parameters::clock_mhz},
    {"ub_bytes", &Parameters::ub_bytes},
    {"ub_bytes_with_select", &Parameters::ub_bytes_with_select},
    {"ub_bank_groups", &Parameters::ub_bank_groups},
    {"l2_bytes", &Parameters::l2_bytes},
    {"l2_ways", &Parameters::l2_ways},
    {"queue_depth", &Parameters::queue_depth},
    {"launch_ns", &Parameters::launch_ns},
    {"launch_per_block_ns", &Parameters::launch_per_block_ns},
    {"block_restart_ns", &Parameters::block_restart_ns},
    {"sync_all_ns", &Parameters::sync_all_ns},
    {"hbm_gb_s", &Parameters::hbm_gb_s},
    {"hbm_write_cost", &Parameters::hbm_write_cost},
    {"l2_gb_s", &Parameters::l2_gb_s},
    {"core_l2_gb_s", &Parameters::core_l2_gb_s},
    {"core_hbm_gb_s", &Parameters::core_hbm_gb_s},
    {"core_store_gb_s", &Parameters::core_store_gb_s},
    {"load_latency_ns", &Parameters::load_latency_ns},
    {"hbm_latency_ns", &Parameters::hbm_latency_ns},
    {"hbm_queue_ns", &Parameters::hbm_queue_ns},
    {"hbm_write_wait_ns", &Parameters::hbm_write_wait_ns},
    {"hbm_load_window_ns", &Parameters::hbm_load_window_ns},
    {"hbm_mixing_bytes", &Parameters::hbm_mixing_bytes},
    {"store_latency_ns", &Parameters::store_latency_ns},
    {"transfer_issue_ns", &Parameters::transfer_issue_ns},
    {"misaligned_burst_bytes", &Parameters::misaligned_burst_bytes},
    {"shared_line_read_ns", &Parameters::shared_line_read_ns},
    {"shared_line_window_ns", &Parameters::shared_line_window_ns},
    {"shared_line_write_ns", &Parameters::shared_line_write_ns},
    {"atomic_ns", &Parameters::atomic_ns},
    {"vector_latency_cycles", &Parameters::vector_latency_cycles},
    {"vector_repeat_cycles", &Parameters::vector_repeat_cycles},
    {"vector_issue_cycles", &Parameters::vector_issue_cycles},
    {"bank_write_conflict_cycles", &Parameters::bank_write_conflict_cycles},
    {"scalar_op_cycles", &Parameters::scalar_op_cycles},
    {"scalar_divide_cycles", &Parameters::scalar_divide_cycles},
    {"call_cycles", &Parameters::call_cycles},
    {"flag_cycles", &Parameters::flag_cycles},
    {"flag_latency_cycles", &Parameters::flag_latency_cycles},
    {"queue_call_cycles", &Parameters::queue_call_cycles},
    {"ub_access_cycles", &Parameters::ub_access_cycles},
    {"ub_load_latency_cycles", &Parameters::ub_load_latency_cycles},
    {"ub_store_cycles", &Parameters::ub_store_cycles},
    {"gm_hit_cycles", &Parameters::gm_hit_cycles},
    {"gm_miss_ns", &Parameters::gm_miss_ns},
    {"vf_start_cycles", &Parameters::vf_start_cycles},
    {"vf_queue_entries", &Parameters::vf_queue_entries},
    {"vf_forwarding_cycles", &Parameters::vf_forwarding_cycles},
    {"vf_loop_cycles", &Parameters::vf_loop_cycles},
    {"vf_barrier_cycles", &Parameters::vf_barrier_cycles},
    {"simt_start_cycles", &Parameters::simt_start_cycles},
    {"simt_warp_cycles", &Parameters::simt_warp_cycles},
    {"simt_issue_cycles", &Parameters::simt_issue_cycles},
    {"simt_step_cycles", &Parameters::simt_step_cycles},
    {"simt_barrier_cycles", &Parameters::simt_barrier_cycles},
    {"simt_bank_cycles", &Parameters::simt_bank_cycles},
    {"simt_line_cycles", &Parameters::simt_line_cycles},
    {"simt_ub_latency_cycles", &Parameters::simt_ub_latency_cycles},
    {"simt_gm_latency_cycles", &Parameters::simt_gm_latency_cycles},
    {"simt_ub_atomic_cycles", &Parameters::simt_ub_atomic_cycles},
    {"simt_atomic_ns", &Parameters::simt_atomic_ns},
    {"simt_merged_atomic_ns", &Parameters::simt_merged_atomic_ns},
    {"mmad_fractal_cycles", &Parameters::mmad_fractal_cycles},
    {"mmad_latency_cycles", &Parameters::mmad_latency_cycles},
    {"cube_issue_cycles", &Parameters::cube_issue_cycles},
    {"l0a_fractal_cycles", &Parameters::l0a_fractal_cycles},
    {"l0b_fractal_cycles", &Parameters::l0b_fractal_cycles},
    {"l0_load_latency_cycles", &Parameters::l0_load_latency_cycles},
    {"fixpipe_fractal_cycles", &Parameters::fixpipe_fractal_cycles},
    {"fixpipe_gm_fractal_cycles", &Parameters::fixpipe_gm_fractal_cycles},
    {"nz_odd_block_cycles", &Parameters::nz_odd_block_cycles},
    {"cube_transfer_cost", &Parameters::cube_transfer_cost},
    {"matmul_start_cycles", &Parameters::matmul_start_cycles},
    {"matmul_norm_step_cycles", &Parameters::matmul_norm_step_cycles},
    {"matmul_mdl_step_cycles", &Parameters::matmul_mdl_step_cycles},
    {"cross_flag_ns", &Parameters::cross_flag_ns},
};

constexpr OpCycles kA2Cycles[] = {
    {Op::kAdd, 1.0f, 1.0f, 0.0f},
    {Op::kSub, 1.0f, 1.0f, 0.0f},
    {Op::kMul, 1.0f, 1.0f, 1.0f},
    {Op::kDiv, 4.0f, 2.0f, 7.0f},
    {Op::kMax, 1.0f, 1.0f, 0.0f},
    {Op::kMin, 1.0f, 1.0f, 0.0f},
    {Op::kAnd, 1.0f, 1.0f, 0.0f},
    {Op::kOr, 1.0f, 1.0f, 0.0f},
    {Op::kAddRelu, 1.0f, 1.0f, 0.0f},
    {Op::kSubRelu, 1.0f, 1.0f, 0.0f},
    {Op::kMulAddDst, 3.0f, 3.0f, 1.0f},
    {Op::kFusedMulAdd, 3.0f, 3.0f, 1.0f},
    {Op::kMulAddRelu, 3.0f, 3.0f, 1.0f},
    {Op::kAdds, 1.0f, 1.0f, 0.0f},
    {Op::kMuls, 1.0f, 1.0f, 2.0f},
    {Op::kMaxs, 1.0f, 1.0f, 0.0f},
    {Op::kMins, 1.0f, 1.0f, 0.0f},
    {Op::kLeakyRelu, 1.0f, 1.0f, 2.0f},
    {Op::kAxpy, 1.0f, 1.0f, 2.0f},
    {Op::kShiftLeft, 1.0f, 1.0f, 0.0f},
    {Op::kShiftRight, 1.0f, 1.0f, 0.0f},
    {Op::kAbs, 1.0f, 1.0f, 0.0f},
    {Op::kExp, 4.0f, 2.0f, 7.0f},
    {Op::kLn, 4.0f, 2.0f, 9.0f},
    {Op::kSqrt, 4.0f, 2.0f, 8.0f},
    {Op::kRsqrt, 1.0f, 1.0f, 0.0f},
    {Op::kReciprocal, 1.0f, 1.0f, 0.0f},
    {Op::kRelu, 1.0f, 1.0f, 0.0f},
    {Op::kNot, 1.0f, 1.0f, 0.0f},
    {Op::kCopy, 1.0f, 1.0f, 0.0f},
    {Op::kDuplicate, 1.0f, 1.0f, 0.0f},
    {Op::kCast, 1.0f, 1.0f, 0.0f},
    {Op::kAddReluCast, 1.0f, 1.0f, 0.0f},
    {Op::kSubReluCast, 1.0f, 1.0f, 0.0f},
    {Op::kMulCast, 1.0f, 1.0f, 1.0f},
    {Op::kCastDequant, 1.0f, 1.0f, 0.0f},
    {Op::kCompare, 1.0f, 1.0f, 0.0f},
    {Op::kCompareScalar, 1.0f, 1.0f, 0.0f},
    {Op::kSelect, 2.0f, 2.0f, 0.0f},
    {Op::kSelectScalar, 2.0f, 2.0f, 0.0f},
    {Op::kSetCmpMask, 1.0f, 1.0f, 0.0f},
    {Op::kGetCmpMask, 1.0f, 1.0f, 0.0f},
    {Op::kWholeReduceSum, 7.0f, 7.0f, 15.0f},
    {Op::kWholeReduceMax, 7.0f, 7.0f, 4.0f},
    {Op::kWholeReduceMin, 7.0f, 7.0f, 4.0f},
    {Op::kAccumulate, 7.0f, 7.0f, 15.0f},
    {Op::kBlockReduceSum, 7.0f, 1.0f, 7.0f},
    {Op::kBlockReduceMax, 7.0f, 1.0f, 0.0f},
    {Op::kBlockReduceMin, 7.0f, 1.0f, 0.0f},
    {Op::kPairReduceSum, 1.0f, 1.0f, 0.0f},
    {Op::kGather, 24.0f, 12.0f, 0.0f},
    {Op::kGatherb, 3.0f, 3.0f, 0.0f},
    {Op::kScatter, 24.0f, 12.0f, 0.0f},
    {Op::kGatherMask, 2.0f, 2.0f, 0.0f},
    {Op::kBrcb, 1.0f, 1.0f, 0.0f},
    {Op::kTranspose, 1.0f, 1.0f, 0.0f},
    {Op::kTransDataTo5HD, 1.0f, 1.0f, 0.0f},
    {Op::kSort32, 16.0f, 16.0f, 0.0f},
    {Op::kMrgSort, 16.0f, 16.0f, 0.0f},
    {Op::kMove, 1.0f, 1.0f, 0.0f},
    {Op::kFunction, 0.0f, 0.0f, 0.0f},
};
static_assert(has_every_op(kA2Cycles), "[cycles.a2] must have a row for each Op, in their order");

struct Architecture {
    int arch;
    const OpCycles* cycles;
    unsigned atomic_types;  // a bit for each Type
    uint32_t spill_bytes, physical_ub_bytes;
    CoreKind cores[2];  // the vector core first
    bool copy_pad;  // DataCopyPad
    bool atomic_max;  // SetAtomicMax and SetAtomicMin
    bool hardware_sync_all;  // SyncAll without a workspace
    bool scatter;  // Scatter
    bool brcb;  // Brcb
    bool brcb_in_scratch;  // Brcb works in the top of UB, as Select does
    bool int_equality;  // Compare on int32, with EQ
    bool int_ordering;  // Compare on int32 in every mode, and Select on integers
    bool bfloat_casts;  // Cast to and from bfloat16
    bool any_cast;  // Cast between any two types
    bool flushes_subnormals;  // Exp, Ln, Div and Sqrt give 0 for a subnormal result
    bool counts_gather_mask_in_total;  // The count of GatherMask is of all repeats, and not of each
    bool documents_flags;  // SetFlag and WaitFlag in a kernel's own code
    bool promises_empty_calls;  // A count of 0 does nothing
    bool orders_vectors;  // Vector calls keep their order, and PipeBarrier<PIPE_V> is empty
    bool compares_any_count;  // The count of Compare need not fill a repeat
    bool pads_any_rest;  // isPad fills the rest of a block even with no left or right padding
    bool queue_mutexes;  // The queues of a vector core take a mutex for each buffer, and no event ids
    bool registers;  // The register API, and vector functions
    bool threads;  // SIMT threads, and dynamic UB
    bool newer_cube;  // L0A holds Nz, tables load in half the unit, and the cube lacks int4, sparsity, GM to L0 and L1 to GM
};

constexpr Architecture kArchitectures[] = {
    {
        2201,
        kA2Cycles,
        bit(Type::kF32) | bit(Type::kF16) | bit(Type::kBf16) | bit(Type::kI8) | bit(Type::kI16) | bit(Type::kI32),
        0,
        0,
        {
            {"vector", 2, true, bit(kS) | bit(kV) | bit(kMte2) | bit(kMte3), {{0, &Parameters::ub_bytes}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}}},
            {"cube", 1, false, bit(kS) | bit(kMte2) | bit(kMte3) | bit(kMte1) | bit(kM) | bit(kFix), {{0, nullptr}, {524288, nullptr}, {65536, nullptr}, {65536, nullptr}, {131072, nullptr}, {1024, nullptr}, {7168, nullptr}}},
        },
        /* copy_pad */ true,
        /* atomic_max */ true,
        /* hardware_sync_all */ true,
        /* scatter */ false,
        /* brcb */ true,
        /* brcb_in_scratch */ false,
        /* int_equality */ true,
        /* int_ordering */ false,
        /* bfloat_casts */ true,
        /* any_cast */ false,
        /* flushes_subnormals */ false,
        /* counts_gather_mask_in_total */ false,
        /* documents_flags */ true,
        /* promises_empty_calls */ true,
        /* orders_vectors */ false,
        /* compares_any_count */ false,
        /* pads_any_rest */ false,
        /* queue_mutexes */ false,
        /* registers */ false,
        /* threads */ false,
        /* newer_cube */ false,
    },
    {
        3510,
        kA2Cycles,
        bit(Type::kF32) | bit(Type::kF16) | bit(Type::kBf16) | bit(Type::kI8) | bit(Type::kI16) | bit(Type::kI32),
        8192,
        262144,
        {
            {"vector", 2, true, bit(kS) | bit(kV) | bit(kMte2) | bit(kMte3), {{0, &Parameters::ub_bytes}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}}},
            {"cube", 1, false, bit(kS) | bit(kMte2) | bit(kMte3) | bit(kMte1) | bit(kM) | bit(kFix), {{0, nullptr}, {524288, nullptr}, {65536, nullptr}, {65536, nullptr}, {262144, nullptr}, {4096, nullptr}, {4096, nullptr}}},
        },
        /* copy_pad */ true,
        /* atomic_max */ true,
        /* hardware_sync_all */ true,
        /* scatter */ true,
        /* brcb */ true,
        /* brcb_in_scratch */ false,
        /* int_equality */ true,
        /* int_ordering */ true,
        /* bfloat_casts */ true,
        /* any_cast */ true,
        /* flushes_subnormals */ true,
        /* counts_gather_mask_in_total */ false,
        /* documents_flags */ true,
        /* promises_empty_calls */ false,
        /* orders_vectors */ true,
        /* compares_any_count */ true,
        /* pads_any_rest */ true,
        /* queue_mutexes */ true,
        /* registers */ true,
        /* threads */ true,
        /* newer_cube */ true,
    },
    {
        2002,
        kA2Cycles,
        bit(Type::kF32) | bit(Type::kF16) | bit(Type::kI16),
        0,
        0,
        {
            {"vector", 1, true, bit(kS) | bit(kV) | bit(kMte2) | bit(kMte3), {{0, &Parameters::ub_bytes}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}}},
        },
        /* copy_pad */ false,
        /* atomic_max */ false,
        /* hardware_sync_all */ false,
        /* scatter */ true,
        /* brcb */ true,
        /* brcb_in_scratch */ true,
        /* int_equality */ false,
        /* int_ordering */ false,
        /* bfloat_casts */ false,
        /* any_cast */ false,
        /* flushes_subnormals */ false,
        /* counts_gather_mask_in_total */ true,
        /* documents_flags */ true,
        /* promises_empty_calls */ true,
        /* orders_vectors */ false,
        /* compares_any_count */ false,
        /* pads_any_rest */ false,
        /* queue_mutexes */ false,
        /* registers */ false,
        /* threads */ false,
        /* newer_cube */ false,
    },
    {
        3002,
        kA2Cycles,
        bit(Type::kF32) | bit(Type::kF16) | bit(Type::kI16) | bit(Type::kI32),
        0,
        0,
        {
            {"vector", 1, true, bit(kS) | bit(kV) | bit(kMte2) | bit(kMte3), {{0, &Parameters::ub_bytes}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}, {0, nullptr}}},
        },
        /* copy_pad */ true,
        /* atomic_max */ false,
        /* hardware_sync_all */ false,
        /* scatter */ true,
        /* brcb */ false,
        /* brcb_in_scratch */ false,
        /* int_equality */ false,
        /* int_ordering */ false,
        /* bfloat_casts */ true,
        /* any_cast */ false,
        /* flushes_subnormals */ false,
        /* counts_gather_mask_in_total */ false,
        /* documents_flags */ false,
        /* promises_empty_calls */ true,
        /* orders_vectors */ true,
        /* compares_any_count */ false,
        /* pads_any_rest */ false,
        /* queue_mutexes */ false,
        /* registers */ false,
        /* threads */ false,
        /* newer_cube */ false,
    },
};

}  // namespace wbsim
