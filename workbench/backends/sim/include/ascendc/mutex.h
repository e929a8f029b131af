// The 950's locks between the pipes of a core.
#pragma once

#include "ascendc/sync.h"

namespace AscendC {

using MutexID = uint8_t;

// A Lock holds its pipe until the work before the last Unlock of that id has finished.
struct Mutex {
    template <pipe_t kPipe>
    WB_INLINE static void Lock(MutexID id, WB_SITE) {
        wbsim::lock_mutex(wbsim::Pipe(kPipe), id, site);
    }
    template <pipe_t kPipe>
    WB_INLINE static void Unlock(MutexID id, WB_SITE) {
        wbsim::unlock_mutex(wbsim::Pipe(kPipe), id, site);
    }
};

WB_INLINE MutexID AllocMutexID(WB_SITE) { return wbsim::reserve_mutex(site); }
WB_INLINE void ReleaseMutexID(MutexID id) { wbsim::release_mutex(id); }

}  // namespace AscendC
