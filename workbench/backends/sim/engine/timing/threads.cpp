// What SIMT threads ask of L2 and HBM.
#include <algorithm>

#include "timing/memory_system.h"

namespace wbsim {

MemorySystem::Served MemorySystem::serve_threads(const ThreadWork& work, double start_ns) {
    using Request = ThreadWork::Request;
    constexpr uint32_t kSectors = kLineBytes / ThreadWork::kLineBytes;
    Traffic traffic;
    uint64_t reads = 0;
    double atomics_ns = start_ns;
    for (const Request& request : work.requests) {
        const bool is_atomic = request.kind >= Request::kAtomic;
        const unsigned flags =
            (request.kind != Request::kLoad ? Record::kStore : 0) | (is_atomic ? Record::kAtomic : 0);
        look_up(request.line / kSectors, 1u << request.line % kSectors, flags, traffic);
        reads += request.kind != Request::kStore;
        if (!is_atomic) continue;
        // L2 makes the atomics on 128 B in turn. In asc-devkit's example atomic_add_perf, two neighbouring such lines
        // go twice as fast as one, and many reach only half their number. So we take each 512 B to have two queues.
        double& free_ns = atomic_lines_[request.line / kSectors * 2 + request.line % 2];
        const double turn_ns = request.kind == Request::kAtomic ? chip_.simt_atomic_ns : chip_.simt_merged_atomic_ns;
        atomics_ns = std::max(atomics_ns, free_ns = std::max(free_ns, start_ns) + request.turns * turn_ns);
    }
    const double cycle_ns = 1e3 / chip_.clock_mhz;
    const double missed_share = reads ? double(traffic.missed_requests) / double(reads) : 0;
    const double chain_ns = work.chain_cycles * cycle_ns + work.l2_waits * missed_share * chip_.hbm_latency_ns;
    double done_ns = start_ns + ThreadWork::overlapped(work.busy_cycles * cycle_ns, chain_ns);
    if (traffic.bytes) {
        l2_free_ns_ = std::max(l2_free_ns_, start_ns) + double(traffic.bytes) / chip_.l2_gb_s;
        const double hbm_ns = use_hbm(start_ns, double(traffic.missed_bytes), double(traffic.written_back_bytes));
        done_ns = std::max({done_ns, l2_free_ns_, hbm_ns, atomics_ns});
    }
    return {done_ns, done_ns, 0};
}

}  // namespace wbsim
