// The Matmul object. On a cube core it does the work, and on a vector core it sends requests to that of its cube core.
#pragma once

#include "ascendc/matmul/setters.h"

namespace wbsim::matmul {

template <class Spec>
class Object : public Setters<Spec> {
    using Base = Setters<Spec>;
    using Out = typename Spec::Out;
    using Gm = AscendC::GlobalTensor<Out>;
    using Local = AscendC::LocalTensor<Out>;
    using Base::next_turn_, Base::problem, Base::request_, Base::restart, Base::workspace_;

  public:
    static constexpr bool wb_is_dual = Spec::kConfig.enableMixDualMaster, wb_is_constant = Spec::kIsConstant;

    WB_INLINE Object() {}
    WB_INLINE ~Object() {
        if constexpr (kOnCube) worker_.end(request_.site);
    }

    inline void Init(const AscendC::tiling::TCubeTiling* given, AscendC::TPipe* = nullptr) {
        problem().tiling = given ? *given : AscendC::tiling::TCubeTiling{};
        Spec::complete(problem().tiling);
        Base::mark_inputs(true), restart();
        if constexpr (kOnCube) {
            if (!fault()) worker_.reserve(problem().tiling);
        }
    }

    template <bool kWaits = true>
    inline void IterateAll(const Gm& gm, uint8_t atomic = 0, bool packed = false, bool replies = false,
                           bool is_fake = false, WB_SITE) {
        Composite composite(site);
        if (is_ready(site)) ask(is_fake ? Request::kNothing : Request::kAll, to(gm, atomic, packed), kWaits, replies);
        restart();
    }
    template <bool kWaits = true>
    inline void IterateAll(const Local& c, uint8_t atomic = 0, WB_SITE) {
        Composite composite(site);
        const auto& t = problem().tiling;
        if (is_ready(site) && !problem().is_empty())
            ask_into(c, Request::kAll, atomic, false,
                     extent_of({0, uint32_t(t.singleCoreM)}, {0, uint32_t(t.singleCoreN)}, false));
        restart();
    }
    WB_INLINE void WaitIterateAll(WB_SITE) {
        if (!kOnCube && is_paired_) wait_cross_flag(request_.flag(), site);
    }

    // On a vector core, `Iterate<false>` asks at once for a stream of all the blocks, into the workspace.
    template <bool kWaits = true>
    inline bool Iterate(bool accumulates = false, WB_SITE) {
        Composite composite(site);
        const bool is_first = next_turn_ == 0;
        if (!advance(site)) return false;
        if (kOnCube || kWaits) {
            // The cube core has to read a staged input before the next one may replace it.
            request_.accumulates = accumulates;
            ask(Request::kCompute, {}, Base::has_staged_input_, false);
        } else if (is_first) {
            if (accumulates) trap("Iterate<false> is not simulated with enPartialSum", site);
            start_stream(Request::kAll, true);
        }
        return true;
    }
    // Into the kernel's own part of L0C, which the kernel then drains.
    template <bool kWaits = true, class Sum>
    inline bool Iterate(bool accumulates, const AscendC::LocalTensor<Sum>& sums, WB_SITE) {
        static_assert(Spec::C::pos == AscendC::TPosition::CO1, "Iterate takes a tensor only where C's position is CO1");
        Composite composite(site);
        if (!kOnCube && is_paired_) trap("a C in CO1 needs ASCENDC_CUBE_ONLY", site);
        if (!advance(site)) return false;
        if constexpr (kOnCube) worker_.compute(problem(), request_.turn, accumulates, site, sums);
        return true;
    }

    template <bool kWaits = true>
    inline void GetTensorC(const Gm& gm, uint8_t atomic = 0, bool packed = false, WB_SITE) {
        Composite composite(site);
        if (is_streaming_) trap("after Iterate<false>, GetTensorC gives a block in UB or in the workspace", site);
        if (has_block(site)) ask(Request::kDrain, to(gm, atomic, packed), kWaits, false);
    }
    template <bool kWaits = true>
    inline void GetTensorC(const Local& c, uint8_t atomic = 0, bool packed = false, WB_SITE) {
        Composite composite(site);
        if (!has_block(site)) return;
        if (is_streaming_) return take(c, next_result(block_size(), site), block_size());
        Range rows, columns;
        problem().locate(request_.turn / Turns<Spec>::in_block(problem()), rows, columns);
        ask_into(c, Request::kDrain, atomic, packed, extent_of(rows, columns, packed));
    }
    template <bool kWaits = true>
    inline void GetTensorC(const Gm& gm, const Local& c, uint8_t atomic = 0, bool packed = false, WB_SITE) {
        GetTensorC(gm, atomic, packed, site);
        Composite composite(site);
        if (!kOnCube && is_paired_) take_between(c, gm);
    }
    template <bool kWaits = true>
    inline Gm GetTensorC(uint8_t = 0, bool = false, WB_SITE) {
        return next_result(block_size(), site);
    }
    WB_INLINE void AsyncGetTensorC(const Local& c, WB_SITE) { GetTensorC<false>(c, 0, true, site); }
    WB_INLINE void WaitGetTensorC() {}

