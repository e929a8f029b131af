// The forms of MatmulImpl that a cube core runs by itself.
#include "object_forms.h"

template <class Change>
constexpr MatmulConfig With(MatmulConfig config, Change change) {
    return change(config), config;
}
constexpr auto kSplit = With(CFG_NORM, [](auto& c) { c.isEnableChannelSplit = true; });
constexpr auto kPartial = With(CFG_MDL, [](auto& c) { c.isPartialOutput = true; });
constexpr auto kStaggered = With(CFG_MDL, [](auto& c) { c.enableKdimReorderLoad = true; });
constexpr auto kOuter = With(CFG_MDL, [](auto& c) { c.scheduleType = ScheduleType::OUTER_PRODUCT; });
constexpr auto kNoUnitFlag = With(CFG_NORM, [](auto& c) { c.enUnitFlag = false; });
constexpr auto kPreload = GetMDLConfig(false, false, 1), kSpecial = GetSpecialMDLConfig();
constexpr auto kBasic = GetBasicConfig(32, 64, 32);
constexpr MatmulConfig kByPosition{false, false, true};
constexpr auto kConstant = GetMatmulApiTiling<Half, Half, Float, Float>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{32, 512, 64, 32, 64, 64}));
template <int... kSizes>
using Sizes = Std::tuple<Std::integral_constant<int, kSizes>...>;
constexpr auto kByShapes =
    GetMatmulApiTiling<Half, Half, Float, Float, Sizes<32, 512, 64>, Sizes<32, 64, 64>, Sizes<32, 64, 64>>(CFG_MDL);

// A is stored with a gap after each row, and B with its blocks of K in reverse. C leaves through a ReLU.
__aicore__ void CopyA(const LocalTensor<int8_t>& l1, const __gm__ void* gm, int row, int column, int m, int k,
                      uint64_t pitch, uint64_t) {
    DataCopy(l1.ReinterpretCast<half>(), Gm<half>((GM_ADDR)gm)[row * 32 * pitch + column * 32],
             Nd2NzParams(1, m, k, 0, pitch, (m + 15) / 16 * 16, 1, 0));
}
__aicore__ void CopyB(const LocalTensor<int8_t>& l1, const __gm__ void* gm, int row, int column, int k, int n, uint64_t,
                      uint64_t width) {
    DataCopy(l1.ReinterpretCast<half>(), Gm<half>((GM_ADDR)gm)[(1 - row) * 32 * width + column * 64],
             Nd2NzParams(1, k, n, 0, width, k, 1, 0));
}
__aicore__ void CopyC(const __gm__ void* gm, const LocalTensor<int8_t>& sums, const void* told, uint64_t, uint64_t) {
    const auto& p = *static_cast<const DataCopyOutParams*>(told);
    FixpipeParamsV220 params(p.oriNSize, p.burstLen / 2, (p.burstLen / 2 + 15) / 16 * 16, p.dstStride, true);
    params.unitFlag = p.enUnitFlag ? 3 : 0;
    Fixpipe(Gm<float>((GM_ADDR)gm), sums.ReinterpretCast<float>(), params);
}

template <class Object>
__aicore__ void Whole(const Product& p, const TCubeTiling* tiling) {
    Object mm;
    mm.Init(tiling);
    p.SetInputs(mm);
    mm.SetSparseIndex(Gm<uint8_t>(p.extra));
    mm.SetQuantScalar(0x3F000000);  // a half
    mm.SetUserDefInfo(p.options.cube.Ka + 8), mm.SetSelfDefineData(p.options.cube.N);
    const auto c = Gm<typename Object::CType::T>(p.c);
    if constexpr (Object::AType::layout == LayoutMode::NONE) {
        mm.IterateAll(c);
    } else {
        mm.SetBatchNum(p.options.batchA, p.options.batchB);
        mm.IterateBatch(c, false, 0, false);
    }
    mm.End();
}

__aicore__ void InTwoHalves(const Product& p, const TCubeTiling& t) {
    MatmulImpl<Half, Half, Float> mm;
    mm.Init(&t);
    for (int first : {0, 48}) {
        mm.SetTail(-1, -1, first ? t.Ka - first : 48);
        mm.SetTensorA(Gm<half>(p.a)[first]), mm.SetTensorB(Gm<half>(p.b)[first * t.N]);
        mm.Iterate(first);
    }
    mm.GetTensorC(Gm<float>(p.c));
}

__aicore__ void ByStepsOfK(const Product& p, const TCubeTiling& t) {
    MatmulImpl<Half, Half, Float, Float, kPartial> mm;
    mm.Init(&t);
    p.SetInputs(mm);
    for (int turn = 0; mm.Iterate(); ++turn) mm.GetTensorC(Gm<float>(p.c)[turn * t.baseM * t.baseN], 0, true);
}

__aicore__ void IntoOwnL0c(TPipe& pipe, const Product& p, const TCubeTiling& t) {
    MatmulImpl<Half, Half, Plain<float, CubeFormat::NZ, TPosition::CO1>, Float, kNoUnitFlag> mm;
    mm.Init(&t);
    p.SetInputs(mm);
    TQue<TPosition::CO1, 1> queue;
    pipe.InitBuffer(queue, 1, t.M * t.N * 4);
    auto sums = queue.AllocTensor<float>();
    for (int block = 0; block < t.N / t.baseN; ++block) mm.Iterate(false, sums[block * t.baseM * t.baseN]);
    queue.EnQue(sums), queue.DeQue();
    Fixpipe(Gm<float>(p.c), sums, FixpipeParamsV220(t.N, t.M, t.M, t.N, false));
    queue.FreeTensor(sums);
}

