#include "parameters.h"

#include <stdexcept>

#include "types.h"

namespace wbsim {

double* Parameters::find(const std::string& name) {
    static constexpr struct {
        const char* name;
        double Parameters::*member;
    } kMembers[] = {
        {"arch", &Parameters::arch},
        {"vector_cores", &Parameters::vector_cores},
        {"clock_mhz", &Parameters::clock_mhz},
        {"ub_bytes", &Parameters::ub_bytes},
        {"ub_bytes_with_select", &Parameters::ub_bytes_with_select},
        {"ub_bank_groups", &Parameters::ub_bank_groups},
        {"l2_bytes", &Parameters::l2_bytes},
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
        {"store_latency_ns", &Parameters::store_latency_ns},
        {"transfer_issue_ns", &Parameters::transfer_issue_ns},
        {"misaligned_burst_bytes", &Parameters::misaligned_burst_bytes},
        {"shared_line_read_ns", &Parameters::shared_line_read_ns},
        {"shared_line_write_ns", &Parameters::shared_line_write_ns},
        {"atomic_ns", &Parameters::atomic_ns},
        {"vector_latency_cycles", &Parameters::vector_latency_cycles},
        {"vector_repeat_cycles", &Parameters::vector_repeat_cycles},
        {"vector_issue_cycles", &Parameters::vector_issue_cycles},
        {"bank_write_conflict_cycles", &Parameters::bank_write_conflict_cycles},
        {"scalar_op_cycles", &Parameters::scalar_op_cycles},
        {"call_cycles", &Parameters::call_cycles},
        {"flag_cycles", &Parameters::flag_cycles},
        {"flag_latency_cycles", &Parameters::flag_latency_cycles},
        {"queue_call_cycles", &Parameters::queue_call_cycles},
        {"ub_access_cycles", &Parameters::ub_access_cycles},
        {"gm_hit_cycles", &Parameters::gm_hit_cycles},
        {"gm_miss_ns", &Parameters::gm_miss_ns},
    };
    for (const auto& entry : kMembers) {
        if (name == entry.name) return &(this->*entry.member);
    }
    return nullptr;
}

const Architecture& architecture_of(int arch) {
    constexpr unsigned k310P = bit(Type::kF32) | bit(Type::kF16) | bit(Type::kI16);
    constexpr unsigned k310B = k310P | bit(Type::kI32);
    constexpr unsigned kAll = k310B | bit(Type::kBf16) | bit(Type::kI8);
    // clang-format off
    static constexpr Architecture kArchitectures[] = {
        //     pad    max    sync   scatter brcb   int==  int<   flush  total  flags  empty  atomics
        {2201, true,  true,  true,  false,  true,  true,  false, false, false, true,  true,  kAll},
        {2002, false, false, false, true,   true,  false, false, false, true,  true,  true,  k310P},
        {3002, true,  false, false, true,   false, false, false, false, false, false, true,  k310B},
        {3510, true,  true,  true,  true,   true,  true,  true,  true,  false, true,  false, kAll},
    };
    // clang-format on
    for (const Architecture& known : kArchitectures) {
        if (known.arch == arch) return known;
    }
    throw std::runtime_error("unknown architecture");
}

}  // namespace wbsim
