// out = beta * input + alpha * A @ B, for A in CSR and row-major B, on the vector cores alone.
#include "rows.h"

extern "C" __global__ __aicore__ void spmm(GM_ADDR workspace, GM_ADDR b, GM_ADDR input, GM_ADDR out, GM_ADDR partials,
                                           SpmmArguments arguments) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    TPipe pipe;
    sparse::Spmm<ELEMENT, SUM, RESULT, COMPLEX>(pipe, workspace, b, input, out, partials, arguments).Process();
}