// (A B) B, for a square B. A B stays in the kernel's own L1, which is declared before the objects or after them.
__aicore__ void ThroughL1(TPipe& pipe, const Product& p, const TCubeTiling& t, bool is_declared_first) {
    using InL1 = Plain<half, CubeFormat::NZ, TPosition::TSCM>;
    TBuf<TPosition::A1> buffer;
    MatmulImpl<Half, Half, InL1> first;
    MatmulImpl<Plain<half, CubeFormat::ND, TPosition::TSCM>, Half, Float> second;  // which is read as NZ all the same
    if (is_declared_first) pipe.InitBuffer(buffer, t.M * t.N * 2);
    first.Init(&t), second.Init(&t);
    if (!is_declared_first) pipe.InitBuffer(buffer, t.M * t.N * 2);
    p.SetInputs(first);
    first.IterateAll(buffer.Get<half>());
    first.End();
    PipeBarrier<PIPE_ALL>();
    second.SetTensorA(buffer.Get<half>()), second.SetTensorB(Gm<half>(p.b));
    second.IterateAll(Gm<float>(p.c));
}

template <const auto& kConfig, class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
using Configured = MatmulImpl<Half, Half, Float, Float, kConfig, Callbacks, Policy>;
template <LayoutMode kLayout, LayoutMode kOut = kLayout>
using Batch = MatmulImpl<Batched<half, kLayout>, Batched<half, kLayout>, Batched<float, kOut>, Float>;
using None = MatmulCallBackFunc<>;
using Int4 = Plain<int4b_t>;
using Int = Plain<int32_t>;
using Sparse = SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>;

__global__ __cube__ void product(GM_ADDR a, GM_ADDR b, GM_ADDR extra, GM_ADDR c, Options options) {
    TPipe pipe;
    const TCubeTiling* t = &options.cube;
    const Product p{a, b, extra, c, options};
    uint32_t form = 0;
#define FORM(name) if (options.form == form++)
    FORM(norm) Whole<Configured<CFG_NORM>>(p, t);
    FORM(mdl) Whole<Configured<kByPosition>>(p, t);
    FORM(preload) Whole<Configured<kPreload>>(p, t);
    FORM(staggered) Whole<Configured<kStaggered>>(p, t);
    FORM(special) Whole<Configured<kSpecial>>(p, t);
    FORM(basic) Whole<Configured<kBasic>>(p, t);
    FORM(outer) Whole<Configured<kOuter>>(p, t);
    FORM(constant) Whole<Configured<kConstant>>(p, nullptr);
    FORM(by_shapes) Whole<Configured<kByShapes>>(p, nullptr);
    FORM(callbacks) Whole<Configured<CFG_NORM, MatmulCallBackFunc<CopyC, CopyA, CopyB>>>(p, t);
    FORM(three_by_three) Whole<Configured<CFG_MDL, None, Impl::Detail::NBuffer33MatmulPolicy>>(p, t);
    FORM(upper) Whole<Configured<CFG_NORM, None, Impl::Detail::TrianUpperMatmulPolicy>>(p, t);
    FORM(lower) Whole<Configured<CFG_MDL, None, Impl::Detail::TrianLowerMatmulPolicy>>(p, t);
    FORM(vector) Whole<MatmulImpl<Plain<half, CubeFormat::VECTOR>, Half, Float>>(p, t);
    FORM(aligned) Whole<MatmulImpl<Half, Half, Plain<float, CubeFormat::ND_ALIGN>>>(p, t);
    FORM(nz) Whole<MatmulImpl<Half, Half, Plain<float, CubeFormat::NZ>>>(p, t);
    FORM(split) Whole<MatmulImpl<Half, Half, Plain<float, CubeFormat::NZ>, Float, kSplit>>(p, t);
    FORM(int4) Whole<MatmulImpl<Int4, Int4, Int, Int, CFG_MDL>>(p, t);
    FORM(int4_nz) Whole<MatmulImpl<Int4, Plain<int4b_t, CubeFormat::NZ>, Half, Int>>(p, t);
    FORM(sparse) Whole<MatmulImpl<Plain<int8_t>, Sparse, Int, Int, CFG_MDL>>(p, t);
    FORM(NORMAL) Whole<Batch<LayoutMode::NORMAL>>(p, t);
    FORM(BSNGD) Whole<Batch<LayoutMode::BSNGD, LayoutMode::BNGS1S2>>(p, t);
    FORM(SBNGD) Whole<Batch<LayoutMode::SBNGD>>(p, t);
    FORM(halves) InTwoHalves(p, *t);
    FORM(steps) ByStepsOfK(p, *t);
    FORM(own_l0c) IntoOwnL0c(pipe, p, *t);
    FORM(l1_before) ThroughL1(pipe, p, *t, true);
    FORM(l1_after) ThroughL1(pipe, p, *t, false);
}
