// Synchronisation between cores.
#pragma once

#include "ascendc/sync.h"

namespace wbsim {
WB_INLINE int64_t cores_of_kind() { return block_count() * WB_SUB_BLOCKS; }

// The calls that meet in GM poll through UB, so they do nothing on a cube core, whatever their template argument is
// (dav_c220/kernel_operator_sync_impl.h).
constexpr bool kMeetsInGm = AscendC::g_coreType == AscendC::AIV;
}  // namespace wbsim

namespace AscendC {

template <bool kIsAivOnly = true>
WB_INLINE void SyncAll(WB_SITE) {
    wbsim::sync_all(!kIsAivOnly, site);
}

// Each core counts its arrivals in its own block of `gm`, then polls until all have caught up.
template <bool kIsAivOnly = true>
inline void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t used_cores = 0, WB_SITE) {
    if (!wbsim::kMeetsInGm) return;
    wbsim::Composite composite(site);
    const uint32_t cores = used_cores ? uint32_t(used_cores) : uint32_t(wbsim::cores_of_kind());
    if (used_cores < 0 || used_cores > wbsim::cores_of_kind())
        wbsim::report_parameter("SyncAll's usedCores is more than the blocks that were launched", site);
    wbsim::require_scratch(ub, cores * ONE_BLK_SIZE, site);
    wbsim::await_words(gm.ref, cores, wbsim::count_arrival(gm[GetBlockIdx() * 8].ref, site), INT32_MAX, site);
}

// IBSet raises a word once it is down, and IBWait lowers it once it is up.
template <bool kIsAivOnly = true>
inline void IBSet(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block, int32_t event,
                  WB_SITE) {
    if (!wbsim::kMeetsInGm) return;
    wbsim::Composite composite(site);
    const wbsim::GmRef word = gm[(wbsim::cores_of_kind() * event + block) * 8].ref;
    wbsim::require_scratch(ub, ONE_BLK_SIZE, site);
    wbsim::await_words(word, 1, 0, 0, site);
    wbsim::post_words(word, 1, 1, site);
}
template <bool kIsAivOnly = true>
inline void IBWait(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block, int32_t event,
                   WB_SITE) {
    if (!wbsim::kMeetsInGm) return;
    wbsim::Composite composite(site);
    const wbsim::GmRef word = gm[(wbsim::cores_of_kind() * event + block) * 8].ref;
    wbsim::require_scratch(ub, ONE_BLK_SIZE, site);
    wbsim::await_words(word, 1, 1, 1, site);
    wbsim::post_words(word, 1, 0, site);
}

template <uint8_t kMode, pipe_t kPipe>
WB_INLINE void CrossCoreSetFlag(uint16_t id, WB_SITE) {
    wbsim::set_cross_flag(kMode, wbsim::Pipe(kPipe), id, site);
}
template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
WB_INLINE void CrossCoreWaitFlag(uint16_t id, WB_SITE) {
    wbsim::wait_cross_flag(id, site);
}

#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
// The older names of these, for a cube core and its own vector cores.
template <pipe_t kPipe, uint8_t kMode = 2>
WB_INLINE void NotifyEvent(uint16_t id, WB_SITE) {
    CrossCoreSetFlag<kMode, kPipe>(id, site);
}
template <pipe_t kPipe = PIPE_S, uint8_t kMode = 0>
WB_INLINE void WaitEvent(uint16_t id, WB_SITE) {
    CrossCoreWaitFlag<kMode, kPipe>(id, site);
}

// The flags that SyncAll takes on a card.
constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
#endif

// Where the device keeps its flags between cores. The simulator keeps them itself.
WB_INLINE void SetSyncBaseAddr(uint64_t) {}

// Blocks take turns. Each has a word in `gm`, which holds the number of the round once its turn is over, and the last
// clears them all. The round is kept in `ub`, after a block for each core.
inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, WB_SITE) {
    wbsim::Composite composite(site);
    wbsim::require_scratch(ub, (wbsim::cores_of_kind() + 1) * ONE_BLK_SIZE, site);
    PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == 0) wbsim::post_words(gm.ref, wbsim::cores_of_kind(), 0, site);
    ub.SetValue(wbsim::cores_of_kind() * 8, 1);
}
inline void WaitPreBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, WB_SITE) {
    wbsim::Composite composite(site);
    const int32_t round = ub.GetValue(wbsim::cores_of_kind() * 8);
    wbsim::await_words(gm.ref, GetBlockIdx(), round, round, site);
    wbsim::await_words(gm[GetBlockIdx() * 8].ref, wbsim::cores_of_kind() - GetBlockIdx(), 0, 0, site);
}
inline void NotifyNextBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, WB_SITE) {
    wbsim::Composite composite(site);
    const int32_t round = ub.GetValue(wbsim::cores_of_kind() * 8);
    if (GetBlockIdx() + 1 == wbsim::cores_of_kind()) {
        wbsim::post_words(gm.ref, wbsim::cores_of_kind(), 0, site);
    } else {
        wbsim::post_words(gm[GetBlockIdx() * 8].ref, 1, round, site);
    }
    ub.SetValue(wbsim::cores_of_kind() * 8, round + 1);
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// One group of cores arrives and another waits for them. Two counts in GM, which start as 0, say how many have.
template <PipeMode kMode>
class GroupBarrier {
    static_assert(kMode == PipeMode::MTE3_MODE, "GroupBarrier has only MTE3_MODE");

  public:
    WB_INLINE GroupBarrier(GM_ADDR workspace, uint32_t arrivers, uint32_t waiters)
        : arrived_{(uint8_t*)workspace, (uint8_t*)workspace},
          waited_{arrived_.base + 64, arrived_.base},
          arrivers_(arrivers),
          waiters_(waiters) {}

    inline void Arrive(uint32_t index, WB_SITE) {
        wbsim::Composite composite(site);
        if (index >= arrivers_) wbsim::report_parameter("the index is outside the group that arrives", site);
        if (rounds_) wbsim::await_words(waited_, 1, rounds_ * waiters_, INT32_MAX, site);
        wbsim::add_to_word(arrived_, site);
        ++rounds_, has_arrived_ = true;
    }
    inline void Wait(uint32_t index, WB_SITE) {
        wbsim::Composite composite(site);
        if (index >= waiters_) wbsim::report_parameter("the index is outside the group that waits", site);
        rounds_ += !has_arrived_, has_arrived_ = false;
        wbsim::await_words(arrived_, 1, rounds_ * arrivers_, INT32_MAX, site);
        wbsim::add_to_word(waited_, site);
    }
    WB_INLINE uint64_t GetWorkspaceLen() const { return 512 * uint64_t(arrivers_ > waiters_ ? arrivers_ : waiters_); }

  private:
    wbsim::GmRef arrived_, waited_;
    uint32_t arrivers_, waiters_, rounds_ = 0;
    bool has_arrived_ = false;
};

// These are empty on the device too, unless a graph compiler fuses kernels.
template <pipe_t... kPipes>
WB_INLINE void SetNextTaskStart() {}
WB_INLINE void WaitPreTaskEnd() {}

}  // namespace AscendC
