// UB bank conflicts. A block's group is its number modulo the count of groups, and each group serves one block a cycle
// (asc-devkit, best practices, bank_conflict_ub).
#include "units/vector/instruction.h"

namespace wbsim {
namespace {

constexpr uint32_t kBankShift = 16;  // the address bits from here up pick the bank within a group
constexpr uint32_t kSampledRepeats = 16, kMostGroups = 64;

uint32_t blocks_of(const Footprint& footprint) {
    return footprint.block_pitch ? uint32_t(divide_up(footprint.shape.first * footprint.element_bytes, kBlockBytes))
                                 : 1;
}

// The most distinct blocks that one repeat asks of any group.
uint32_t deepest_group(const Footprint* first, const Footprint* second, uint32_t repeat, uint32_t groups) {
    uint8_t depth[kMostGroups] = {};
    uint32_t deepest = 1;
    for (const Footprint* footprint : {first, second}) {
        if (!footprint) continue;
        if (footprint != first && footprint->address(repeat, 0) == first->address(repeat, 0)) continue;
        for (uint32_t i = 0, count = blocks_of(*footprint); i < count; ++i) {
            const uint32_t block = (footprint->address(repeat, 0) + i * footprint->block_pitch) / kBlockBytes;
            deepest = std::max<uint32_t>(deepest, ++depth[block & (groups - 1)]);
        }
    }
    return deepest;
}

bool is_out_of_step(uint32_t dst, uint32_t source) {
    return source >> kBankShift == dst >> kBankShift && (source - dst) % kRepeatBytes != 0;
}

bool collides_with_write(const Footprint& dst, const Footprint* source) {
    return source && source->is_dense() && source->repeat_pitch == kRepeatBytes && dst.repeat_pitch == kRepeatBytes &&
           dst.shape.repeats > 1 && is_out_of_step(dst.ref.address, source->ref.address);
}

}  // namespace

double bank_conflict(const Chip& chip, const Footprint& dst, const Footprint* a, const Footprint* b) {
    const uint32_t groups = uint32_t(chip.ub_bank_groups);
    if (groups == 0) return 1;
    double cycles = 1;
    if (b || (a && !a->has_packed_repeats())) {
        const bool in_step = !b || (a->repeat_pitch - b->repeat_pitch) % (groups * kBlockBytes) == 0;
        const uint32_t samples = in_step ? 1 : std::min(dst.shape.repeats, kSampledRepeats);
        uint32_t total = 0;
        for (uint32_t repeat = 0; repeat < samples; ++repeat) total += deepest_group(a, b, repeat, groups);
        cycles = double(total) / samples;
    }
    if (!dst.has_packed_repeats()) cycles = std::max<double>(cycles, deepest_group(&dst, nullptr, 0, groups));
    if (collides_with_write(dst, a) || collides_with_write(dst, b)) {
        cycles = std::max(cycles, 1 + chip.bank_write_conflict_cycles);
    }
    return cycles;
}

double bank_conflict(const Chip& chip, uint32_t dst, uint32_t a, uint32_t b, uint32_t first_bytes, uint32_t repeats) {
    const uint32_t groups = uint32_t(chip.ub_bank_groups), blocks = uint32_t(divide_up(first_bytes, kBlockBytes));
    if (groups == 0) return 1;
    const uint32_t apart = (a / kBlockBytes - b / kBlockBytes) & (groups - 1);
    const double cycles = a != b && (apart < blocks || groups - apart < blocks) ? 2 : 1;
    const bool collides = repeats > 1 && (is_out_of_step(dst, a) || is_out_of_step(dst, b));
    return collides ? std::max(cycles, 1 + chip.bank_write_conflict_cycles) : cycles;
}

}  // namespace wbsim
