// The instructions that the headers pack and the engine executes, checks and times.
#pragma once

#include <stdint.h>

#include "wbsim/hardware.h"

// Header code is inlined so that a call costs the kernel's own scalar code next to nothing, and so that a debugger
// steps over it.
#define WB_INLINE inline __attribute__((always_inline, artificial))
// The last parameter of every call: the caller's file and line.
#define WB_SITE ::wbsim::Site site = ::wbsim::Site::here()

namespace wbsim {

struct Site {
    const char* file;
    int64_t line;  // Padding here would stall the host wherever a Site is passed on the stack.

    WB_INLINE explicit constexpr Site(const char* in_file, int at_line) : file(in_file), line(at_line) {}
    WB_INLINE static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Site(file, line);
    }
};

enum class Type : uint8_t { kU8, kI8, kU16, kI16, kU32, kI32, kU64, kI64, kF16, kBf16, kF32, kI4, kOther };

// In the order of the tables in engine/units/vector/primitives.cpp and chips/hardware.toml.
enum class Op : uint8_t {
    kAdd,
    kSub,
    kMul,
    kDiv,
    kMax,
    kMin,
    kAnd,
    kOr,
    kAddRelu,
    kSubRelu,
    kMulAddDst,
    kFusedMulAdd,
    kMulAddRelu,
    kAdds,
    kMuls,
    kMaxs,
    kMins,
    kLeakyRelu,
    kAxpy,
    kShiftLeft,
    kShiftRight,
    kAbs,
    kExp,
    kLn,
    kSqrt,
    kRsqrt,
    kReciprocal,
    kRelu,
    kNot,
    kCopy,
    kDuplicate,
    kCast,
    kAddReluCast,
    kSubReluCast,
    kMulCast,
    kCastDequant,
    kCompare,
    kCompareScalar,
    kSelect,
    kSelectScalar,
    kSetCmpMask,
    kGetCmpMask,
    kWholeReduceSum,
    kWholeReduceMax,
    kWholeReduceMin,
    kAccumulate,
    kBlockReduceSum,
    kBlockReduceMax,
    kBlockReduceMin,
    kPairReduceSum,
    kGather,
    kGatherb,
    kScatter,
    kGatherMask,
    kBrcb,
    kTranspose,
    kTransDataTo5HD,
    kSort32,
    kMrgSort,
    kMove,
    kFunction,  // a whole vector function of the 950
    kCount,
};

// Buffers and pools go by a handle: a memory in the top byte, and their number in that memory below it.
WB_INLINE constexpr uint32_t handle_in(Memory memory, uint32_t number) { return uint32_t(memory) << 24 | number; }
WB_INLINE constexpr Memory memory_in(uint32_t handle) { return Memory(handle >> 24); }
WB_INLINE constexpr uint32_t number_in(uint32_t handle) { return handle & 0xffffff; }

// An address in a core's own memory, and the handle of the buffer that it was derived from, which says what memory that
// is. Handle 0 is a tensor that was never assigned.
struct LocalRef {
    uint32_t address;
    uint32_t buffer;
};

struct LocalSpan {
    LocalRef ref;
    uint32_t bytes;
};

// An address in GM, and the pointer given to SetGlobalBuffer, which tells which allocation was meant.
struct GmRef {
    uint8_t* pointer;
    uint8_t* base;
};

struct Opcode {
    Op op;
    Type type;         // of the destination; of the sources where the destination holds bits
    Type source_type;  // differs from `type` in Cast
    uint8_t mode;      // RoundMode, CMPMODE, SELMODE, ReduceOrder or a GatherMask pattern
};

// Bits that `mode` may have beside a CMPMODE or a SELMODE, and those of CastDequant.
constexpr uint8_t kInRegister =
    0x80;  // the compare register takes Compare's result, or already holds what Select needs
constexpr uint8_t kScaleForEachLane = 1, kToUpperHalves = 2;

// A core's special registers, apart from its masks.
enum class Register : uint8_t {
    kDeqScale,
    kPadValue,
    kControl,
    kStoreAtomic,
    // Vector instructions write the rest, so the scalar pipe waits to read them.
    kSum,
    kExtreme,
    kKept,
    kMerged,
    kSqueezed,
    kCount,
};
// Bits of Register::kControl. Set, they turn saturation off.
constexpr uint64_t kKeepsInfinities = uint64_t(1) << 48, kCastsWrap = uint64_t(1) << 59;
// The 950 has these too. The last makes the two above decide for every cast.
constexpr uint64_t kKeepsNan = uint64_t(1) << 50, kIntegersSaturate = uint64_t(1) << 53,
                   kOneSaturationMode = uint64_t(1) << 60;

// Strides are start to start, in 32 B blocks.
struct Operand {
    LocalRef ref;
    uint16_t block_stride;
    uint16_t repeat_stride;
};

// Which lanes of which repeats take part.
struct Lanes {
    enum Form : uint32_t {
        kCount,  // the first `low` elements
        kFirst,  // the first `low` lanes of each repeat
        kBits,   // the lanes set in `low` and `high`
        kState,  // whatever the core's mask register holds
    };
    Form form;
    uint32_t repeats;
    uint64_t low;
    uint64_t high;
};

struct VectorCall {
    Opcode code;
    Lanes lanes;
    Operand dst, a, b;
    LocalRef extra;   // Select's bits
    uint64_t scalar;  // the bits of a scalar operand, or a base offset
};

struct MergeCall {
    Type type;
    bool stop_when_exhausted;
    uint16_t valid_bits;
    uint16_t repeats;
    uint16_t lengths[4];
    LocalRef dst, sources[4];
};

// TransDataTo5HD. Each repeat turns a tile of 16 blocks, wherever they lie. Strides are in blocks.
struct TileCall {
    Type type;
    bool to_upper_half, from_upper_half;  // of each block, for 8-bit elements
    uint8_t repeats;
    uint16_t dst_stride, source_stride;
    LocalRef dst[16], sources[16];
};

// A transfer between GM and a local memory. Gaps run from the end of one burst to the start of the next.
struct CopyCall {
    Pipe pipe;  // kMte2 loads, kMte3 stores
    Type type;
    uint8_t element_bytes;
    bool bypass_l2;
    bool is_pad;  // DataCopyPad, which takes any length
    bool fill_padding;
    uint8_t left_padding, right_padding;  // elements
    uint32_t bursts, burst_bytes;
    uint64_t gm_gap_bytes;
    uint64_t local_gap_blocks;
    uint64_t padding_value;
    LocalRef local;
    GmRef gm;
    bool is_compact = false;  // the 950's form with no padding between bursts
};

enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };

struct PipePair {
    Pipe from, to;
};

struct Watch {
    uint32_t begin, end;
    uint32_t readers, writers;  // a bit for each pipe
};

// One argument of printf.
struct Printed {
    enum Kind { kInteger, kReal, kText } kind;
    int64_t integer;
    double real;
    const char* text;
};

}  // namespace wbsim
