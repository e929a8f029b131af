// Flags, barriers, and the state of a core: its index, mask and atomic mode.
#pragma once

#include "ascendc/tensor.h"

namespace AscendC {

using TEventID = int8_t;

}  // namespace AscendC

namespace wbsim {
WB_INLINE constexpr PipePair pair_of(AscendC::HardEvent event) {
    return {Pipe(uint16_t(event) >> 8), Pipe(uint8_t(event))};
}

// The device's build takes any type, and for one that atomics lack it leaves the type that was set before.
template <class T>
WB_INLINE bool is_atomic_type(Site site) {
    constexpr bool kIsTaken = is_in<T>(kReals | kTypes<bfloat16_t, int8_t, int16_t, int32_t>);
    if (!kIsTaken) report_parameter("atomics do not take this type, so the type that was set before stays", site);
    return kIsTaken;
}
template <class T>
WB_INLINE void start_atomic(Atomic mode, Site site) {
    is_atomic_type<T>(site) ? set_atomic(mode, kType<T>, site) : set_atomic_mode(mode, site);
}
}  // namespace wbsim

WB_INLINE int64_t get_block_idx() { return wbsim::block_number(); }
WB_INLINE int64_t get_block_num() { return wbsim::block_count(); }
WB_INLINE int64_t get_subblockid() { return WB_SUB_BLOCKS > 1 ? wbsim::block_index() % WB_SUB_BLOCKS : 0; }
WB_INLINE constexpr int64_t get_subblockdim() { return WB_SUB_BLOCKS; }
// The system part of the workspace belongs to Matmul and the like. Kernels only test it against null.
WB_INLINE GM_ADDR GetSysWorkSpacePtr() { return (GM_ADDR)uintptr_t(AscendC::ONE_REPEAT_BYTE_SIZE); }

WB_INLINE void pipe_barrier(pipe_t pipe, WB_SITE) { wbsim::barrier(wbsim::Pipe(pipe), site); }
WB_INLINE void set_flag(pipe_t from, pipe_t to, int id, WB_SITE) {
    wbsim::set_flag({wbsim::Pipe(from), wbsim::Pipe(to)}, id, site);
}
WB_INLINE void wait_flag(pipe_t from, pipe_t to, int id, WB_SITE) {
    wbsim::wait_flag({wbsim::Pipe(from), wbsim::Pipe(to)}, id, site);
}

namespace AscendC {

WB_INLINE int64_t GetBlockIdx() { return wbsim::block_index(); }
WB_INLINE int64_t GetBlockNum() { return wbsim::block_count(); }
WB_INLINE int64_t GetSubBlockIdx() { return get_subblockid(); }
WB_INLINE constexpr int64_t GetSubBlockNum() { return WB_SUB_BLOCKS; }
WB_INLINE constexpr int64_t GetTaskRatio() { return WB_SUB_BLOCKS; }
WB_INLINE constexpr int64_t GetTaskRation() { return GetTaskRatio(); }

template <HardEvent kEvent>
WB_INLINE void SetFlag(int32_t id, WB_SITE) {
    wbsim::set_flag(wbsim::pair_of(kEvent), id, site);
}
template <HardEvent kEvent>
WB_INLINE void WaitFlag(int32_t id, WB_SITE) {
    wbsim::wait_flag(wbsim::pair_of(kEvent), id, site);
}
template <pipe_t kPipe>
WB_INLINE void PipeBarrier(WB_SITE) {
    wbsim::barrier(wbsim::Pipe(kPipe), site);
}

// It holds back the compiler alone, and is no instruction (dav_c220/kfc/kfc_comm.h).
WB_INLINE void Barrier() {}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
    WB_INLINE void SetFlag(TEventID id, WB_SITE) { ::set_flag(kFrom, kTo, id, site); }
    WB_INLINE void WaitFlag(TEventID id, WB_SITE) { ::wait_flag(kFrom, kTo, id, site); }
};

template <class T>
WB_INLINE void SetAtomicAdd(WB_SITE) {
    wbsim::start_atomic<T>(wbsim::Atomic::kAdd, site);
}
template <class T>
WB_INLINE void SetAtomicMax(WB_SITE) {
    wbsim::start_atomic<T>(wbsim::Atomic::kMax, site);
}
template <class T>
WB_INLINE void SetAtomicMin(WB_SITE) {
    wbsim::start_atomic<T>(wbsim::Atomic::kMin, site);
}
template <class T>
WB_INLINE void SetAtomicType(WB_SITE) {
    if (wbsim::is_atomic_type<T>(site)) wbsim::set_atomic_type(wbsim::kType<T>, site);
}
WB_INLINE void SetAtomicNone(WB_SITE) { wbsim::set_atomic(wbsim::Atomic::kNone, wbsim::Type::kF32, site); }
WB_INLINE void DisableDmaAtomic(WB_SITE) { SetAtomicNone(site); }

template <class T, MaskMode kMode = MaskMode::NORMAL>
WB_INLINE void SetVectorMask(uint64_t high, uint64_t low) {
    wbsim::set_mask({wbsim::Lanes::kBits, 0, low, high}, sizeof(T));
}
template <class T, MaskMode kMode = MaskMode::NORMAL>
WB_INLINE void SetVectorMask(int32_t length) {
    wbsim::set_mask({kMode == MaskMode::COUNTER ? wbsim::Lanes::kBits : wbsim::Lanes::kFirst, 0, uint32_t(length), 0},
                    sizeof(T));
}
WB_INLINE void ResetMask() { SetVectorMask<half>(FULL_MASK, FULL_MASK); }
WB_INLINE void SetMaskCount(WB_SITE) { wbsim::set_counter_mode(true, site); }
WB_INLINE void SetMaskNorm(WB_SITE) { wbsim::set_counter_mode(false, site); }

WB_INLINE void InitSocState(WB_SITE) {
    SetAtomicNone(site);
    SetMaskNorm(site);
    ResetMask();
}

// The kernel is handed the user part of its workspace, so these have nothing to add (the workspace pages of the API
// docs).
WB_INLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return workspace; }
WB_INLINE void SetSysWorkspace(GM_ADDR) {}
WB_INLINE void SetSysWorkSpace(GM_ADDR) {}
WB_INLINE void SetSysWorkspaceForce(GM_ADDR) {}
using ::GetSysWorkSpacePtr;

}  // namespace AscendC
