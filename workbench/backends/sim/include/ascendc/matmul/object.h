// The Matmul object. On a cube core it does the work, and on a vector core it sends requests to that of its cube core.
#pragma once

#include "ascendc/between_cores.h"
#include "ascendc/matmul/pipeline.h"
#include "ascendc/pipe.h"

namespace wbsim::matmul {

struct Request {
    static constexpr uint8_t kQuit = 255;

    uint8_t object, sender, senders;
    bool wants_reply;
    uint32_t first_block, end_block;
    Site site{"", 0};
    Output output;
    Problem problem;

    // The flag between cores that answers it.
    WB_INLINE uint32_t reply() const { return 2 * object + sender; }
};

}  // namespace wbsim::matmul

namespace AscendC {

template <class A, class B, class C, class Bias = C, const MatmulConfig& kConfig = CFG_NORM>
class MatmulImpl {
    using T = typename A::T;
    using Out = typename C::T;
    static constexpr bool kIsCube = g_coreType == AIC;

    template <class Type>
    static constexpr bool kIsPlain =
        Type::layout == LayoutMode::NONE && (Type::format == CubeFormat::ND || Type::format == CubeFormat::NZ);
    static_assert(A::pos == TPosition::GM && B::pos == TPosition::GM, "Matmul's inputs are simulated only in GM");
    static_assert(kIsPlain<A> && kIsPlain<B> && kIsPlain<C>, "Matmul is simulated for ND and NZ, with no batch layout");
    static_assert(std::is_same_v<T, typename B::T> &&
                      wbsim::is_in<T>(wbsim::kReals | wbsim::kTypes<bfloat16_t, int8_t>),
                  "Matmul is simulated for two inputs of half, bfloat16_t, float or int8_t");
    static_assert(!kConfig.isNBatch && !kConfig.enableMixDualMaster &&
                      kConfig.scheduleType == ScheduleType::INNER_PRODUCT,
                  "Matmul's isNBatch, enableMixDualMaster and OUTER_PRODUCT are not simulated");

  public:
    WB_INLINE MatmulImpl() {}
    WB_INLINE ~MatmulImpl() {
        if constexpr (kIsCube) pipeline_.end(last_site_);
    }

    WB_INLINE void Init(const tiling::TCubeTiling* given, TPipe* = nullptr) { problem().tiling = *given, restart(); }
    WB_INLINE void SetSubBlockIdx(uint8_t) {}

    WB_INLINE void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    WB_INLINE void SetOrgShape(int m, int n, int ka, int kb, int c_pitch = 0) {
        auto& t = problem().tiling;
        t.M = m, t.N = n, t.Ka = ka, t.Kb = kb, problem().c_pitch = c_pitch;
        problem().a.is_new = problem().b.is_new = true;
    }
    WB_INLINE void SetTail(int m = -1, int n = -1, int k = -1) {
        auto& t = problem().tiling;
        if (m != -1) t.singleCoreM = m;
        if (n != -1) t.singleCoreN = n;
        if (k != -1) t.singleCoreK = k;
        problem().a.is_new = problem().b.is_new = true;
        restart();
    }
    WB_INLINE void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }

    WB_INLINE void SetTensorA(const GlobalTensor<T>& gm, bool transposed = false, WB_SITE) {
        set_input<A>(problem().a, gm, transposed, site);
    }
    WB_INLINE void SetTensorB(const GlobalTensor<T>& gm, bool transposed = false, WB_SITE) {
        set_input<B>(problem().b, gm, transposed, site);
    }
    WB_INLINE void SetBias(const GlobalTensor<typename Bias::T>& gm) {
        problem().bias = wbsim::cube::read_from(gm), restart();
    }
    WB_INLINE void DisableBias() { problem().bias = {}; }
    WB_INLINE void ClearBias() { DisableBias(); }
    WB_INLINE void SetQuantScalar(uint64_t scale) {
        problem().scale = scale, problem().has_scale = true, problem().scales = {};
    }
    WB_INLINE void SetQuantVector(const GlobalTensor<uint64_t>& gm) { problem().scales = wbsim::cube::read_from(gm); }
    WB_INLINE void SetHF32(bool is_on = false, int32_t ties_away = 0) {
        problem().is_hf32 = is_on, problem().hf32_ties_away = ties_away == 1;
    }

    template <bool kWaits = true>
    inline void IterateAll(const GlobalTensor<Out>& gm, uint8_t atomic = 0, bool packed = false, bool replies = false,
                           WB_SITE) {
        wbsim::Composite composite(site);
        if (!is_ready(site)) return;
        if constexpr (kIsCube) {
            pipeline_.run(problem(), 0, problem().blocks(), output_of(gm, atomic, packed), site);
        } else {
            send(0, problem().blocks(), output_of(gm, atomic, packed), kWaits || replies, site);
            if (kWaits) WaitIterateAll(site);
        }
        restart();
    }
    WB_INLINE void WaitIterateAll(WB_SITE) {
        if (!kIsCube && is_client_) wbsim::wait_cross_flag(request_.reply(), site);
    }

