// Registers, and the options of the calls on them.
#pragma once

#include "ascendc/reduce.h"
#include "ascendc/small_types.h"

namespace AscendC {

enum class SpecialPurposeReg { AR = 74 };

enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
using LnAlgo = ExpAlgo;
using LogAlgo = ExpAlgo;
using Log2Algo = ExpAlgo;
using Log10Algo = ExpAlgo;
using ReciprocalAlgo = ExpAlgo;
enum class DivAlgo {
    INTRINSIC,
    DIFF_COMPENSATION,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};
enum class SqrtAlgo {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};
using RsqrtAlgo = SqrtAlgo;

namespace Reg {

struct DefaultType {};
using ReduceType = AscendC::ReduceType;
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MaskDist { DIST_NORM, DIST_US = 1, DIST_DS = 2, DIST_PACK = 1 };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait = {};

struct ExpSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    ExpAlgo algo = ExpAlgo::INTRINSIC;
};
using LnSpecificMode = ExpSpecificMode;
using LogSpecificMode = ExpSpecificMode;
using Log2SpecificMode = ExpSpecificMode;
using Log10SpecificMode = ExpSpecificMode;
struct DivSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    DivAlgo algo = DivAlgo::INTRINSIC;
};
struct SqrtSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    SqrtAlgo algo = SqrtAlgo::INTRINSIC;
};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

// Kernels cast references between registers of any types, and to one half of a pair, so all are laid out alike.
template <class T, const RegTrait& kTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = wbsim::reg::Vector;
    static constexpr RegTrait trait = kTrait;
    static constexpr int REG_NUM = kTrait.REG_NUM;

    RegType reg[REG_NUM];
};

struct MaskReg : wbsim::reg::Predicate {};
struct UnalignReg : wbsim::reg::Carry {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;
struct AddrReg {
    uint32_t offset_bytes = 0, step_bytes = 0;  // the step is that of the innermost loop
};

}  // namespace Reg

namespace MicroAPI = Reg;

// Traits that the vendor's own casts use, and kernels borrow.
#define WB_TRAIT(name, saturation, rounding)                                                                          \
    inline constexpr Reg::CastTrait name{Reg::RegLayout::ZERO, Reg::SatMode::saturation, Reg::MaskMergeMode::ZEROING, \
                                         RoundMode::rounding};
WB_TRAIT(layoutZMrgZ, UNKNOWN, UNKNOWN)
WB_TRAIT(layoutZMrgZRndR, UNKNOWN, CAST_RINT)
WB_TRAIT(layoutZMrgZRndA, UNKNOWN, CAST_ROUND)
WB_TRAIT(layoutZMrgZRndC, UNKNOWN, CAST_CEIL)
WB_TRAIT(layoutZMrgZRndF, UNKNOWN, CAST_FLOOR)
WB_TRAIT(layoutZMrgZRndZ, UNKNOWN, CAST_TRUNC)
WB_TRAIT(LayoutZMrgZRndRSatNS, NO_SAT, CAST_RINT)
WB_TRAIT(layoutZSatSMrgZ, SAT, UNKNOWN)
WB_TRAIT(layoutZSatSMrgZRndR, SAT, CAST_RINT)
WB_TRAIT(layoutZSatSMrgZRndA, SAT, CAST_ROUND)
WB_TRAIT(layoutZSatSMrgZRndH, SAT, CAST_HYBRID)
#undef WB_TRAIT

}  // namespace AscendC

namespace wbsim::reg {

using namespace AscendC::Reg;

template <class Register>
using ElementOf = typename Register::ActualT;
template <class Register>
constexpr Format kFormat = {kElement<ElementOf<Register>>, Register::REG_NUM == 2};
template <class T>
constexpr uint32_t kLanesOf = kBytes / sizeof(T);
// How many bits of a mask each lane has.
template <class T, int kRegisters>
constexpr uint32_t kMaskBits = sizeof(T) / kRegisters;

template <class... Ts>
constexpr unsigned kElements = (0u | ... | (1u << int(kElement<Ts>)));
constexpr unsigned kWhole = 0xff, kHalfOrFloat = kElements<half, float>, kFloats = kHalfOrFloat | kElements<bfloat16_t>,
                   kPlain = kWhole | kFloats, kComplex = kElements<complex32, complex64>,
                   kBytewide = kElements<int8_t, uint8_t>, kFourBits = kElements<fp4x2_e2m1_t, fp4x2_e1m2_t, int4x2_t>,
                   kAny = ~0u;
template <class Register>
constexpr bool holds_one_of(unsigned elements) {
    return elements >> int(kFormat<Register>.element) & 1;
}

constexpr uint8_t flags_of(MaskMergeMode mode) { return mode == MaskMergeMode::MERGING ? Code::kMerges : 0; }
constexpr uint8_t flags_of(const ExpSpecificMode* mode) {
    return flags_of(mode->mrgMode) |
           (mode->algo == AscendC::ExpAlgo::PRECISION_1ULP_FTZ_FALSE) * Code::kKeepsSubnormals;
}
constexpr uint8_t flags_of(const DivSpecificMode* mode) {
    using Algo = AscendC::DivAlgo;
    const bool is_exact =
        mode->precisionMode || mode->algo == Algo::DIFF_COMPENSATION || mode->algo == Algo::PRECISION_0ULP_FTZ_TRUE;
    return flags_of(mode->mrgMode) | is_exact * Code::kIsExact |
           (mode->algo >= Algo::PRECISION_0ULP_FTZ_FALSE) * Code::kKeepsSubnormals;
}
constexpr uint8_t flags_of(const SqrtSpecificMode* mode) {
    using Algo = AscendC::SqrtAlgo;
    const bool keeps =
        mode->precisionMode || mode->algo == Algo::FAST_INVERSE || mode->algo >= Algo::PRECISION_0ULP_FTZ_FALSE;
    return flags_of(mode->mrgMode) | keeps * Code::kKeepsSubnormals;
}

template <Op kOp, class To, class From = To, class Mode = int, class Place = int>
WB_INLINE constexpr Code code_of(uint8_t flags = 0, Mode mode = {}, Place place = {}) {
    return {kOp,
            kFormat<To>,
            kFormat<From>,
            uint8_t(int(mode) < 0 ? 0 : int(mode)),
            uint8_t(int(place) < 0 ? 0 : int(place)),
            flags};
}

template <class Register, class Scalar>
WB_INLINE uint64_t scalar_for(Scalar scalar) {
    return bits_of(static_cast<ElementOf<Register>>(scalar));
}

// A `__VEC_SCOPE__` block, or the call of a function by asc_vf_call.
struct Scope {
    WB_INLINE Scope() { wb_enter_vector_function(); }
    WB_INLINE ~Scope() { wb_leave_vector_function(); }
};

}  // namespace wbsim::reg
