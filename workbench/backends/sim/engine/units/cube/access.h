// The steps that every cube instruction shares: checking its operands, and timing it.
#pragma once

#include "checks/local_access.h"
#include "machine/call.h"
#include "units/cube/state.h"

namespace wbsim::cube {

constexpr uint32_t bits_in(Type type) { return type == Type::kI4 ? 4 : 8 * bytes_of(type); }
// C0: the elements in a line of a fractal.
constexpr uint32_t line_of(Type type) { return 8 * kBlockBytes / bits_in(type); }

// The bytes that an instruction touches, from its operand's address.
class Stretches {
  public:
    struct One {
        int64_t begin, end;
    };

    Stretches() = default;
    Stretches(uint64_t count, uint64_t bytes, int64_t pitch = 0, int64_t first = 0) {
        for (uint64_t i = 0; i < count; ++i) add(first + int64_t(i) * pitch, bytes);
    }

    void add(int64_t begin, uint64_t bytes) {
        if (all_.empty() || all_.back().end != begin) all_.push_back({begin, begin});
        all_.back().end += int64_t(bytes);
    }
    bool overlaps();
    const std::vector<One>& all() const { return all_; }

  private:
    std::vector<One> all_;
};

inline bool is_newer(const Core& core) { return core.chip.architecture.newer_cube; }

// Starts a call. Null on a vector core, where it does nothing.
Core* enter(Site site, const char* call);
// Checks an operand and records the access. Returns where the operand starts.
uint8_t* touch(Core& core, const char* call, Pipe pipe, Memory where, LocalRef ref, const Stretches& stretches,
               bool writes, uint32_t alignment = 0);
// The memory that a destination is in. Stops the run if the call cannot write there.
Memory target_of(Core& core, const char* call, LocalRef dst, std::initializer_list<Memory> allowed);
void require_at_most(const char* call, const char* field, uint64_t value, uint64_t most);
uint64_t setting_of(Core& core, Setting which, const char* call, const char* setter);
[[noreturn]] void refuse(const char* what);
// A form that the headers accept, and the hardware lacks.
void report_missing(const char* what);

void time_work(Core& core, Pipe pipe, Work work, double cycles, double latency_cycles);
// Of MTE1, or of a fill.
void time_load(Core& core, Work work, Memory target, uint64_t fractals);

// Moves rows between GM and the packed bytes at `local`, with the checks and the timing of a DataCopy. MTE2 reads.
void move_rows(Core& core, const char* call, Pipe pipe, Type type, Global first, uint32_t rows, uint32_t row_bytes,
               uint64_t pitch, uint8_t* local);
// Times the load that `move_rows` has just issued as one that turns its rows into fractals.
void time_as_nz(Core& core, uint32_t rows, uint32_t row_bytes);
inline Global offset_by(Global from, int64_t bytes) { return from.ref.pointer += bytes, from; }

}  // namespace wbsim::cube
