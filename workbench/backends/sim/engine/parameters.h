// The chip profile, as the engine reads it. workbench/chips/profile.py describes each figure.
#pragma once

#include <string>

namespace wbsim {

struct Parameters {
    double arch, vector_cores, clock_mhz, ub_bytes, ub_bytes_with_select, ub_bank_groups, l2_bytes, queue_depth;
    double launch_ns, launch_per_block_ns, block_restart_ns, sync_all_ns;
    double hbm_gb_s, hbm_write_cost, l2_gb_s, core_l2_gb_s, core_hbm_gb_s, core_store_gb_s;
    double load_latency_ns, hbm_latency_ns, hbm_queue_ns, store_latency_ns, transfer_issue_ns, misaligned_burst_bytes;
    double shared_line_read_ns, shared_line_write_ns, atomic_ns;
    double vector_latency_cycles, vector_repeat_cycles, vector_issue_cycles, bank_write_conflict_cycles;
    double scalar_op_cycles, call_cycles, flag_cycles, flag_latency_cycles, queue_call_cycles, ub_access_cycles;
    double gm_hit_cycles, gm_miss_ns;

    // The member of that name, or null.
    double* find(const std::string& name);
};

// What differs between architectures, apart from figures. Source: the support table on each API's page.
struct Architecture {
    int arch;
    bool copy_pad, atomic_max, hardware_sync_all, scatter, brcb;
    bool int_equality, int_ordering;  // Compare on int32
    bool flushes_subnormals;          // in Exp, Ln, Div and Sqrt
    bool counts_gather_mask_in_total;
    bool documents_flags;       // SetFlag and WaitFlag in a kernel's own code
    bool promises_empty_calls;  // that a count of 0 does nothing
    unsigned atomic_types;      // a bit for each Type
};

const Architecture& architecture_of(int arch);

}  // namespace wbsim