    // On a vector core the block is computed when GetTensorC asks for it.
    template <bool kWaits = true>
    inline bool Iterate(bool accumulates = false, WB_SITE) {
        wbsim::Composite composite(site);
        if (!kIsCube && is_client_ && (!kWaits || accumulates))
            wbsim::trap("Iterate<false> and enPartialSum are not simulated on a vector core", site);
        if (!is_ready(site) || next_block_ == problem().blocks()) return false;
        if constexpr (kIsCube) pipeline_.compute(problem(), next_block_, accumulates, false, site);
        return ++next_block_;
    }
    template <bool kWaits = true>
    inline void GetTensorC(const GlobalTensor<Out>& gm, uint8_t atomic = 0, bool packed = false, WB_SITE) {
        wbsim::Composite composite(site);
        if (!kIsCube && !is_client_) return;
        if (!next_block_) wbsim::trap("GetTensorC comes before any Iterate", site);
        if constexpr (kIsCube) return pipeline_.drain(problem(), output_of(gm, atomic, packed), site);
        send(next_block_ - 1, next_block_, output_of(gm, atomic, packed), kWaits, site);
        if (kWaits) WaitIterateAll(site);
    }
    // By way of this core's part of the system workspace.
    template <bool kWaits = true>
    inline void GetTensorC(const LocalTensor<Out>& ub, uint8_t atomic = 0, bool packed = false, WB_SITE) {
        static_assert(kWaits && C::format == CubeFormat::ND, "GetTensorC into UB is simulated for ND, and waiting");
        wbsim::Composite composite(site);
        if (!kIsCube && !is_client_) return;
        if (kIsCube || !packed || atomic)
            wbsim::trap("GetTensorC into UB is simulated on a vector core, with enSequentialWrite and no atomics",
                        site);
        if constexpr (!kIsCube) {
            const auto staging = wbsim::matmul::tensor_of<Out>({wbsim::matmul_staging(), false});
            GetTensorC(staging, 0, true, site);
            wbsim::matmul::Range rows, columns;
            problem().locate(next_block_ - 1, rows, columns);
            wbsim::order({wbsim::kV, wbsim::kMte2}, site);
            wbsim::order({wbsim::kMte3, wbsim::kMte2}, site);
            DataCopy(ub, staging, wbsim::matmul::padded(rows.count * columns.count, 32 / sizeof(Out)));
            wbsim::order({wbsim::kMte2, wbsim::kV}, site);
            wbsim::order({wbsim::kMte2, wbsim::kMte3}, site);
        }
    }

    WB_INLINE void End(WB_SITE) {
        wbsim::Composite composite(site);
        if constexpr (kIsCube) pipeline_.end(site);
        problem().a.is_new = problem().b.is_new = true;
    }

    // For REGIST_MATMUL_OBJ.
    WB_INLINE void wb_become_client(uint8_t number) {
        request_.object = number, request_.sender = GetSubBlockIdx(), is_client_ = true;
    }
    inline void wb_serve(wbsim::matmul::Request& asked, bool follows_itself) {
        wbsim::Composite composite(last_site_ = asked.site);
        // L1 holds the other vector core's operands. It has just loaded a shared one for both.
        const bool is_other = asked.sender != request_.sender, is_second = follows_itself && is_other && !was_second_;
        const auto keep = [&](wbsim::matmul::Input& input, const wbsim::matmul::Input& held, bool is_shared) {
            input.is_new =
                is_shared && is_second ? input.gm.ref.pointer != held.gm.ref.pointer : input.is_new || is_other;
        };
        keep(asked.problem.a, problem().a, A::ibShare), keep(asked.problem.b, problem().b, B::ibShare);
        request_ = asked, was_second_ = is_second;
        pipeline_.run(problem(), asked.first_block, asked.end_block, asked.output, asked.site);
        if (asked.wants_reply) wbsim::set_cross_flag(2, wbsim::kFix, asked.reply(), asked.site);
    }

  private:
    WB_INLINE wbsim::matmul::Problem& problem() { return request_.problem; }
    WB_INLINE void restart() { next_block_ = 0; }

    template <class Type>
    WB_INLINE void set_input(wbsim::matmul::Input& input, const GlobalTensor<T>& gm, bool transposed,
                             wbsim::Site site) {
        if (transposed && !Type::isTrans)
            wbsim::report_parameter("a transposed input needs ISTRANS to be true in its MatmulType", site);
        input = {wbsim::cube::read_from(gm), transposed, true};
        restart();
    }

    WB_INLINE static wbsim::matmul::Output output_of(const GlobalTensor<Out>& gm, uint8_t atomic, bool packed) {
        return {{gm.ref, bool(gm.bypass & uint8_t(CacheRwMode::WRITE))}, uint8_t(atomic & 3), packed};
    }

    inline bool is_ready(wbsim::Site site) {
        last_site_ = site;
        if (!kIsCube && !is_client_) return wbsim::skip_matmul(site), false;
        const char* fault = wbsim::matmul::fault_of(problem().tiling, 32 / sizeof(T), kConfig.doMultiDataLoad);
        if (fault) wbsim::refuse_tiling(fault, site);
        return true;
    }

    inline void send(uint32_t first, uint32_t end, const wbsim::matmul::Output& output, bool wants_reply,
                     wbsim::Site site) {
        request_.first_block = first, request_.end_block = end;
        request_.output = output, request_.wants_reply = wants_reply, request_.site = site;
        wbsim::send_request(&request_, sizeof request_, site);
        problem().a.is_new = problem().b.is_new = false;
    }

    wbsim::matmul::Request request_{};
    wbsim::matmul::Pipeline<A, B, C, Bias, kConfig> pipeline_;
    wbsim::Site last_site_{"", 0};
    uint32_t next_block_ = 0;
    bool is_client_ = false, was_second_ = false;
};

template <class A, class B, class C, class Bias = C, const MatmulConfig& kConfig = CFG_NORM>
using Matmul = MatmulImpl<A, B, C, Bias, kConfig>;

}  // namespace AscendC

namespace matmul {
using AscendC::Matmul;
using AscendC::MatmulImpl;
using AscendC::MatmulType;
}  // namespace matmul
