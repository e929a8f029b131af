// An array on the stack, filled some number of times.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void stack(GM_ADDR y, uint32_t filled, uint32_t times, uint32_t clears) {
    alignas(64) uint32_t table[4096];
    if (clears) __builtin_memset(table, 0, sizeof table);
    for (uint32_t time = 0; time < times; ++time) {
        for (uint32_t i = 0; i < filled; ++i) table[i] = time ? table[i] * i : i;
    }
    *(__gm__ uint32_t*)y = table[filled - 1];
}
