// What a cube core holds beside its memories.
#pragma once

#include <optional>
#include <vector>

#include "sync/order.h"
#include "wbsim/cube.h"

namespace wbsim::cube {

constexpr uint32_t kLines = 16;  // of a fractal
constexpr uint32_t kFractalBytes = kLines * kBlockBytes, kSumFractalBytes = kLines * kLines * 4;

// For the timeline and the count of instructions.
enum class Work : uint8_t { kLoadData, kLoadImage, kLoadTable, kFill, kMmad, kFixpipe, kCount };
constexpr const char* kWorkNames[] = {"LoadData", "LoadData3D", "LoadTable", "Fill", "Mmad", "Fixpipe"};

// The hardware keeps a bit for each half of a fractal of L0C, and no instruction takes less than a whole one.
struct UnitFlag {
    bool is_full = false;
    SiteId site = 0;  // of the instruction that last turned it, or 0 once nothing need wait for that
    Clock clock;
    uint64_t begun = 0, ended = 0;  // sets of that instruction's pipe, for timing
};

struct State {
    // For a new block. Settings with no default keep whatever the last kernel left, so a kernel must not count on them.
    void reset() {
        settings.fill({});
        (*this)[Setting::kRepeat] = 1 << 16;
        for (const Setting off : {Setting::kBoundary, Setting::kHf32, Setting::kHf32TiesAway}) (*this)[off] = 0;
        column_scales = {};
        padded_transposes.clear();
        unit_flags.clear();
        holds_pipe_flags = has_started_matmul = false;
    }
    std::optional<uint64_t>& operator[](Setting which) { return settings[size_t(which)]; }

    std::array<std::optional<uint64_t>, size_t(Setting::kCount)> settings;
    LocalRef column_scales{};
    std::vector<uint32_t> padded_transposes;  // addresses in L0A where a 3D load has padded k to 16 floats
    std::vector<UnitFlag> unit_flags;
    std::vector<uint8_t> sparse_indices;  // a quarter the size of L0B, and laid out like it
    bool holds_pipe_flags = false;        // those that a TPipe sets
    bool has_started_matmul = false;
    std::vector<uint8_t> staged;  // between GM's layout and the local one
};

}  // namespace wbsim::cube
