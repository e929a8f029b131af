// What the 950's SIMT code asks of the engine. workbench/build/threads.py writes the tables and the calls of the hooks.
#pragma once

#include "wbsim/instructions.h"

#pragma GCC visibility push(default)
namespace wbsim::simt {

constexpr uint32_t kLanes = 32, kMostThreads = 2048;

struct Dims {
    uint32_t x, y, z;
};

// One thread function, with all that it calls.
struct Code {
    uint32_t launch_bound, blocks, accesses, rounds;
    const float* instructions;  // in each basic block
};

// One load, store or atomic in that code.
struct Access {
    enum Flag : uint32_t { kReads = 1, kWrites = 2, kVolatile = 4, kResultUsed = 8 };

    const char* file;
    int32_t line;
    uint32_t number;
    uint32_t round;     // loads of one round are issued before any of their results is needed
    uint32_t position;  // see wb_thread_position
    uint32_t bytes, alignment, flags;
};

using Body = void (*)(void*);

// Runs one block of threads to its end. `code` is null in a debug build.
void run(Body body, void* closure, const Code* code, const Dims* threads, Site site);

enum class Update : uint8_t { kAdd, kSub, kExch, kMax, kMin, kInc, kDec, kCas, kAnd, kOr, kXor };
enum class Exchange : uint8_t { kMeet, kBallot, kActive, kIndex, kUp, kDown, kXor, kAdd, kMax, kMin, kClock };
enum class Rounding : uint8_t { kEven, kZero, kDown, kUp, kAway, kOdd };
enum class Space : uint8_t { kGlobal, kUb, kLocal };
enum class Special : uint8_t { kErfInv, kErfcInv, kErfcx, kBesselI0, kBesselI1, kSinPi, kCosPi, kTanPi };

// The optimiser must not copy these two into the arms of a branch, which would part the threads that meet there.
#ifdef __clang__
#define WB_CONVERGENT __attribute__((convergent))
#else
#define WB_CONVERGENT
#endif
WB_CONVERGENT void barrier(Site site);
// The lanes of a warp that are at this call each give a value, and get one.
WB_CONVERGENT uint64_t exchange(Exchange kind, Type type, uint64_t value, int32_t operand, int32_t width, Site site);
#undef WB_CONVERGENT

void fence(bool is_for_all_blocks);
// The line of GM that holds an address, or all with null.
void drop_cached_lines(const void* pointer);
Space space_of(const void* pointer);
// To `to`'s bits. `saturates` is for floats: an integer always does.
__attribute__((const)) uint64_t convert(Type to, Type from, uint64_t bits, Rounding rounding, bool saturates);
// The same for a float of 8 bits, given as a reg::Element.
__attribute__((const)) uint8_t to_byte(uint8_t element, float value, uint8_t round_mode, bool saturates);
__attribute__((const)) float from_byte(uint8_t element, uint8_t bits);
__attribute__((const)) double special(Special function, double x);
__attribute__((const)) double bessel(bool is_second_kind, int order, double x);

}  // namespace wbsim::simt

extern "C" {
const wbsim::simt::Code* wb_thread_code(wbsim::simt::Body body);
// `how` is an Update, above it a Type, and above that the number of elements. The build fills in the last two.
uint64_t wb_thread_update(void* pointer, uint32_t how, uint64_t value, uint64_t compared, void* base,
                          const wbsim::simt::Access* access);
}
#pragma GCC visibility pop
