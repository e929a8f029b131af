// The pipes and memories that a kernel can name. `make hardware` writes this file from chips/hardware.toml.
// clang-format off
#pragma once

#include <stdint.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };

namespace AscendC {

// The high byte is the pipe that sets, and the low byte the pipe that waits.
enum class HardEvent : uint16_t {
    S_V = PIPE_S << 8 | PIPE_V,
    S_MTE2 = PIPE_S << 8 | PIPE_MTE2,
    S_MTE3 = PIPE_S << 8 | PIPE_MTE3,
    V_S = PIPE_V << 8 | PIPE_S,
    V_V = PIPE_V << 8 | PIPE_V,
    V_MTE2 = PIPE_V << 8 | PIPE_MTE2,
    V_MTE3 = PIPE_V << 8 | PIPE_MTE3,
    MTE2_S = PIPE_MTE2 << 8 | PIPE_S,
    MTE2_V = PIPE_MTE2 << 8 | PIPE_V,
    MTE2_MTE3 = PIPE_MTE2 << 8 | PIPE_MTE3,
    MTE3_S = PIPE_MTE3 << 8 | PIPE_S,
    MTE3_V = PIPE_MTE3 << 8 | PIPE_V,
    MTE3_MTE2 = PIPE_MTE3 << 8 | PIPE_MTE2,
};

enum class Hardware : uint8_t { GM, UB };

}  // namespace AscendC

namespace wbsim {

enum Pipe : uint8_t { kS, kV, kMte2, kMte3, kPipes };
enum Memory : uint8_t { kUb, kMemories };

// The memory that a TPosition lies in, or kMemories for one that is not simulated.
template <class Position>
inline __attribute__((always_inline)) constexpr Memory memory_at(Position position) {
    if (position == Position::VECIN || position == Position::VECOUT || position == Position::VECCALC) return kUb;
    return kMemories;
}

}  // namespace wbsim
