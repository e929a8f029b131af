// TQue. Its calls are nothing more than flags on a fixed pair of pipes, and never block the scalar pipe. On the
// 950's vector cores each buffer has a mutex instead (asc-devkit, dav_3510/kernel_tpipe_impl_c310_vec.h).
#pragma once

#include <vector>

#include "machine/types.h"

namespace wbsim {

// Its pool and its slots are handles, which name their memory.
struct Queue {
    PipePair pair{};
    uint32_t pool = 0, depth = 0, first_slot = 0, slots = 0, next_slot = 0;
    std::vector<uint32_t> enqueued = {};
    bool is_live = false;
    uint32_t last_enqueued = 0;
    std::vector<uint8_t> mutexes = {};  // their ids by slot, or none
};

struct Core;
// Waits for a queue's pending events, and reports tensors that were never freed.
void retire_queue(Core& core, Queue& queue);

}  // namespace wbsim