    // A cube core has its batches from SetBatchNum, and takes enPartialSum and enAtomic in their place.
    template <bool kWaits = true, bool kReplies = false, class Tensor>
    inline void IterateBatch(const Tensor& c, uint32_t a, uint32_t b, bool packed, uint32_t a_stride = 0,
                             uint32_t b_stride = 0, uint32_t = 0, bool accumulates = false, uint8_t atomic = 0,
                             WB_SITE) {
        Composite composite(site);
        if (kOnCube) accumulates = a, atomic = uint8_t(b), a = request_.batch.a, b = request_.batch.b;
        if (!set_batch({a, b, a_stride, b_stride}, accumulates, site)) return;
        if constexpr (std::is_same_v<Tensor, Gm>) {
            ask(Request::kBatches, to(c, atomic, packed), kWaits, kReplies);
        } else {
            static_assert(!kIsInL1<typename Spec::C>, "IterateBatch is not simulated into L1 or TSCM");
            ask_into(c, Request::kBatches, atomic, packed, batch_size());
        }
    }
    template <bool kWaits = true, bool kReplies = false>
    inline void IterateNBatch(uint32_t loops, uint32_t a, uint32_t b, bool packed, uint32_t a_stride = 0,
                              uint32_t b_stride = 0, uint32_t = 0, bool accumulates = false, uint8_t atomic = 0,
                              WB_SITE) {
        Composite composite(site);
        if (!Spec::kConfig.isNBatch)
            report_parameter("IterateNBatch does nothing unless the config has isNBatch", site);
        if (!set_batch({a, b, a_stride, b_stride, loops}, accumulates, site)) return;
        if (!kWaits && !kReplies) return start_stream(Request::kBatches, packed, atomic);
        ask(Request::kBatches, to(workspace(), atomic, packed), kWaits, kReplies);
    }
    WB_INLINE void WaitIterateBatch(WB_SITE) { WaitIterateAll(site); }
    template <bool kWaits = true>
    inline Gm GetBatchTensorC(uint32_t, uint32_t, bool = false, WB_SITE) {
        return next_result(batch_size(), site);
    }
    template <bool kWaits = true>
    inline void GetBatchTensorC(const Local& c, uint32_t, uint32_t, bool = false, WB_SITE) {
        Composite composite(site);
        take(c, next_result(batch_size(), site), batch_size());
    }

    WB_INLINE void End(WB_SITE) {
        Composite composite(site);
        if constexpr (kOnCube) worker_.end(site);
        Base::mark_inputs(true);
    }

    // For REGIST_MATMUL_OBJ.
    WB_INLINE void wb_pair(uint8_t number) {
        request_.object = number, is_paired_ = true;
        request_.sender = Spec::kSharesBoth ? 0 : AscendC::GetSubBlockIdx();
    }
    WB_INLINE Worker<Spec>& wb_worker() { return worker_; }

  private:
    WB_INLINE const char* fault() {
        return fault_of(problem().tiling, 256 / kBitsOf<typename Spec::T> * (Spec::B::wb_is_sparse ? 2 : 1),
                        Spec::kConfig);
    }
    inline bool is_ready(Site site) {
        request_.site = site;
        if (!kOnCube && !is_paired_) return skip_matmul(site), false;
        if (!kOnCube && (kIsInL1<typename Spec::A> || kIsInL1<typename Spec::B> || kIsInL1<typename Spec::C>))
            trap("a Matmul operand in TSCM is simulated only on a cube core", site);
        if (const char* rule = fault()) refuse_tiling(rule, site);
        if (Spec::kLoadsPackets && !problem().is_empty() && !has_even_packets(problem().tiling))
            report_not_promised("with MDL, K takes a number of A's packets and of B's, and one must divide the other",
                                site);
        return true;
    }
    inline bool advance(Site site) {
        if (Spec::kConfig.scheduleType == ScheduleType::OUTER_PRODUCT)
            trap("OUTER_PRODUCT is simulated only with IterateAll", site);
        if (!is_ready(site)) return false;
        const uint32_t turn = Turns<Spec>::from(problem(), next_turn_);
        if (turn == Turns<Spec>::kEnd) return false;
        request_.turn = turn, next_turn_ = turn + 1, has_iterated_ = true;
        return true;
    }
    WB_INLINE bool has_block(Site site) {
        if (!kOnCube && !is_paired_) return false;
        if (!has_iterated_) trap("GetTensorC comes before any Iterate", site);
        return request_.site = site, true;
    }
    inline bool set_batch(Batch batch, bool accumulates, Site site) {
        static_assert(Spec::A::layout != LayoutMode::NONE, "a batch of products needs a LayoutMode in A's MatmulType");
        if (accumulates) trap("a batch of products is not simulated with enPartialSum", site);
        return request_.batch = batch, is_ready(site);
    }

