// A base block of C on its way out of L0C.
#pragma once

#include "ascendc/matmul/problem.h"

namespace wbsim::matmul {

template <class Sum>
struct Block {
    AscendC::LocalTensor<Sum> sums;
    Range rows, columns;
    uint32_t height;  // in L0C
    bool has_unit_flag;
};

// Where C's elements go. In Nz, "pitch" is the height of a strip of columns.
template <class Spec>
struct Placing {
    using Out = typename Spec::Out;
    static constexpr bool kIsNz = Spec::C::format == CubeFormat::NZ;
    static constexpr bool kSplits = Spec::kConfig.isEnableChannelSplit && kIsNz && std::is_same_v<Out, float>;
    static constexpr uint32_t kStrip = kSplits ? 8 : sizeof(Out) == 1 ? 32 : 16;

    WB_INLINE static uint32_t width_of(uint32_t columns) {
        return padded(columns, kIsNz ? kStrip : Spec::C::format == CubeFormat::ND_ALIGN ? 32 / sizeof(Out) : 1);
    }
    WB_INLINE static uint32_t pitch_of(const Problem& problem) {
        if (kIsInL1<typename Spec::C>) return padded(problem.tiling.singleCoreM, 16);
        return kIsNz ? problem.tiling.M : width_of(problem.c_pitch ? problem.c_pitch : problem.tiling.N);
    }
    WB_INLINE static uint64_t offset_of(uint32_t row, uint32_t column, uint64_t pitch) {
        return kIsNz ? column / kStrip * kStrip * pitch + row * kStrip + column % kStrip : row * pitch + column;
    }
    // How many elements lie up to the last of these.
    WB_INLINE static uint64_t extent_of(const Problem& problem, Range rows, Range columns, bool is_packed) {
        if (is_packed) return uint64_t(rows.count) * width_of(columns.count);
        return offset_of(rows.first + rows.count - 1, columns.first + columns.count - 1, pitch_of(problem)) + 1;
    }
};

template <class Spec>
WB_INLINE QuantMode_t conversion_for(const Problem& problem, Site site) {
    using Out = typename Spec::Out;
    constexpr bool kSumsFloats = std::is_same_v<typename Spec::Sum, float>;
    if (std::is_same_v<Out, typename Spec::Sum>) return NoQuant;
    if (kSumsFloats && sizeof(Out) == 2) return std::is_same_v<Out, half> ? F322F16 : F322BF16;
    const bool by_column = problem.scales.ref.pointer;
    if (!by_column && !problem.has_scale) trap("this type of C needs SetQuantScalar or SetQuantVector", site);
    return QuantMode_t((kSumsFloats ? QF322B8_PRE : sizeof(Out) == 1 ? REQ8 : DEQF16) + by_column);
}

template <class Spec>
inline void write_block(const Block<typename Spec::Sum>& block, const Problem& problem, const Output& output,
                        const AscendC::LocalTensor<uint64_t>& scales, Site site) {
    using Out = typename Spec::Out;
    using Sum = typename Spec::Sum;
    using To = Placing<Spec>;
    const Range rows = block.rows, columns = block.columns;
    const uint32_t pitch = !output.is_packed ? To::pitch_of(problem)
                           : To::kIsNz       ? rows.count
                                             : To::width_of(columns.count);
    const uint64_t offset = output.is_packed ? 0 : To::offset_of(rows.first, columns.first, pitch);
    AscendC::FixpipeParamsV220 params(To::kIsNz ? padded(columns.count, To::kSplits ? 8 : 16) : columns.count,
                                      rows.count, padded(block.height, 16),
                                      To::kIsNz ? pitch * To::kStrip * sizeof(Out) / 32 : pitch, false,
                                      conversion_for<Spec>(problem, site), problem.scale);
    params.unitFlag = block.has_unit_flag ? 3 : 0, params.isChannelSplit = To::kSplits;
    const auto gm = tensor_of<Out>(output.gm)[offset];
    if (output.atomic) set_atomic(Atomic(output.atomic), kType<Out>, site);
    if constexpr (kIsGiven<Spec::Callbacks::DataCopyOutPtr>) {
        if (problem.scales.ref.pointer) trap("a DataCopyOut callback is not simulated with SetQuantVector", site);
        AscendC::DataCopyOutParams told;
        told.quantMode = params.quantPre, told.quantScalar = problem.scale, told.enUnitFlag = block.has_unit_flag;
        told.cBurstNum = count_of(columns.count, 16), told.burstLen = 2 * rows.count;
        told.dstStride = params.dstStride, told.oriNSize = columns.count;
        told.curM = rows.first / problem.tiling.baseM, told.curN = columns.first / problem.tiling.baseN;
        call_back(site, Spec::Callbacks::DataCopyOutPtr, gm.GetPhyAddr(), block.sums.template ReinterpretCast<int8_t>(),
                  &told, problem.user_info, problem.user_data);
    } else if constexpr (kIsInL1<typename Spec::C>) {
        const AscendC::LocalTensor<Out> l1(AscendC::TPosition::A1, output.l1_address,
                                           pitch * To::width_of(problem.tiling.singleCoreN));
        AscendC::Fixpipe<Out, Sum, AscendC::CFG_NZ>(l1[offset], block.sums, scales, params);
    } else if constexpr (To::kIsNz) {
        AscendC::Fixpipe<Out, Sum, AscendC::CFG_NZ>(gm, block.sums, scales, params);
    } else {
        Fixpipe(gm, block.sums, scales, params);
    }
    if (output.atomic) set_atomic(Atomic::kNone, kType<Out>, site);
}

}  // namespace wbsim::matmul
