// The time of a block of threads, from what each warp does.
//
// A warp issues each basic block as often as its busiest lane enters it, and the nth time that its lanes make one
// access is one instruction. Between two barriers the warps share the core, and each also waits for its own loads.
#pragma once

#include "machine/core.h"
#include "timing/thread_work.h"
#include "wbsim/simt.h"

namespace wbsim::simt {

class Cost {
  public:
    static constexpr uint64_t kInUb = uint64_t(1) << 63;

    explicit Cost(Core& core) : core_(core), chip_(core.chip) {}

    void begin(const Code* code, uint32_t threads, uint32_t cache_bytes);
    uint32_t* counts_of(uint32_t lane) { return counts_.data() + lane * code_.blocks; }
    // `address` is in timing's space of GM, or has kInUb.
    void note(const Access& access, uint32_t lane, uint64_t address, bool is_merged = false) {
        Log& log = logs_[access.number];
        if (!log.access) log.access = &access, log.is_merged = is_merged, used_.push_back(access.number);
        log.lanes[lane].push_back(address);
    }
    void wait_for_stores(bool in_gm) { fence_waits_ |= in_gm; }
    void empty_cache() { cache_.assign(cache_.size(), 0); }
    void drop_line(uint64_t address);
    // Adds up what the warp has done since its last turn.
    void fold(uint32_t warp);
    uint64_t clock(uint32_t warp);
    void end_phase(double barrier_cycles);
    std::vector<std::unique_ptr<ThreadWork>> take_work() { return std::move(work_); }

  private:
    struct Log {
        const Access* access = nullptr;
        bool is_merged = false;  // an atomic whose lanes go to L2 together
        std::vector<uint64_t> lanes[kLanes];
    };
    // How long a warp would take alone.
    struct Chain {
        double cycles = 0, l2_waits = 0;
    };

    // Each returns how long the warp waits if it needs the result.
    Chain use_ub(const Access& access, const uint64_t* addresses, uint32_t count);
    Chain use_gm(const Log& log, uint64_t* addresses, uint32_t count);
    uint32_t* set_of(uint32_t line);
    bool is_cached(uint32_t line);
    double issue_instructions();

    Core& core_;
    const Chip& chip_;
    Code code_{};
    std::vector<uint32_t> counts_, used_, cache_;
    std::vector<Log> logs_;
    std::vector<Chain> chains_, rounds_;
    std::vector<ThreadWork::Request> requests_;
    std::vector<std::unique_ptr<ThreadWork>> work_;
    double issue_cycles_ = 0, access_cycles_ = 0, clock_cycles_ = 0;
    uint64_t cache_phase_ = 0;
    bool fence_waits_ = false;
};

}  // namespace wbsim::simt
