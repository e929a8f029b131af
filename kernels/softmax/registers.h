// Softmax of a tile's rows in the 950's registers. dst may be src.
#pragma once

#include "../common/rows.h"

namespace dense {

#if __NPU_ARCH__ == 3510
// Each of the three passes is a short loop over all rows, so the next row can start while this one's reduction is under
// way. One long loop would have every instruction wait for the one before.
//
// A load has no mask, and at a row's end it reads on into whatever follows. `valid` keeps those lanes out.
__simd_vf__ inline void RegisterSoftmax(__ubuf__ float* dst, __ubuf__ float* src, __ubuf__ float* rowValues,
                                        uint16_t rows, uint32_t columns, uint32_t pitch) {
    using namespace AscendC::Reg;
    const uint16_t chunks = (columns + LANES - 1) / LANES;
    __ubuf__ float* const maxima = rowValues;
    __ubuf__ float* const sums = rowValues + rows;
    RegTensor<float> x, least, most, sum;
    MaskReg all = CreateMask<float>(), valid;
    Duplicate(least, -__builtin_inff());

    for (uint16_t row = 0; row < rows; ++row) {
        Duplicate(most, -__builtin_inff());
        uint32_t left = columns;
        for (uint16_t chunk = 0; chunk < chunks; ++chunk) {
            valid = UpdateMask<float>(left);
            LoadAlign(x, src + row * pitch + chunk * LANES);
            Select(x, x, least, valid);
            Max(most, most, x, all);
        }
        Reduce<Reg::ReduceType::MAX>(most, most, all);
        StoreAlign<float, StoreDist::DIST_FIRST_ELEMENT_B32>(maxima + row, most, all);
    }
    LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();

    for (uint16_t row = 0; row < rows; ++row) {
        LoadAlign<float, LoadDist::DIST_BRC_B32>(most, maxima + row);
        Duplicate(sum, 0.0f);
        uint32_t left = columns;
        for (uint16_t chunk = 0; chunk < chunks; ++chunk) {
            valid = UpdateMask<float>(left);
            LoadAlign(x, src + row * pitch + chunk * LANES);
            ExpSub(x, x, most, valid);  // the other lanes become 0
            Add(sum, sum, x, all);
            StoreAlign(dst + row * pitch + chunk * LANES, x, valid);
        }
        Reduce<Reg::ReduceType::SUM>(sum, sum, all);
        StoreAlign<float, StoreDist::DIST_FIRST_ELEMENT_B32>(sums + row, sum, all);
    }
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();

    for (uint16_t row = 0; row < rows; ++row) {
        LoadAlign<float, LoadDist::DIST_BRC_B32>(sum, sums + row);
        uint32_t left = columns;
        for (uint16_t chunk = 0; chunk < chunks; ++chunk) {
            valid = UpdateMask<float>(left);
            LoadAlign(x, dst + row * pitch + chunk * LANES);
            Div(x, x, sum, valid);
            StoreAlign(dst + row * pitch + chunk * LANES, x, valid);
        }
    }
}
#endif

// `rowValues` holds two floats a row. The host chooses this only on a 950.
__aicore__ inline void SoftmaxInRegisters(const Floats& dst, const Floats& src, const Floats& rowValues,
                                          const Shape& shape) {
#if __NPU_ARCH__ == 3510
    asc_vf_call<RegisterSoftmax>((__ubuf__ float*)dst.GetPhyAddr(), (__ubuf__ float*)src.GetPhyAddr(),
                                 (__ubuf__ float*)rowValues.GetPhyAddr(), shape.rows, shape.columns, shape.pitch);
#else
    Trap();
#endif
}

}  // namespace dense
