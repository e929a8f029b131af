// The forms of Matmul that two vector cores ask of their cube core. Each has its own A and its own C.
#include "object_forms.h"

template <class T>
using InUb = Plain<T, CubeFormat::ND, TPosition::VECOUT>;
using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, true, LayoutMode::NONE, true>;
constexpr auto kManyBatches =
    GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulBatchParams{true, BatchMode::NONE, false});
constexpr auto kDual = GetNormalConfig(false, false, false, BatchMode::NONE, true, IterateOrder::UNDEF,
                                       ScheduleType::INNER_PRODUCT, true, true);

template <class T>
__aicore__ LocalTensor<T> Ub(TPipe& pipe, uint32_t elements) {
    TBuf<> buffer;
    pipe.InitBuffer(buffer, elements * sizeof(T));
    return buffer.Get<T>();
}
template <class T>
__aicore__ LocalTensor<T> Loaded(TPipe& pipe, GM_ADDR address, uint32_t elements) {
    const auto ub = Ub<T>(pipe, elements);
    DataCopy(ub, Gm<T>(address), elements);
    PipeBarrier<PIPE_ALL>();
    return ub;
}
__aicore__ void Store(const GlobalTensor<float>& gm, const LocalTensor<float>& ub) {
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, ub, ub.GetSize());
    PipeBarrier<PIPE_ALL>();
}

__aicore__ void InAndOutOfUb(TPipe& pipe, const Product& p, const TCubeTiling& t, int way) {
    Matmul<InUb<half>, InUb<half>, InUb<float>, InUb<float>> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, (void*)&t);
    mm.SetTensorA(Loaded<half>(pipe, p.a, t.M * t.Ka)), mm.SetTensorB(Loaded<half>(pipe, p.b, t.Kb * t.N));
    mm.SetBias(Loaded<float>(pipe, p.extra, t.N));
    const auto c = Ub<float>(pipe, t.M * t.N - (way == 3) * 8);
    if (way == 0 || way == 3) mm.IterateAll(c);
    while (way == 1 && mm.Iterate()) mm.GetTensorC(c);
    while (way == 2 && mm.Iterate()) mm.GetTensorC(Gm<float>(p.c), c);
    Store(Gm<float>(p.c), c);
}

__aicore__ void Streamed(TPipe& pipe, const Product& p, const TCubeTiling& t, int way) {
    Matmul<Half, Half, InUb<float>> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    p.SetInputs(mm);
    if (way != 2) mm.SetWorkspace(Gm<float>(p.extra)[GetBlockIdx() * t.M * t.N]);
    const auto block = Ub<float>(pipe, t.baseM * t.baseN);
    for (int row = 0; mm.Iterate<false>(); row += t.baseM) {
        way ? DataCopy(block, mm.GetTensorC<false>(), block.GetSize()) : mm.GetTensorC<false>(block);
        Store(Gm<float>(p.c)[row * t.N], block);
    }
}

__aicore__ void InTwoHalves(TPipe& pipe, const Product& p, const TCubeTiling& t) {
    Matmul<Half, Half, Float> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    mm.SetTail(-1, -1, t.Ka / 2);
    for (int first : {0, t.Ka / 2}) {
        mm.SetTensorA(Gm<half>(p.a)[first]), mm.SetTensorB(Gm<half>(p.b)[first * t.N]);
        mm.Iterate(first);
    }
    mm.GetTensorC(Gm<float>(p.c));
}

template <class A, class B, const auto& kConfig>
__aicore__ void Whole(TPipe& pipe, const Product& p, const TCubeTiling& t, bool is_second_fake = false) {
    Matmul<A, B, Float, Float, kConfig> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    p.SetInputs(mm);
    mm.IterateAll(Gm<float>(p.c), 1, false, false, is_second_fake && GetSubBlockIdx());
    mm.End();
}

__aicore__ void InBatches(TPipe& pipe, const Product& p, const TCubeTiling& t, int way) {
    Matmul<Batched<half, LayoutMode::NORMAL>, Batched<half, LayoutMode::NORMAL>, Batched<float, LayoutMode::NORMAL>,
           Float, kManyBatches>
        mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &t);
    p.SetInputs(mm);
    const uint32_t batch = p.options.batchA, size = t.M * t.N;
    const auto c = Gm<float>(p.c);
    const auto ub = Ub<float>(pipe, way == 1 ? batch * size : size);
    mm.SetWorkspace(c);
    if (way == 0) mm.IterateBatch<false, true>(c, batch, batch, false), mm.WaitIterateBatch();
    if (way == 1) mm.IterateBatch(ub, batch, batch, false), Store(c, ub);
    if (way == 2) mm.IterateNBatch(batch / 2, 2, 2, false);
    if (way == 3) mm.IterateNBatch<false>(batch, 1, 1, false);
    for (uint32_t one = 0; way == 3 && one < batch; ++one)
        mm.GetBatchTensorC<false>(ub, 1, 1), Store(c[one * size], ub);
}

__global__ __mix__(1, 2) void product(GM_ADDR a, GM_ADDR b, GM_ADDR extra, GM_ADDR c, Options options) {
    TPipe pipe;
    const TCubeTiling& t = options.cube;
    const uint32_t rows = GetSubBlockIdx() * options.batchA * t.M;
    const Product p{a + rows * t.Ka * 2, b, extra, c + rows * t.N * 4, options}, both{a, b, extra, c, options};
    uint32_t form = 0;
#define FORM(name) if (options.form == form++)
    FORM(all_in_ub) InAndOutOfUb(pipe, p, t, 0);
    FORM(blocks_in_ub) InAndOutOfUb(pipe, p, t, 1);
    FORM(gm_and_ub) InAndOutOfUb(pipe, p, t, 2);
    FORM(short_ub) InAndOutOfUb(pipe, p, t, 3);
    FORM(stream) Streamed(pipe, p, t, 0);
    FORM(stream_in_gm) Streamed(pipe, p, t, 1);
    FORM(no_workspace) Streamed(pipe, p, t, 2);
    FORM(halves) InTwoHalves(pipe, p, t);
    FORM(unshared) Whole<Half, Half, CFG_NORM>(pipe, p, t);
    FORM(shared_b) Whole<Half, Shared, CFG_IBSHARE_NORM>(pipe, p, t);
    FORM(fake) Whole<Half, Shared, CFG_IBSHARE_NORM>(pipe, p, t, true);
    FORM(shared_both) Whole<Shared, Shared, CFG_NORM>(pipe, both, t);
    FORM(dual_master) Whole<Shared, Shared, kDual>(pipe, both, t);
    FORM(batch_later) InBatches(pipe, p, t, 0);
    FORM(batch_in_ub) InBatches(pipe, p, t, 1);
    FORM(n_batches) InBatches(pipe, p, t, 2);
    FORM(batch_stream) InBatches(pipe, p, t, 3);
}