    WB_INLINE uint32_t block_size() { return problem().tiling.baseM * problem().tiling.baseN; }
    WB_INLINE uint64_t batch_size() {
        const Batches<Spec> batches(problem(), request_.batch);
        return batches.results() * batches.result_size();
    }
    WB_INLINE uint64_t extent_of(Range rows, Range columns, bool packed) {
        return Placing<Spec>::extent_of(problem(), rows, columns, packed);
    }
    WB_INLINE static Output to(const Gm& gm, uint8_t atomic, bool packed) {
        return {{gm.ref, bool(gm.bypass & uint8_t(AscendC::CacheRwMode::WRITE))}, 0, uint8_t(atomic & 3), packed};
    }

    inline void ask(Request::Kind kind, const Output& output, bool waits, bool replies) {
        is_streaming_ = false;
        submit(kind, output, is_paired_ && (waits || replies) ? Request::kAtEnd : Request::kNever);
        if (waits) WaitIterateAll(request_.site);
    }
    inline void submit(Request::Kind kind, const Output& output, Request::Reply reply) {
        const Site site = request_.site;
        request_.kind = kind, request_.output = output, request_.reply = reply;
        if constexpr (kOnCube) {
            if (is_paired_) wait_cross_flag(kBothReady, site);
            worker_.execute(request_);
            if (is_paired_) worker_.end(site);
        } else {
            if (Spec::kSharesBoth) set_cross_flag(2, kMte3, kBothReady, site);
            if (!wb_is_dual && request_.sender == AscendC::GetSubBlockIdx())
                send_request(&request_, sizeof request_, site);
            Base::mark_inputs(false);
        }
    }

    // A result in L1, or in UB.
    inline void ask_into(const Local& c, Request::Kind kind, uint8_t atomic, bool packed, uint64_t extent) {
        const Site site = request_.site;
        if (atomic) trap("a Matmul's result in a LocalTensor cannot be atomic", site);
        if constexpr (kIsInL1<typename Spec::C>) {
            ask(kind, {{}, c.span.ref.address, 0, packed}, true, false);
        } else if constexpr (kOnCube) {
            trap("a cube core cannot reach UB. Ask for this result on a vector core", site);
        } else {
            if (extent > c.GetSize())
                refuse_tiling("the Matmul's result is larger than the tensor that is to take it", site);
            ask(kind, to(staging_for(c), 0, packed), true, false);
            take_between(c, staging_for(c));
        }
    }
    // After all that came before, and before the next request.
    inline void take_between(const Local& c, const Gm& from) {
        order({kV, kMte2}, request_.site), order({kMte3, kMte2}, request_.site);
        take(c, from, c.GetSize());
        order({kMte2, kMte3}, request_.site);
    }
    WB_INLINE void take(const Local& c, const Gm& from, uint64_t elements) {
        DataCopy(c, from, padded(uint32_t(elements < c.GetSize() ? elements : c.GetSize()), 32 / sizeof(Out)));
        order({kMte2, kV}, request_.site);
    }

    WB_INLINE const Gm& workspace() {
        if (!workspace_.ref.pointer)
            refuse_tiling("Iterate<false> and IterateNBatch need SetWorkspace first", request_.site);
        return workspace_;
    }
    inline void start_stream(Request::Kind kind, bool packed, uint8_t atomic = 0) {
        submit(kind, to(workspace(), atomic, packed), Request::kStream);
        is_streaming_ = true, taken_ = 0;
    }
    inline Gm next_result(uint64_t size, Site site) {
        if (!is_streaming_) trap("this call takes the results of Iterate<false> or IterateNBatch<false>", site);
        if (taken_ < kMostAnnounced) WaitIterateAll(site);
        return workspace_[taken_++ * size];
    }

    Worker<Spec> worker_;
    uint32_t taken_ = 0;
    // Whether cores of the other kind take part: as the server, or with enableMixDualMaster running the same code.
    bool is_paired_ = false;
    bool has_iterated_ = false, is_streaming_ = false;
};

}  // namespace wbsim::matmul

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto& kConfig = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
class MatmulImpl : public wbsim::matmul::Object<
                       wbsim::matmul::Spec<A, B, C, Bias, kConfig, Callbacks, Policy<kConfig, void, A, B, C, Bias>>> {
  public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;

    WB_INLINE MatmulImpl() {}
};

template <class A, class B, class C, class Bias = C, const auto& kConfig = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
using Matmul = MatmulImpl<A, B, C, Bias, kConfig, Callbacks, Policy>;

}  // namespace AscendC
