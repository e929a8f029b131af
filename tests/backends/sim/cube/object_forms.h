// What the kernels for the Matmul object's rarer forms share. Each builds all its forms at once.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

struct Options {
    TCubeTiling cube;
    uint32_t form, transposeB, hasBias, batchA, batchB;
};

template <class T>
__aicore__ GlobalTensor<T> Gm(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <class T, CubeFormat kFormat = CubeFormat::ND, TPosition kPosition = TPosition::GM>
using Plain = MatmulType<kPosition, kFormat, T, true>;
template <class T, LayoutMode kLayout>
using Batched = MatmulType<TPosition::GM, CubeFormat::ND, T, true, kLayout>;
using Half = Plain<half>;
using Float = Plain<float>;

struct Product {
    GM_ADDR a;
    GM_ADDR b;
    GM_ADDR extra;  // a bias, an index or a workspace
    GM_ADDR c;
    const Options& options;

    template <class Object>
    __aicore__ void SetInputs(Object& mm) const {
        mm.SetTensorA(Gm<typename Object::AType::T>(a));
        mm.SetTensorB(Gm<typename Object::BType::T>(b), options.transposeB);
        if (options.hasBias) mm.SetBias(Gm<typename Object::BiasType::T>(extra));
    }
};
