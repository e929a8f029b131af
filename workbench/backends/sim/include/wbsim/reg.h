// The 950's register instructions, which a kernel can give only inside a vector function.
#pragma once

#include "wbsim/instructions.h"

namespace wbsim::reg {

constexpr uint32_t kBytes = 256;

// Every register notes the cycle in which its value is there.
struct Vector {
    uint8_t bytes[kBytes];
    uint64_t ready = 0;
    uint64_t newest_load = 0;             // the number of the last load that its value rests on
    uint64_t loads = 0, loads_as_of = 0;  // those that reach it lane by lane: see LoadUse
    uint64_t doubted_in = 0;              // the number of the vector function in which `doubts` were written
    uint8_t doubts[kBytes];               // for each byte: 0, or which fault it would be to store it

    WB_INLINE Vector() { __builtin_memset(bytes, 0xff, sizeof bytes); }
};

// A bit for each byte of a Vector. A lane obeys the bit of its first byte.
struct Predicate {
    uint64_t bits[4] = {};
    uint64_t ready = 0, newest_load = 0, loads = 0, loads_as_of = 0;
    uint64_t doubted_in = 0;   // as in a Vector
    uint64_t doubted[4] = {};  // the bits that rest on a doubt
    uint8_t doubt = 0;
};

// What unaligned loads or stores hand on to the next one.
struct Carry {
    uint64_t ready = 0, newest_load = 0, loads = 0, loads_as_of = 0;
    uint32_t block = ~0u;  // of UB, that a load has left in it
};

// It starts as Type does. The 4-bit kinds hold two in each byte.
enum class Element : uint8_t {
    kU8,
    kI8,
    kU16,
    kI16,
    kU32,
    kI32,
    kU64,
    kI64,
    kF16,
    kBf16,
    kF32,
    kI4,
    kE2m1,
    kE1m2,
    kE4m3,
    kE5m2,
    kE8m0,
    kHif8,
    kComplex32,
    kComplex64,
};

// A pair is two Vectors: the low halves of its elements, and the high halves.
struct Format {
    Element element;
    bool is_pair;
};

enum class Op : uint8_t {
    // For `compute`.
    kAdd,
    kSub,
    kMul,
    kDiv,
    kMax,
    kMin,
    kAnd,
    kOr,
    kXor,
    kShiftLeft,
    kShiftRight,
    kPrelu,
    kAbsSub,
    kExpSub,
    kMulAddDst,
    kMulDstAdd,
    kAbs,
    kNeg,
    kNot,
    kRelu,
    kExp,
    kLn,
    kLog2,
    kLog10,
    kSqrt,
    kMove,
    kArange,
    // For `convert`.
    kCast,
    kMulsCast,
    // For `widen_sum`.
    kAddCarry,
    kSubCarry,
    kMull,
    // For `reduce`.
    kReduce,
    kReduceBlocks,
    kReducePairs,
    kHistogram,
    // For `rearrange`. The first five are for masks too.
    kSelect,
    kInterleave,
    kDeInterleave,
    kPack,
    kUnPack,
    kBroadcast,
    kPermute,
    kSqueeze,
    kUnsqueeze,
    // For `compare`.
    kCompare,
};

struct Code {
    enum Flag : uint8_t {
        kMerges = 1,  // lanes that the mask leaves out keep their value, and do not become 0
        kKeepsSubnormals = 2,
        kIsExact = 4,  // a Div or Sqrt with further steps, to round correctly
        kSaturates = 8,
        kCountsBytes = 16,  // a Squeeze that tells the next unaligned store how much it has kept
    };

    Op op;
    Format to, from;
    uint8_t mode;   // a RoundMode, CMPMODE, ReduceType, IndexOrder or HistogramsType
    uint8_t place;  // a RegLayout, HighLowPart or HistogramsBinType
    uint8_t flags;
};

enum class Maths : uint8_t { kSin, kCos, kAtan, kErf, kTanh, kFmod, kPower };

// A pointer into UB, and the one that it was derived from, which tells which buffer was meant.
struct Address {
    const void *pointer, *origin;
};

// How a load spreads units of `unit_bytes` over a register, or a store packs them.
struct Spread {
    enum Form : uint8_t { kPlain, kFirst, kTwice, kEveryOther, kUnpacked, kBlock, kToBlocks, kTwoRegisters };

