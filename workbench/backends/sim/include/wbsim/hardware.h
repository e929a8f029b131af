// The pipes and memories that a kernel can name. `make hardware` writes this file from chips/hardware.toml.
// clang-format off
#pragma once

#include <stdint.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_MTE1, PIPE_M, PIPE_FIX, PIPE_ALL };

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
    V_MTE1 = PIPE_V << 8 | PIPE_MTE1,
    V_M = PIPE_V << 8 | PIPE_M,
    MTE2_S = PIPE_MTE2 << 8 | PIPE_S,
    MTE2_V = PIPE_MTE2 << 8 | PIPE_V,
    MTE2_MTE3 = PIPE_MTE2 << 8 | PIPE_MTE3,
    MTE2_MTE1 = PIPE_MTE2 << 8 | PIPE_MTE1,
    MTE2_M = PIPE_MTE2 << 8 | PIPE_M,
    MTE2_FIX = PIPE_MTE2 << 8 | PIPE_FIX,
    MTE3_S = PIPE_MTE3 << 8 | PIPE_S,
    MTE3_V = PIPE_MTE3 << 8 | PIPE_V,
    MTE3_MTE2 = PIPE_MTE3 << 8 | PIPE_MTE2,
    MTE3_MTE1 = PIPE_MTE3 << 8 | PIPE_MTE1,
    MTE1_V = PIPE_MTE1 << 8 | PIPE_V,
    MTE1_MTE2 = PIPE_MTE1 << 8 | PIPE_MTE2,
    MTE1_MTE3 = PIPE_MTE1 << 8 | PIPE_MTE3,
    MTE1_M = PIPE_MTE1 << 8 | PIPE_M,
    MTE1_FIX = PIPE_MTE1 << 8 | PIPE_FIX,
    M_S = PIPE_M << 8 | PIPE_S,
    M_V = PIPE_M << 8 | PIPE_V,
    M_MTE2 = PIPE_M << 8 | PIPE_MTE2,
    M_MTE1 = PIPE_M << 8 | PIPE_MTE1,
    M_FIX = PIPE_M << 8 | PIPE_FIX,
    FIX_S = PIPE_FIX << 8 | PIPE_S,
    FIX_MTE2 = PIPE_FIX << 8 | PIPE_MTE2,
    FIX_MTE3 = PIPE_FIX << 8 | PIPE_MTE3,
    FIX_MTE1 = PIPE_FIX << 8 | PIPE_MTE1,
    FIX_M = PIPE_FIX << 8 | PIPE_M,
    FIX_FIX = PIPE_FIX << 8 | PIPE_FIX,
};

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF };

}  // namespace AscendC

namespace wbsim {

enum Pipe : uint8_t { kS, kV, kMte2, kMte3, kMte1, kM, kFix, kPipes };
enum Memory : uint8_t { kUb, kL1, kL0a, kL0b, kL0c, kBias, kFixbuf, kMemories };

// The memory that a TPosition lies in, or kMemories for one that is not simulated.
template <class Position>
inline __attribute__((always_inline)) constexpr Memory memory_at(Position position) {
    if (position == Position::VECIN || position == Position::VECOUT || position == Position::VECCALC) return kUb;
    if (position == Position::A1 || position == Position::B1 || position == Position::C1) return kL1;
    if (position == Position::A2) return kL0a;
    if (position == Position::B2) return kL0b;
    if (position == Position::CO1) return kL0c;
    if (position == Position::C2) return kBias;
    if (position == Position::C2PIPE2GM) return kFixbuf;
    return kMemories;
}

}  // namespace wbsim
