// A file of its own, since a source that calls SyncAll is built mixed, and only from CANN 8.3.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void probe_sync_all(GM_ADDR unused, uint32_t count) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    for (uint32_t i = 0; i < count; ++i) AscendC::SyncAll();
}
