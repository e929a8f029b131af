// It gives back its tiling, as it reads it.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void pair_forward(GM_ADDR cache, GM_ADDR fields, GM_ADDR workspace, GM_ADDR tiling) {
    __gm__ int32_t* out = (__gm__ int32_t*)fields;
    if (TILING_KEY_IS(1)) {
        GET_TILING_DATA_WITH_STRUCT(PairTilingData, data, tiling);
        out[0] = data.first;
        out[1] = data.inner.small;
        out[2] = data.after;
        out[3] = data.three[2];
    } else if (TILING_KEY_IS(2)) {
        GET_TILING_DATA_WITH_STRUCT(OtherTilingData, data, tiling);
        ((__gm__ int32_t*)cache)[3] = data.only;
    }
}
