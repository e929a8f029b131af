#include "machine/registers.h"

#include "checks/values.h"
#include "machine/call.h"
#include "wbsim/engine.h"

namespace wbsim {

uint64_t read_register(Register which, Site site) {
    Core& core = at(site);
    if (which >= Register::kSum) drain(core, kV);
    if (!core.has_values && !core.is_reducing && (which == Register::kSum || which == Register::kExtreme))
        refuse_computed("This call", "the result of a reduction");
    return core.registers[which];
}

void write_register(Register which, uint64_t value, Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.flag_cycles;
    const uint64_t changed = std::exchange(core.registers[which], value) ^ value;
    core.registers.has_deq_scale |= which == Register::kDeqScale;
    const uint64_t further = core.chip.architecture.registers ? kKeepsNan | kIntegersSaturate | kOneSaturationMode : 0;
    if (const uint64_t others = changed & ~(kKeepsInfinities | kCastsWrap | further);
        which == Register::kControl && others) {
        report({"unsupported_on_chip"}, "bit %d of the control register is not one that the simulator has",
               __builtin_ctzll(others));
    }
}

void watch(uint32_t slot, const Watch& watched, Site site) {
    constexpr uint32_t kSlots = 4;
    auto& watches = at(site).registers.watches;
    if (slot >= kSlots)
        return report({"parameter_range"}, "CheckLocalMemoryIA has an enableBit of %u, and the range is 0 to 3", slot);
    watches.resize(kSlots);
    watches[slot] = watched;
}

uint64_t nanoseconds(Site site) {
    Core& core = at(site);
    drain(core, kS);
    core.fibre.yield();  // timing catches up
    return uint64_t(core.ring.scalar_ns);
}

void scalar_instruction(Site site) { at(site).scalar_cycles += running->chip.flag_cycles; }

}  // namespace wbsim
