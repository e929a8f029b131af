// A part of what a block of SIMT threads does between two barriers, as timing sees it.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace wbsim {

struct ThreadWork {
    static constexpr uint32_t kLineBytes = 128;

    struct Request {
        enum Kind : uint8_t { kLoad, kStore, kAtomic, kMergedAtomic };

        uint32_t line;
        uint8_t turns;  // that an atomic takes at its line
        Kind kind;
    };

    // While one warp waits the others work, but they start together, so the two times overlap only in part.
    static double overlapped(double busy, double chain) { return std::sqrt(busy * busy + chain * chain); }

    double busy_cycles;   // of the core's busiest unit, for all warps
    double chain_cycles;  // of the slowest warp alone, if L2 held everything
    double l2_waits;      // of that warp
    std::vector<Request> requests;
};

}  // namespace wbsim
