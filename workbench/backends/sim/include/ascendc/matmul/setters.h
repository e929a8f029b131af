// The calls of a Matmul object that only describe its next product.
#pragma once

#include "ascendc/matmul/worker.h"

namespace wbsim::matmul {

constexpr bool kOnCube = AscendC::g_coreType == AscendC::AIC;

// UB and the cube core share only GM. So a tensor in UB travels through its own place in a copy of UB there.
template <class T>
WB_INLINE AscendC::GlobalTensor<T> staging_for(const AscendC::LocalTensor<T>& ub) {
    return tensor_of<uint8_t>({matmul_staging(), false})[ub.span.ref.address].template ReinterpretCast<T>();
}

template <class Spec>
class Setters {
    using T = typename Spec::T;
    template <class U>
    using Gm = AscendC::GlobalTensor<U>;
    template <class U>
    using Local = AscendC::LocalTensor<U>;

  public:
    WB_INLINE void SetSubBlockIdx(uint8_t index) { sub_block_ = index; }
    WB_INLINE uint8_t GetSubBlockIdx() const { return sub_block_; }

    WB_INLINE void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    WB_INLINE void SetOrgShape(int m, int n, int ka, int kb, int c_pitch = 0) {
        auto& t = problem().tiling;
        t.M = m, t.N = n, t.Ka = ka, t.Kb = kb, problem().c_pitch = c_pitch;
        mark_inputs(true);
    }
    WB_INLINE void SetTail(int m = -1, int n = -1, int k = -1) {
        auto& t = problem().tiling;
        if (m != -1) t.singleCoreM = m;
        if (n != -1) t.singleCoreN = n;
        if (k != -1) t.singleCoreK = k;
        mark_inputs(true), restart();
    }
    WB_INLINE void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    WB_INLINE void SetBatchNum(int32_t a, int32_t b) { request_.batch.a = a, request_.batch.b = b; }

    template <template <class> class Tensor>
    WB_INLINE void SetTensorA(const Tensor<T>& tensor, bool transposed = false, WB_SITE) {
        if (kBitsOf<T> == 4 && transposed) trap("Matmul cannot transpose an A of int4b_t", site);
        set_input<typename Spec::A>(problem().a, tensor, transposed, site);
    }
    template <template <class> class Tensor>
    WB_INLINE void SetTensorB(const Tensor<T>& tensor, bool transposed = false, WB_SITE) {
        if (Spec::B::wb_is_sparse && !transposed) trap("a sparse B must be transposed", site);
        set_input<typename Spec::B>(problem().b, tensor, transposed, site);
    }
    WB_INLINE void SetSparseIndex(const Gm<uint8_t>& gm) { problem().sparse_index = cube::read_from(gm); }
    template <template <class> class Tensor>
    WB_INLINE void SetBias(const Tensor<typename Spec::Bias>& tensor, WB_SITE) {
        problem().bias = in_gm(tensor, site), restart();
    }
    WB_INLINE void DisableBias() { problem().bias = {}; }
    WB_INLINE void ClearBias() { DisableBias(); }
    WB_INLINE void SetQuantScalar(uint64_t scale) {
        problem().scale = scale, problem().has_scale = true, problem().scales = {};
    }
    template <template <class> class Tensor>
    WB_INLINE void SetQuantVector(const Tensor<uint64_t>& tensor, WB_SITE) {
        problem().scales = in_gm(tensor, site);
    }
    WB_INLINE void SetHF32(bool is_on = false, int32_t ties_away = 0) {
        problem().is_hf32 = is_on, problem().hf32_ties_away = ties_away == 1;
    }

    WB_INLINE void SetUserDefInfo(uint64_t info) { problem().user_info = info; }
    WB_INLINE void SetSelfDefineData(uint64_t data) { problem().user_data = data; }
    template <class U>
    WB_INLINE void SetWorkspace(const Gm<U>& gm) {
        workspace_ = gm.template ReinterpretCast<typename Spec::Out>();
    }
    template <class U>
    WB_INLINE void SetWorkspace(__gm__ const U* address, int) {
        workspace_.SetGlobalBuffer((__gm__ typename Spec::Out*)address);
    }
    // Only the 310P needs room in UB.
    WB_INLINE void SetLocalWorkspace(const Local<uint8_t>&) {}

  protected:
    WB_INLINE Problem& problem() { return request_.problem; }
    WB_INLINE void restart() { next_turn_ = 0; }
    WB_INLINE void mark_inputs(bool are_new) { problem().a.is_new = problem().b.is_new = are_new; }

    Request request_{};
    Gm<typename Spec::Out> workspace_;
    uint32_t next_turn_ = 0;
    bool has_staged_input_ = false;

  private:
    template <class Type, class Tensor>
    WB_INLINE void set_input(Input& input, const Tensor& tensor, bool transposed, Site site) {
        static_assert(!kIsInL1<Type> || std::is_same_v<Tensor, Local<T>>, "an input in L1 or TSCM is a LocalTensor");
        if (transposed && !Type::isTrans) {
            // The SetTensorB page forbids it. Only a debug build checks, and Huawei's examples do it with half.
            const char* rule = "a transposed input needs ISTRANS to be true in its MatmulType";
            sizeof(T) == 2 ? report_not_promised(rule, site) : report_parameter(rule, site);
        }
        if constexpr (kIsInL1<Type>) {
            input = {{}, tensor.span.ref.address, 0, transposed};
        } else {
            input = {in_gm(tensor, site), 0, 0, transposed};
        }
        restart();
    }

    template <class U>
    WB_INLINE static cube::Global in_gm(const Gm<U>& gm, Site) {
        return cube::read_from(gm);
    }
    template <class U>
    inline cube::Global in_gm(const Local<U>& ub, Site site) {
        if constexpr (kOnCube) {
            trap("on a cube core, Matmul takes a LocalTensor only as an A or B whose position is in L1", site);
        } else {
            Composite composite(site);
            if (memory_in(ub.span.ref.buffer) != kUb)
                trap("this LocalTensor of a Matmul is simulated only in UB", site);
            const auto bytes = ub.template ReinterpretCast<uint8_t>();
            order({kV, kMte3}, site);
            DataCopy(staging_for(bytes), bytes, padded(bytes.GetSize(), 32));
            has_staged_input_ = true;
            return cube::read_from(staging_for(bytes));
        }
    }

    uint8_t sub_block_ = 0;
};

}  // namespace wbsim::matmul
