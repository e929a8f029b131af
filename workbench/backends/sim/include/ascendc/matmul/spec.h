// What a Matmul object is declared with beside its config: the types of its operands, its callbacks and its policy.
#pragma once

#include "ascendc/matmul/constant_tiling.h"
#include "ascendc/tensor.h"

namespace wbsim::matmul {

enum class Policy { kWhole, kUpperTriangle, kLowerTriangle };

}  // namespace wbsim::matmul

namespace AscendC {

template <TPosition kPosition, CubeFormat kFormat, class Element, bool kMayTranspose = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false, TPosition kSource = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = kPosition, srcPos = kSource;
    static constexpr CubeFormat format = kFormat;
    static constexpr bool isTrans = kMayTranspose, ibShare = kIsShared, wb_is_sparse = false;
    static constexpr LayoutMode layout = kLayout;
};

template <TPosition kPosition, TPosition kIndexPosition, CubeFormat kFormat, class Element, bool kMayTranspose = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
struct SparseMatmulType : MatmulType<kPosition, kFormat, Element, kMayTranspose, kLayout, kIsShared> {
    static constexpr TPosition indexPosition = kIndexPosition;
    static constexpr bool wb_is_sparse = true;
};

template <class T>
struct GetMmDstType {
    using Type = std::conditional_t<sizeof(T) == 1, int32_t, float>;
};

struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0, curN = 0;
};

template <void (*kCopyOut)(const __gm__ void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t) = nullptr,
          void (*kCopyA)(const LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int, uint64_t, uint64_t) =
              nullptr,
          decltype(kCopyA) kCopyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = kCopyOut;
    static constexpr auto CopyA1Ptr = kCopyA, CopyB1Ptr = kCopyB;
};

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;

namespace Detail {

// A kernel's own policy derives from one of these, and `wb_self` then gives it away.
#define WB_MATMUL_POLICY(Name, part)                                   \
    template <const auto& kConfig, class...>                           \
    struct Name {                                                      \
        using wb_self = Name;                                          \
        static constexpr auto wb_policy = wbsim::matmul::Policy::part; \
    }
WB_MATMUL_POLICY(MatmulPolicy, kWhole);
WB_MATMUL_POLICY(NBuffer33MatmulPolicy, kWhole);
WB_MATMUL_POLICY(TrianUpperMatmulPolicy, kUpperTriangle);
WB_MATMUL_POLICY(TrianLowerMatmulPolicy, kLowerTriangle);
#undef WB_MATMUL_POLICY

}  // namespace Detail
}  // namespace Impl
}  // namespace AscendC

namespace wbsim::matmul {

template <class Type>
constexpr bool kIsInL1 = Type::pos == AscendC::TPosition::TSCM || memory_at(Type::pos) == kL1;
template <class Type>
constexpr bool kIsInUb = memory_at(Type::pos) == kUb;
template <class Type>
constexpr bool kIsNdOrNz = Type::format == CubeFormat::ND || Type::format == CubeFormat::NZ;
template <auto kCallback>
constexpr bool kIsGiven = !std::is_same_v<std::integral_constant<decltype(kCallback), kCallback>,
                                          std::integral_constant<decltype(kCallback), nullptr>>;

// The template arguments of one object, and what follows from them.
template <class TypeA, class TypeB, class TypeC, class TypeBias, const auto& kGiven, class GivenCallbacks,
          class GivenPolicy>
struct Spec {
    using A = TypeA;
    using B = TypeB;
    using C = TypeC;
    using Callbacks = GivenCallbacks;
    using T = typename A::T;
    using Out = typename C::T;
    using Bias = typename TypeBias::T;
    using Sum = typename AscendC::GetMmDstType<T>::Type;

    static constexpr MatmulConfig kConfig = AscendC::ToMatmulConfig(kGiven);
    static constexpr Policy kPolicy = GivenPolicy::wb_policy;
    static constexpr bool kIsConstant = std::is_same_v<std::decay_t<decltype(kGiven)>, MatmulApiStaticTiling>;
    static constexpr bool kLoadsPackets = kConfig.doMultiDataLoad || kConfig.doSpecialMDL;
    // Both vector cores then ask for one product together.
    static constexpr bool kSharesBoth = A::ibShare && B::ibShare;
    // With these shapes known at compile time, what L0A and L0B hold already is not loaded again.
    static constexpr bool kReusesL0 = kConfig.singleCoreK && kConfig.singleCoreK <= kConfig.basicK &&
                                      kConfig.singleCoreM <= kConfig.basicM && !kConfig.isA2B2Shared;

    WB_INLINE static void complete(AscendC::tiling::TCubeTiling& tiling) {
        fix_fields(tiling, WB_CONSTANT(kGiven));
        if (kConfig.iterateOrder != IterateOrder::UNDEF) tiling.iterateOrder = int32_t(kConfig.iterateOrder);
    }

    static_assert(std::is_same_v<typename GivenPolicy::wb_self, GivenPolicy>,
                  "a MatmulPolicy of the kernel's own is not simulated");
    static_assert((kIsNdOrNz<A> || A::format == CubeFormat::VECTOR) && kIsNdOrNz<B> &&
                      (kIsNdOrNz<C> || C::format == CubeFormat::ND_ALIGN),
                  "Matmul is simulated for ND, NZ, a VECTOR as A and ND_ALIGN as C. COLUMN_MAJOR is for the 950");
    // An input in L1 is read as NZ, even where its type says ND (copy_cube_in_from_l1.h).
    static_assert((!kIsInL1<A> || kIsNdOrNz<A>)&&(!kIsInL1<C> || C::format == CubeFormat::NZ),
                  "a Matmul operand in L1 or TSCM is simulated only as NZ");
    static_assert(std::is_same_v<T, typename B::T> && is_in<T>(kReals | kTypes<bfloat16_t, int8_t, AscendC::int4b_t>),
                  "Matmul is simulated for two inputs of half, bfloat16_t, float, int8_t or int4b_t");
    static_assert(!B::wb_is_sparse || (std::is_same_v<T, int8_t> && kLoadsPackets && !kIsInL1<B>),
                  "a sparse B is simulated for int8_t in GM, with MDL");
    static_assert(!kConfig.intraBlockPartSum && !kConfig.isCO1Shared && !kConfig.enableRelu,
                  "Matmul's intraBlockPartSum, isCO1Shared and enableRelu are not simulated");
};

}  // namespace wbsim::matmul
