// C = A B in half, through the Matmul object. The cube cores take the tiles of C in turn.
#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;
using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;

__global__ __cube__ void product(GM_ADDR left, GM_ADDR right, GM_ADDR result, TCubeTiling t) {
    GlobalTensor<half> a, b, c;
    a.SetGlobalBuffer((__gm__ half*)left);
    b.SetGlobalBuffer((__gm__ half*)right);
    c.SetGlobalBuffer((__gm__ half*)result);
    TPipe pipe;
    matmul::Matmul<Half, Half, Half, Half, CFG_MDL> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);

    const int64_t across = t.N / t.singleCoreN, tiles = t.M / t.singleCoreM * across;
    for (int64_t tile = GetBlockIdx(); tile < tiles; tile += GetBlockNum()) {
        const int64_t row = tile / across * t.singleCoreM, column = tile % across * t.singleCoreN;
        mm.SetTensorA(a[row * t.Ka]);
        mm.SetTensorB(b[column]);
        mm.IterateAll(c[row * t.N + column]);
    }
    mm.End();
}
