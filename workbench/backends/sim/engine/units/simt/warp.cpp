// Votes, shuffles and reductions among the lanes of a warp.
#include <cmath>

#include "units/simt/block.h"

namespace wbsim::simt {
namespace {

// Each segment of `width` lanes shuffles by itself. A lane whose source is outside keeps its own value.
uint32_t source_of(const Meeting& call, uint32_t lane) {
    const uint32_t width = uint32_t(call.width), operand = uint32_t(call.operand), place = lane % width;
    switch (call.kind) {
        case Exchange::kIndex:
            return lane - place + operand % width;
        case Exchange::kUp:
            return operand <= place ? lane - operand : lane;
        case Exchange::kDown:
            return operand < width - place ? lane + operand : lane;
        default:
            return (lane ^ operand) < lane - place + width ? lane ^ operand : lane;
    }
}

uint64_t combined(Exchange kind, Type type, uint64_t a, uint64_t b) {
    if (is_real(type)) {
        const float x = load_real(type, &a), y = load_real(type, &b);
        store_real(type, &a,
                   kind == Exchange::kAdd   ? x + y
                   : kind == Exchange::kMax ? std::fmax(x, y)
                                            : std::fmin(x, y));
        return a;
    }
    if (kind == Exchange::kAdd) return a + b;
    return (load_integer(type, &a) < load_integer(type, &b)) == (kind == Exchange::kMax) ? b : a;
}

// As a tree of neighbours. The device's order is not documented.
uint64_t reduced(const Thread* warp, uint32_t lanes, const Meeting& call) {
    uint64_t values[kLanes];
    for (uint32_t lane = 0; lane < kLanes; ++lane) values[lane] = lanes >> lane & 1 ? warp[lane].meeting->value : 0;
    for (uint32_t step = 1; step < kLanes; step *= 2) {
        for (uint32_t lane = 0; lane < kLanes; lane += 2 * step) {
            if (!(lanes >> (lane + step) & 1)) continue;
            const uint64_t other = values[lane + step];
            values[lane] = lanes >> lane & 1 ? combined(call.kind, call.type, values[lane], other) : other;
            lanes |= 1u << lane;
        }
    }
    return values[0];
}

}  // namespace

void exchange_values(Block& in, Thread* warp, uint32_t lanes) {
    const auto for_each_lane = [&](auto visit) {
        for (uint32_t left = lanes; left; left &= left - 1) {
            const uint32_t lane = uint32_t(__builtin_ctz(left));
            visit(lane, *warp[lane].meeting);
        }
    };
    const Meeting& call = *warp[__builtin_ctz(lanes)].meeting;
    const uint32_t number = in.number / kLanes;
    in.races.meet(number, lanes);
    uint64_t shared = lanes;
    switch (call.kind) {
        case Exchange::kMeet:
        case Exchange::kActive:
            break;
        case Exchange::kClock:
            shared = in.cost.clock(number);
            break;
        case Exchange::kBallot:
            for_each_lane([&](uint32_t lane, Meeting& own) { shared &= ~(uint64_t(!own.value) << lane); });
            break;
        case Exchange::kAdd:
        case Exchange::kMax:
        case Exchange::kMin:
            shared = reduced(warp, lanes, call);
            break;
        default:
            // A lane that is not at the call gives whatever its register holds.
            return for_each_lane([&](uint32_t lane, Meeting& own) {
                const uint32_t source = source_of(own, lane);
                own.result = lanes >> source & 1 ? warp[source].meeting->value : ~uint64_t(0);
            });
    }
    for_each_lane([&](uint32_t, Meeting& own) { own.result = shared; });
}

uint64_t exchange(Exchange kind, Type type, uint64_t value, int32_t operand, int32_t width, Site site) {
    Block& in = block_at(site);
    if (width < 1 || width > int32_t(kLanes) || width & (width - 1)) {
        report({"parameter_range"}, "a shuffle's width is %d, and must be a power of two up to 32", width);
        width = kLanes;
    }
    // A debug build gives no position, so lines stand in for it.
    const uint64_t order =
        uint64_t(std::exchange(wb_thread_position, 0)) << 32 | uint32_t(site.line) << 8 | uint8_t(kind);
    return in.meet({order, kind, type, operand, width, value, 0});
}

}  // namespace wbsim::simt

#pragma GCC visibility push(default)
extern "C" {

// Before each turn of a loop with a warp call in it.
void wb_thread_rejoin(uint32_t position) {
    using namespace wbsim::simt;
    block->meet({uint64_t(position) << 32, Exchange::kMeet, wbsim::Type::kOther, 0, 0, 0, 0});
}

uint64_t wb_thread_clock() {
    using namespace wbsim::simt;
    if (!block) return uint64_t(wbsim::running->ring.scalar_ns * wbsim::running->chip.clock_mhz / 1e3);
    const uint64_t order = uint64_t(std::exchange(wb_thread_position, 0)) << 32 | uint8_t(Exchange::kClock);
    return block->meet({order, Exchange::kClock, wbsim::Type::kOther, 0, 0, 0, 0});
}
}
#pragma GCC visibility pop
