// One vector instruction on its way through checks, execution and timing.
#pragma once

#include "machine/core.h"
#include "units/vector/footprint.h"
#include "units/vector/primitives.h"

namespace wbsim {

// Bytes of UB that one line of a vector function, or of threads, has touched.
struct Stretch {
    LocalRef ref;
    uint32_t end;
    SiteId site;
    bool writes;
};

class Instruction {
  public:
    Instruction(Core& on, Op op) : core(on), primitive(primitive_of(op)), ub(on.ub().data()) {}

    // Sets the mask register as the call would, and gives the active lanes. No repeats means nothing to do.
    Shape shape_of(const Lanes& lanes, uint32_t widest_bytes);

    // Each checks an operand, and must come before its bytes are touched.
    void reads(const Footprint& footprint, uint32_t alignment = kBlockBytes) { add(footprint, alignment, false); }
    void writes(const Footprint& footprint, uint32_t alignment = kBlockBytes) { add(footprint, alignment, true); }

    // Records the accesses and the cost. `conflict` is what bank conflicts multiply the cycles by.
    void finish(double repeats, uint32_t element_bytes, double conflict = 1);

    // The same steps for operands that are plain stretches of bytes: check each, then `start`, mark each, and `charge`.
    void check_stretch(LocalRef ref, uint32_t bytes, uint32_t alignment, bool writes);
    void check_spans(const Footprint& footprint, bool writes);  // of an operand whose bounds are checked
    void start();
    void mark_spans(const Footprint& footprint, bool writes);
    void mark_stretch(LocalRef ref, uint32_t bytes, bool writes);
    void start_with(const std::vector<Stretch>& stretches);  // checks, starts and marks, each at its own line
    void charge(double repeats, uint32_t element_bytes, double conflict);
    // For work that has its own account of time.
    void charge_cycles(double cycles, double latency_cycles = 0);
    // A barrier on the vector pipe, for calls that are several instructions.
    void barrier();

    // Whether the results are worth working out, once the sources are checked.
    bool has_results() const { return core.has_values || (only_moves(primitive.op) && !reads_unknown_); }
    // For a source, already checked, that decides which bytes the instruction touches.
    void steered_by(const Footprint& source) const;

    Core& core;
    const Primitive& primitive;
    uint8_t* const ub;

  private:
    struct Access {
        const Footprint* footprint;
        bool writes;
    };

    void add(const Footprint& footprint, uint32_t alignment, bool writes);

    void check_span(LocalRef ref, uint32_t begin, uint32_t end, bool writes);
    void mark_span(uint32_t begin, uint32_t end, bool writes);
    void note_dependency(LocalRef ref, bool writes);
    void note_use(LocalRef ref, bool writes);

    Access accesses_[6];
    unsigned count_ = 0;
    bool is_dependent_ = false, reads_unknown_ = false;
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
// For a destination that is packed, each repeat's results after the last's. Reports results that a later repeat reads.
void check_packed_results(Instruction& instruction, const Footprint& dst, uint32_t repeats, const Footprint& source);
void forbid_overlap(Instruction& instruction, const Footprint& dst, const Footprint& source);

// The count forms that most kernels spend their calls on, without the work that masks, strides and overlaps need. Each
// returns false, having done nothing, for a call that it does not cover.
bool execute_plain_elementwise(Instruction& instruction, Opcode code, LocalRef dst, LocalRef a, uint64_t b_or_scalar,
                               uint64_t count);
bool execute_plain_reduce(Instruction& instruction, const VectorCall& call, uint64_t& result);

// Cycles a repeat takes for each that it would take with no bank conflict. Null stands for an absent source.
double bank_conflict(const Chip& chip, const Footprint& dst, const Footprint* a, const Footprint* b);
// The same for plain stretches, whose first repeat has `first_bytes`. `b` is `a` where there is one source.
double bank_conflict(const Chip& chip, uint32_t dst, uint32_t a, uint32_t b, uint32_t first_bytes, uint32_t repeats);

}  // namespace wbsim