    Form form;
    uint8_t unit_bytes;
    uint8_t lane_bytes = 0;  // in the register, where the form needs it
    bool is_pair = false;
};

// An address with no pointer is left out.
struct SortCall {
    Element element;
    uint8_t index_bytes;
    bool descends;
    uint32_t count;
    Address dst, dst_indices, source, source_indices;
};

struct PhiloxCall {
    Address dst;
    const uint32_t *key, *counter;
    uint32_t stride, rows, columns, rounds;
    bool gives_floats;
};

// What LocalMemBar names, as bits.
enum Traffic : uint8_t { kStores = 1, kLoads = 2 };

}  // namespace wbsim::reg

#pragma GCC visibility push(default)
extern "C" {
// build/vector_functions.py puts these around each __simd_vf__ function, and counts the loops that have ended.
void wb_enter_vector_function();
void wb_leave_vector_function();
extern uint64_t wb_loops_ended;
// build/raw_pointers.py replaces this with the pointer that its argument was derived from.
__attribute__((const)) const void* wb_origin(const void* pointer);
}

namespace wbsim::reg {

// A null `b` stands for `scalar` in every lane, and a null mask for all lanes.
void compute(Code code, Vector* dst, const Vector* a, const Vector* b, uint64_t scalar, const Predicate* mask,
             Site site);
void convert(Code code, Vector* dst, const Vector* a, float scalar, const Predicate* mask, Site site);
void compare(Code code, Predicate* dst, const Vector* a, const Vector* b, uint64_t scalar, const Predicate* mask,
             Site site);
// Timed as `steps` instructions.
void evaluate(Maths kind, uint8_t steps, Format format, Vector* dst, const Vector* a, const Vector* b,
              const Predicate* mask, Site site);
// The result's upper part goes to `high` or to `carry`.
void widen_sum(Code code, Vector* low, Vector* high, Predicate* carry, const Vector* a, const Vector* b,
               const Predicate* carried, const Predicate* mask, Site site);
void reduce(Code code, Vector* dst, const Vector* a, const Predicate* mask, Site site);
void rearrange(Code code, Vector* dst, Vector* second_dst, const Vector* a, const Vector* b, const Predicate* mask,
               Site site);

// Every `step`th of the first `lanes` lanes.
void set_lanes(Predicate* dst, uint32_t lane_bytes, uint32_t lanes, uint32_t step, Site site);
void combine_masks(Code code, Predicate* dst, Predicate* second_dst, const Predicate* a, const Predicate* b,
                   const Predicate* mask, Site site);
// From the bits in a register, or with no register from those of SetVectorMask.
void expand_bits(Predicate* dst, const Vector* source, uint32_t lane_bytes, uint32_t part, Site site);

void load(Spread spread, Vector* dst, Vector* second_dst, Address from, Site site);
void store(Spread spread, const Vector* source, const Vector* second_source, Address to, const Predicate* mask,
           Site site);
// Blocks of 32 B that lie `stride` blocks apart, or else at the byte offsets in `offsets`.
void load_blocks(Vector* dst, Address from, uint32_t stride, const Vector* offsets, const Predicate* mask, Site site);
void store_blocks(Format format, const Vector* source, Address to, uint32_t stride, const Predicate* mask, Site site);
// The code's `from` is the format of the indices.
void gather(Code code, Vector* dst, Address from, uint32_t element_bytes, const Vector* indices, const Predicate* mask,
            Site site);
void scatter(Code code, const Vector* source, Address to, const Vector* indices, const Predicate* mask, Site site);
// `bytes` is 16, 32 or 64, and the mask has 32: each bit is doubled, kept, or every other is dropped.
void load_mask(Predicate* dst, Address from, uint32_t bytes, Site site);
void store_mask(const Predicate* source, Address to, uint32_t bytes, Carry* carry, Site site);

void start_unaligned_load(Carry* carry, Address from, Site site);
void load_unaligned(Format format, Vector* dst, Carry* carry, Address from, uint32_t step_bytes, Site site);
// A `bytes` of kSqueezed stands for what the last Squeeze has kept, and goes after what AR has counted.
constexpr uint32_t kSqueezed = ~0u;
void store_unaligned(Format format, const Vector* source, Carry* carry, Address to, uint32_t bytes, Site site);
void finish_unaligned_store(Carry* carry, Site site);

void sort(const SortCall& call, Site site);
void philox(const PhiloxCall& call, Site site);

// A plain C++ access to UB inside a vector function.
void scalar_access(Address address, uint32_t bytes, bool writes, Site site);
void memory_barrier(unsigned earlier, unsigned later, Site site);
void clear_squeezed(Site site);

}  // namespace wbsim::reg
#pragma GCC visibility pop
