// One vector instruction on its way through checks, execution and timing.
#pragma once

#include "core.h"
#include "footprint.h"
#include "primitives.h"

namespace wbsim {

class Instruction {
  public:
    Instruction(Core& on, Op op) : core(on), primitive(primitive_of(op)), ub(on.ub.data()) {}

    // Sets the mask register as the call would, and gives the active lanes. No repeats means nothing to do.
    Shape shape_of(const Lanes& lanes, uint32_t widest_bytes);

    // Each checks an operand, and must come before its bytes are touched.
    void reads(const Footprint& footprint, uint32_t alignment = kBlockBytes) { add(footprint, alignment, false); }
    void writes(const Footprint& footprint, uint32_t alignment = kBlockBytes) { add(footprint, alignment, true); }

    // Records the accesses and the cost. `conflict` is what bank conflicts multiply the cycles by.
    void finish(double repeats, uint32_t element_bytes, double conflict = 1);

    Core& core;
    const Primitive& primitive;
    uint8_t* const ub;

  private:
    struct Access {
        const Footprint* footprint;
        bool writes;
    };

    void add(const Footprint& footprint, uint32_t alignment, bool writes);

    Access accesses_[6];
    unsigned count_ = 0;
    bool is_dependent_ = false;
};

// Whether the two footprints share any bytes from first to last.
inline bool may_overlap(const Footprint& a, const Footprint& b) {
    return a.ref.address < b.ref.address + b.extent() && b.ref.address < a.ref.address + a.extent();
}
// What a call allows beyond working exactly in place.
enum class Overlap { kNothing, kReadingEarlierResults, kAnyWithinRepeat };
// Reports a source that the destination overwrites before it is read.
void check_overlap(Instruction& instruction, const Footprint& dst, const Footprint& source, Overlap allowed);
// The same, after a quick look. Returns whether the source has to be copied before each repeat is written.
bool check_source(Instruction& instruction, const Footprint& dst, const Footprint& source, bool may_accumulate);
void forbid_overlap(Instruction& instruction, const Footprint& dst, const Footprint& source);

// Cycles a repeat takes for each that it would take with no bank conflict. Null stands for an absent source.
double bank_conflict(const Footprint& dst, const Footprint* a, const Footprint* b);

}  // namespace wbsim
