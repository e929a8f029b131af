// One product, as a Matmul object's setters describe it. A vector core sends it to its cube core whole.
#pragma once

#include "ascendc/cube/cube.h"
#include "ascendc/matmul/spec.h"

namespace wbsim::matmul {

WB_INLINE constexpr uint32_t count_of(uint32_t whole, uint32_t part) { return (whole + part - 1) / part; }
WB_INLINE constexpr uint32_t padded(uint32_t value, uint32_t unit) { return count_of(value, unit) * unit; }
WB_INLINE constexpr uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

// Some of M or of N, and some of K.
struct Range {
    uint32_t first, count;

    WB_INLINE static Range part(uint32_t index, uint32_t size, uint32_t whole) {
        return {index * size, least(size, whole - index * size)};
    }
};

struct Input {
    cube::Global gm{};
    uint32_t l1_address = 0;  // of one that lies in L1
    uint32_t pitch = 0;       // 0 for that of the original shape
    bool is_transposed = false;
    bool is_new = true;  // so that what L1 holds of it is stale
};

struct Output {
    cube::Global gm{};
    uint32_t l1_address = 0;
    uint8_t atomic = 0;  // 1 adds, 2 takes the maximum and 3 the minimum
    bool is_packed = false;
};

struct Problem {
    AscendC::tiling::TCubeTiling tiling{};  // its sizes follow the setters
    uint32_t c_pitch = 0;                   // 0 for N
    Input a, b;
    cube::Global bias{}, scales{}, sparse_index{};
    uint64_t scale = 0;
    uint64_t user_info = 0, user_data = 0;  // for the callbacks
    bool has_scale = false, is_hf32 = false, hf32_ties_away = false;

    WB_INLINE uint32_t steps() const { return count_of(tiling.singleCoreK, tiling.baseK); }
    WB_INLINE uint32_t blocks_down() const { return count_of(tiling.singleCoreM, tiling.baseM); }
    WB_INLINE uint32_t blocks_across() const { return count_of(tiling.singleCoreN, tiling.baseN); }
    WB_INLINE bool is_empty() const {
        return tiling.singleCoreM <= 0 || tiling.singleCoreN <= 0 || tiling.singleCoreK <= 0;
    }
    WB_INLINE uint32_t blocks() const { return is_empty() ? 0 : blocks_down() * blocks_across(); }

    // Base blocks go in bands: of stepN columns down M for iterateOrder 0, and of stepM rows along N for 1.
    inline void locate(uint32_t block, Range& rows, Range& columns) const {
        const bool is_down = tiling.iterateOrder == 0;
        const uint32_t length = is_down ? blocks_down() : blocks_across(), step = is_down ? tiling.stepN : tiling.stepM;
        const Range band = Range::part(block / (length * step), step, is_down ? blocks_across() : blocks_down());
        const uint32_t within = block - band.first * length;
        const uint32_t along = within / band.count, beside = band.first + within % band.count;
        rows = Range::part(is_down ? along : beside, tiling.baseM, tiling.singleCoreM);
        columns = Range::part(is_down ? beside : along, tiling.baseN, tiling.singleCoreN);
    }
};

// A turn is what one Iterate computes: a base block, or with isPartialOutput one step of K for it.
template <class Spec>
struct Turns {
    static constexpr uint32_t kEnd = ~0u;

    WB_INLINE static uint32_t in_block(const Problem& problem) {
        return Spec::kConfig.isPartialOutput ? problem.steps() : 1;
    }
    // The first from `turn` on that the policy computes.
    WB_INLINE static uint32_t from(const Problem& problem, uint32_t turn) {
        for (; turn < problem.blocks() * in_block(problem); ++turn) {
            if (Spec::kPolicy == Policy::kWhole) return turn;
            Range rows, columns;
            problem.locate(turn / in_block(problem), rows, columns);
            const uint32_t row = rows.first / problem.tiling.baseM, column = columns.first / problem.tiling.baseN;
            if (Spec::kPolicy == Policy::kUpperTriangle ? row <= column : row >= column) return turn;
        }
        return kEnd;
    }
};

// The rules of the TCubeTiling page that no memory's size covers. Null if they all hold.
inline const char* fault_of(const AscendC::tiling::TCubeTiling& t, uint32_t line, const MatmulConfig& config) {
    if (t.baseM <= 0 || t.baseN <= 0 || t.baseK <= 0 || t.baseM % 16 || t.baseN % 16 || t.baseK % line)
        return "Matmul's baseM and baseN must be multiples of 16, and baseK of 32 B, above 0";
    if (t.stepM <= 0 || t.stepN <= 0 || t.depthA1 <= 0 || t.depthB1 <= 0)
        return "Matmul's stepM, stepN, depthA1 and depthB1 must be at least 1";
    if (!config.doMultiDataLoad && !config.doSpecialMDL) return nullptr;
    const int32_t a = t.stepM * t.stepKa, b = t.stepN * t.stepKb, steps = count_of(t.singleCoreK, t.baseK);
    if ((t.depthA1 != a && t.depthA1 != 2 * a) || (t.depthB1 != b && t.depthB1 != 2 * b))
        return "with MDL, depthA1 must be stepM * stepKa or twice that, and depthB1 likewise";
    if ((t.stepM > 1 && t.stepKa < steps) || (t.stepN > 1 && t.stepKb < steps && !config.doSpecialMDL))
        return "with MDL, stepM must be 1 unless stepKa covers K, and stepN likewise";
    return nullptr;
}

// The same page asks for this under MDL. Only a debug build checks it, and shipped tilings break it.
WB_INLINE bool has_even_packets(const AscendC::tiling::TCubeTiling& t) {
    const uint32_t a = count_of(t.singleCoreK, t.baseK * t.stepKa), b = count_of(t.singleCoreK, t.baseK * t.stepKb);
    return a % b == 0 || b % a == 0;
}

// A buffer that one pipe hands back to another. It holds an event id only until it is taken again.
template <Pipe kUser, Pipe kFiller>
class Guard {
  public:
    WB_INLINE void release(Site site) {
        if (id_ < 0) set_flag({kUser, kFiller}, id_ = free_event({kUser, kFiller}, true, site), site);
    }
    WB_INLINE void acquire(Site site) {
        if (id_ < 0) return;
        wait_flag({kUser, kFiller}, id_, site);
        release_event({kUser, kFiller}, id_);
        id_ = -1;
    }

  private:
    int id_ = -1;
};

// Runs a kernel's callback, whose calls have lines of their own.
template <class Callback, class... Arguments>
WB_INLINE void call_back(Site site, Callback callback, const Arguments&... arguments) {
    leave_composite();
    callback(arguments...);
    enter_composite(site);
}

template <class T>
WB_INLINE AscendC::GlobalTensor<T> tensor_of(cube::Global gm) {
    AscendC::GlobalTensor<T> tensor;
    tensor.ref = gm.ref;
    tensor.bypass = gm.bypass_l2 ? uint8_t(AscendC::CacheRwMode::RW) : 0;
    return tensor;
}

}  // namespace wbsim::matmul
