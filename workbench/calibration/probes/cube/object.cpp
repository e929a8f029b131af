// Products through the Matmul object. The host defines PROBE_CONFIG, PROBE_VECTOR_CORES and ASCENDC_CUBE_ONLY.
#include "lib/matmul_intf.h"
#include "ring.h"

#ifndef PROBE_CONFIG
#define PROBE_CONFIG 0
#endif
#ifndef PROBE_VECTOR_CORES
#define PROBE_VECTOR_CORES 2
#endif

struct ObjectTiling {
    TCubeTiling cube;
    ProductTiling product;
};

namespace probe {

// Norm; MDL; MDL with the unit flag.
constexpr MatmulConfig CONFIG =
    PROBE_CONFIG ? GetMDLConfig(false, false, 0, false, false, false, PROBE_CONFIG == 2) : GetNormalConfig();

template <class T, class Out, CubeFormat FORMAT_OF_B = CubeFormat::ND>
using Object =
    matmul::Matmul<MatmulType<TPosition::GM, CubeFormat::ND, T>, MatmulType<TPosition::GM, FORMAT_OF_B, T, true>,
                   MatmulType<TPosition::GM, CubeFormat::ND, Out>,
                   MatmulType<TPosition::GM, CubeFormat::ND, std::conditional_t<sizeof(T) == 1, int32_t, float>>,
                   CONFIG>;

}  // namespace probe

// Each core that calls the object has one rectangle of C in each round.
extern "C" __global__ __aicore__ void probe_object(GM_ADDR a, GM_ADDR b, GM_ADDR c, ObjectTiling tiling) {
    const ProductTiling& t = tiling.product;
    const bool isTransposed = t.layoutB == probe::COLUMN_MAJOR;
    TPipe pipe;
    probe::Object<half, DTYPE_C> object;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), object, &tiling.cube);
    for (uint32_t round = 0; round < t.rounds; ++round) {
        const probe::Tile own = probe::Rectangle(t, GetBlockIdx(), round);
        if (own.m == 0) break;
        object.SetTensorA(probe::Global<half>(a)[own.row * t.k]);
        object.SetTensorB(probe::Global<half>(b)[own.column * (isTransposed ? t.k : 1)], isTransposed);
        object.SetTail(own.m, own.n);
        object.IterateAll(probe::Global<DTYPE_C>(c)[own.row * t.n + own.column]);
    }
    object.End();
}

// Whole products, dealt to the cores in turn.
extern "C" __global__ __aicore__ void probe_batch(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t matrices,
                                                  ObjectTiling tiling) {
    const ProductTiling& t = tiling.product;
    TPipe pipe;
    probe::Object<half, float> object;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), object, &tiling.cube);
    for (uint32_t i = GetBlockIdx(); i < matrices; i += GetBlockNum()) {
        object.SetTensorA(probe::Global<half>(a)[i * t.m * t.k]);
        object.SetTensorB(probe::Global<half>(b)[i * t.k * t.n]);
        object.IterateAll(probe::Global<float>(c)[i * t.m * t.n]);
        object.End();
    }
}

// Groups of as many rows, each with a B of its own in Nz. Rectangles one tile high are dealt to the cores in turn.
extern "C" __global__ __mix__(1, PROBE_VECTOR_CORES) void probe_scaled_groups(GM_ADDR a, GM_ADDR b, GM_ADDR c,
                                                                              GM_ADDR byColumn, GM_ADDR byRow,
                                                                              GM_ADDR ringMemory, uint32_t slots,
                                                                              uint32_t groups, ObjectTiling tiling) {
    const ProductTiling& t = tiling.product;
    const uint32_t across = t.n / t.singleN, parts = t.m / t.tileM * across, height = t.m / groups;
    TPipe pipe;
    probe::Ring ring(ringMemory, slots, t.tileM * t.tileN);
    if ASCEND_IS_AIC {
        probe::Object<int8_t, int32_t, CubeFormat::NZ> object;
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), object, &tiling.cube);
        for (uint32_t part = GetBlockIdx(); part < parts; part += GetBlockNum()) {
            const uint32_t row = part / across * t.tileM, column = part % across * t.singleN;
            object.SetTensorA(probe::Global<int8_t>(a)[row * t.k]);
            object.SetTensorB(probe::Global<int8_t>(b)[(row / height * t.n + column) * t.k]);
            while (object.Iterate()) {
                object.GetTensorC(ring.Claim(), 0, true);
                ring.HandOver();
            }
        }
        ring.Close();
    } else {
        probe::Scaler<24, true> scaler(pipe, t, byColumn, byRow, c);
        for (uint32_t part = probe::OwnBlock(); part < parts; part += GetBlockNum()) {
            const uint32_t row = part / across * t.tileM, first = part % across * t.singleN;
            for (uint32_t column = first; column < first + t.singleN; column += t.tileN)
                scaler.Scale(ring, {row, column, t.tileM, t.tileN, 0}, row / height);
        }
    }
}
