// C = A B through a Matmul object that serves vector cores, and then through the kernel's own workspace. It sets its
// addresses itself, as CATLASS and older operators do.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

#ifndef __kfc_workspace__
#define __kfc_workspace__
#endif

using namespace AscendC;

__global__ __aicore__ void served(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR __kfc_workspace__ workspace, uint64_t flags,
                                  TCubeTiling tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    AscendC::SetSyncBaseAddr(flags);
    SetSysWorkspace(workspace);
    if (GetSysWorkSpacePtr() == nullptr) return;
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    TPipe pipe;
    matmul::Matmul<Half, Half, Half> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);

    const uint32_t count = 16 * 16, first = GetBlockIdx() * count;
    GlobalTensor<half> left, right, scratch, out;
    left.SetGlobalBuffer((__gm__ half*)a + first);
    right.SetGlobalBuffer((__gm__ half*)b);
    scratch.SetGlobalBuffer((__gm__ half*)GetUserWorkspace(workspace) + first);
    out.SetGlobalBuffer((__gm__ half*)c + first);
    mm.SetTensorA(left);
    mm.SetTensorB(right);
    mm.IterateAll(scratch);
    mm.End();

    TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(half));
    DataCopy(buffer.Get<half>(), scratch, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, buffer.Get<half>(), count);
}
