// C = A B + bias through the Matmul object. Each core takes a band of rows.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

#ifndef FORMAT
#define FORMAT ND
#endif

struct Options {
    TCubeTiling cube;
    uint32_t transposeA, transposeB, hasBias, hasScales, atomic, way;
};
enum Way { kAll, kByBlocks, kThroughUb, kLater, kNeverWaits, kNoReply };

template <class T>
__aicore__ GlobalTensor<T> Gm(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

__global__ __aicore__ void product(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR scales, GM_ADDR c, Options options) {
    const TCubeTiling& t = options.cube;
    TPipe pipe;
    matmul::Matmul<MatmulType<TPosition::GM, CubeFormat::ND, DTYPE_A, true>,
                   MatmulType<TPosition::GM, CubeFormat::FORMAT, DTYPE_B, true>,
                   MatmulType<TPosition::GM, CubeFormat::ND, DTYPE_C>,
                   MatmulType<TPosition::GM, CubeFormat::ND, DTYPE_BIAS>, CONFIG>
        mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);

    const int32_t first = GetBlockIdx() * t.singleCoreM,
                  rows = t.M - first < t.singleCoreM ? t.M - first : t.singleCoreM;
    if (rows <= 0) return;
    const auto out = Gm<DTYPE_C>(c)[first * t.N];
    mm.SetTensorA(Gm<DTYPE_A>(a)[options.transposeA ? first : first * t.Ka], options.transposeA);
    mm.SetTensorB(Gm<DTYPE_B>(b), options.transposeB);
    if (options.hasBias) mm.SetBias(Gm<DTYPE_BIAS>(bias));
    if (options.hasScales) mm.SetQuantVector(Gm<uint64_t>(scales));
    mm.SetTail(rows);

    TBuf<> buffer;
    pipe.InitBuffer(buffer, 16384);
    const auto ub = buffer.Get<DTYPE_C>();
    if (options.way == kAll) {
        mm.IterateAll(out, options.atomic);
    } else if (options.way == kByBlocks) {
        while (mm.Iterate()) mm.GetTensorC(out);
    } else if (options.way == kThroughUb) {  // for blocks as wide as C
        for (int32_t row = 0; mm.Iterate(); row += t.baseM) {
            mm.GetTensorC(ub, 0, true);
            DataCopy(out[row * t.N], ub, (rows - row < t.baseM ? rows - row : t.baseM) * t.N);
        }
    } else {
        mm.IterateAll<false>(out, 0, false, options.way != kNoReply);  // asks
        if (options.way != kNeverWaits) mm.WaitIterateAll();           // waits
        DataCopy(ub, out, 32);                                         // reads
    }
    mm.End();
}
