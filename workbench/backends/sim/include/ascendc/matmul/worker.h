// What a Matmul object can be asked, and its half that does it on a cube core.
#pragma once

#include "ascendc/between_cores.h"
#include "ascendc/matmul/batch.h"
#include "ascendc/matmul/pipeline.h"

namespace wbsim::matmul {

// A flag counts to 15. So the first results of a stream are announced one by one, and then only the last.
constexpr uint32_t kMostAnnounced = 14;
// The flag by which both vector cores say that a shared product may start.
constexpr uint32_t kBothReady = 9;

struct Request {
    enum Kind : uint8_t { kCompute, kDrain, kAll, kBatches, kNothing, kQuit };
    enum Reply : uint8_t { kNever, kAtEnd, kStream };

    Kind kind;
    Reply reply;
    uint8_t object, sender, senders;
    bool accumulates;
    uint32_t turn;
    Site site{"", 0};
    Batch batch;
    Output output;
    Problem problem;

    // The flag between cores that answers it.
    WB_INLINE uint32_t flag() const { return 2 * object + sender; }
};

template <class Spec>
class Worker : public Pipeline<Spec> {
    using Base = Pipeline<Spec>;
    using Out = typename Spec::Out;

  public:
    inline void execute(Request& asked) {
        results_ = 0;
        if (asked.kind == Request::kCompute) Base::compute(asked.problem, asked.turn, asked.accumulates, asked.site);
        if (asked.kind == Request::kDrain) Base::drain(asked.problem, asked.output, asked.site);
        if (asked.kind == Request::kAll) run_all(asked);
        if constexpr (Spec::A::layout != LayoutMode::NONE) {
            if (asked.kind == Request::kBatches) run_batches(asked);
        }
        if (asked.reply == Request::kAtEnd || (asked.reply == Request::kStream && results_ >= kMostAnnounced))
            set_cross_flag(2, asked.kind == Request::kCompute ? kMte2 : kFix, asked.flag(), asked.site);
    }

    // For a vector core, whose request replaces what the other one has set.
    inline void serve(Request& asked, bool follows_itself) {
        Composite composite(asked.site);
        const bool is_other = asked.sender != last_.sender, is_second = follows_itself && is_other && !was_second_;
        const bool goes_on = !is_other && (asked.kind == Request::kCompute || asked.kind == Request::kDrain);
        // A shared input that has just been loaded for the other vector core serves this one too.
        const auto keep = [&](Input& input, const Input& held, bool is_shared) {
            input.is_new =
                is_shared && is_second ? input.gm.ref.pointer != held.gm.ref.pointer : input.is_new || !goes_on;
        };
        keep(asked.problem.a, last_.a, Spec::A::ibShare), keep(asked.problem.b, last_.b, Spec::B::ibShare);
        if (Spec::kSharesBoth) wait_cross_flag(kBothReady, asked.site);
        const bool is_real = asked.kind != Request::kNothing;
        last_ = {asked.sender, is_real ? asked.problem.a : Input{}, is_real ? asked.problem.b : Input{}};
        was_second_ = is_second;
        execute(asked);
    }

  private:
    WB_INLINE void announce(const Request& asked) {
        if (asked.reply == Request::kStream && ++results_ < kMostAnnounced)
            set_cross_flag(2, kFix, asked.flag(), asked.site);
    }

    // Packed blocks follow each other, and in a stream each has the room of a whole base block.
    inline void run_all(Request& asked) {
        Problem& problem = asked.problem;
        Output output = asked.output;
        for (uint32_t turn = 0; (turn = Turns<Spec>::from(problem, turn)) != Turns<Spec>::kEnd; ++turn) {
            Base::compute(problem, turn, false, asked.site);
            const uint32_t packed = Base::drain(problem, output, asked.site);
            const uint32_t room =
                asked.reply == Request::kStream ? problem.tiling.baseM * problem.tiling.baseN : packed;
            if (output.is_packed) output.gm.ref.pointer += room * sizeof(Out), output.l1_address += room * sizeof(Out);
            announce(asked);
        }
    }

    inline void run_batches(const Request& asked) {
        const Batches<Spec> batches(asked.problem, asked.batch);
        if (!batches.is_legal())
            refuse_tiling(
                "the larger of a Matmul's two batches must be a multiple of the smaller, and of a G that is summed",
                asked.site);
        for (uint32_t loop = 0; loop < asked.batch.loops; ++loop) {
            for (uint32_t result = 0; result < batches.results(); ++result) run_result(asked, batches, loop, result);
            announce(asked);
        }
    }

    inline void run_result(const Request& asked, const Batches<Spec>& batches, uint32_t loop, uint32_t result) {
        const uint32_t terms = batches.terms();
        Output output = batches.result(asked.output, loop, result);
        Problem one = batches.product(loop, result * terms);
        for (uint32_t block = 0; block < one.blocks(); ++block) {
            for (uint32_t term = 0; term < terms; ++term) {
                if (terms > 1) one = batches.product(loop, result * terms + term);
                Base::compute(one, block, term > 0, asked.site);
            }
            const uint32_t packed = Base::drain(one, output, asked.site);
            if (output.is_packed) output.gm.ref.pointer += packed * sizeof(Out);
        }
    }

    struct {
        uint8_t sender = 0;
        Input a, b;
    } last_;
    uint32_t results_;
    bool was_second_ = false;
};

}  // namespace wbsim::matmul
