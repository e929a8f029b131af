// The 950's further transfers between GM and UB: compact ones, those in loop mode, and NDDMA.
#include "wbsim/nested_copies.h"

#include <algorithm>
#include <vector>

#include "checks/local_access.h"
#include "checks/values.h"
#include "machine/call.h"
#include "units/copy.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint64_t kMostTurns = 1u << 21, kMostNdSize = 1u << 20;

void touch(Core& core, Pipe pipe, LocalRef ref, uint64_t offset, uint64_t bytes) {
    const auto begin = uint32_t(ref.address + offset), end = uint32_t(begin + bytes);
    check_hazards(core, kUb, pipe, ref, begin, end, pipe == kMte2);
    mark_access(core, kUb, pipe, begin, end, pipe == kMte2);
}

// The bursts lie in UB with no gap, and only the last is padded.
void copy_compact(Core& core, const CopyCall& call) {
    const bool loads = call.pipe == kMte2;
    const uint64_t bytes = uint64_t(call.bursts) * call.burst_bytes,
                   touched = loads ? round_up(bytes, kBlockBytes) : bytes;
    if (call.fill_padding) core.registers[Register::kPadValue] = call.padding_value;
    if (!bytes) return;
    check_parameters(call, "DataCopyPad");
    check_operand(core, kUb, "DataCopyPad", call.local, touched, kBlockBytes, loads);
    touch(core, call.pipe, call.local, 0, touched);
    uint8_t* local = core.ub().data() + call.local.address;
    move_bursts(core, call, "DataCopyPad", local, call.burst_bytes);
    const auto* pattern = reinterpret_cast<const uint8_t*>(&core.registers[Register::kPadValue]);
    for (uint64_t byte = bytes; byte < touched; ++byte) local[byte] = pattern[byte % call.element_bytes];
}

// Steps through the places of the axes from `first` on, and gives each as its indices.
template <class Visit>
void for_each_place(const std::vector<uint64_t>& sizes, size_t first, Visit visit) {
    std::vector<uint64_t> place(sizes.size());
    for (size_t axis = first; axis == first || axis < sizes.size();) {
        visit(place);
        for (axis = first; axis < sizes.size() && ++place[axis] == sizes[axis];) place[axis++] = 0;
        if (axis >= sizes.size()) return;
    }
}

// NDDMA reads through a cache of its own, so each element is fetched once, in the order of GM. This gives them packed,
// and sets `packed_strides` to where each axis finds them.
std::vector<uint8_t> fetch(Core& core, const NdCopy& call, uint64_t* packed_strides) {
    std::vector<const CopyAxis*> axes;
    for (const CopyAxis& axis : call.axes) {
        if (axis.size > 1 && axis.gm_stride) axes.push_back(&axis);
    }
    std::stable_sort(axes.begin(), axes.end(), [](auto* a, auto* b) { return a->gm_stride < b->gm_stride; });
    uint64_t bytes = call.element_bytes, burst_bytes = bytes;
    std::vector<uint64_t> sizes, strides;
    for (const CopyAxis* axis : axes) {
        packed_strides[axis - call.axes] = bytes;
        bytes *= axis->size;
        if (sizes.empty() && axis->gm_stride == burst_bytes) {
            burst_bytes = bytes;
        } else {
            sizes.push_back(axis->size), strides.push_back(axis->gm_stride);
        }
    }
    if (sizes.empty()) sizes.push_back(1), strides.push_back(burst_bytes);

    std::vector<uint8_t> packed(bytes);
    CopyCall part{};
    part.pipe = kMte2, part.type = call.type, part.element_bytes = call.element_bytes, part.bypass_l2 = call.bypass_l2;
    part.bursts = uint32_t(sizes[0]), part.burst_bytes = uint32_t(burst_bytes);
    part.gm_gap_bytes = strides[0] - burst_bytes;
    uint8_t* next = packed.data();
    for_each_place(sizes, 1, [&](const std::vector<uint64_t>& place) {
        part.gm = call.gm;
        for (size_t axis = 1; axis < sizes.size(); ++axis) part.gm.pointer += place[axis] * strides[axis];
        make_room(core);
        move_bursts(core, part, "DataCopy", next, burst_bytes);
        next += sizes[0] * burst_bytes;
    });
    return packed;
}

}  // namespace

void set_copy_loops(Pipe pipe, const CopyLoops* loops, Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.flag_cycles;
    LoopMode& mode = core.loop_modes[pipe == kMte2];
    mode = {};
    if (!loops) return;
    for (const CopyAxis& axis : loops->axes) {
        if (axis.size >= kMostTurns || axis.local_stride >= kMostTurns || axis.local_stride % kBlockBytes) {
            return report({"parameter_range"},
                          "SetLoopModePara has %lu turns and a stride of %lu B in UB. Both must be under 2^21, and "
                          "the stride a multiple of 32 B",
                          axis.size, axis.local_stride);
        }
    }
    mode = {*loops, core.site, true};
}

// Each turn is timed as a transfer of its own.
void copy_nested(const CopyCall& call, Site site) {
    Core& core = at(site);
    LoopMode& mode = core.loop_modes[call.pipe == kMte2];
    if (!mode.is_on) {
        core.scalar_cycles += core.chip.call_cycles;
        return copy_compact(core, call);
    }
    mode.is_on = false, ++core.composite_depth;
    const auto& [inner, outer] = mode.loops.axes;
    for (uint64_t turn = 0; turn < inner.size * outer.size; ++turn) {
        CopyCall part = call;
        part.gm.pointer += turn % inner.size * inner.gm_stride + turn / inner.size * outer.gm_stride;
        part.local.address += uint32_t(turn % inner.size * inner.local_stride + turn / inner.size * outer.local_stride);
        if (turn) core.scalar_cycles -= core.chip.call_cycles;  // the scalar pipe issues it once
        copy(part, site);
    }
    mode.is_on = true, --core.composite_depth;
}

void copy_nd(const NdCopy& call, Site site) {
    Core& core = at(site);
    if (core.cube) return skip_call(core, "DataCopy of UB");
    if (!core.has_values) refuse_computed("NDDMA", "the values that it rearranges");
    core.scalar_cycles += core.chip.call_cycles;
    const uint32_t size = call.element_bytes;
    std::vector<uint64_t> sizes;
    uint64_t extent = size, elements = 1;
    for (const CopyAxis* axis = call.axes; axis < call.axes + call.rank; ++axis) {
        if (!axis->size) return;
        sizes.push_back(axis->left_padding + axis->size + axis->right_padding);
        extent += (sizes.back() - 1) * axis->local_stride;
        elements = std::min(elements * sizes.back(), kMostNdSize);
        if (elements == kMostNdSize || axis->local_stride / size >= kMostNdSize)
            return report({"parameter_range"}, "an NDDMA copy needs sizes, and strides in UB, under 2^20 elements");
    }
    if (size == 8 && (call.pads_with_nearest || call.padding_value))
        report({"parameter_range"}, "an NDDMA copy can pad a 64-bit type only with 0");
    check_operand(core, kUb, "DataCopy", call.local, extent, size, true);

    const auto row_offset = [&](const std::vector<uint64_t>& place) {
        uint64_t offset = 0;
        for (size_t axis = 1; axis < call.rank; ++axis) offset += place[axis] * call.axes[axis].local_stride;
        return offset;
    };
    const uint64_t step = call.axes[0].local_stride;
    if (extent <= elements * size) {
        touch(core, kMte2, call.local, 0, extent);
    } else {
        for_each_place(sizes, step == size, [&](const std::vector<uint64_t>& place) {
            touch(core, kMte2, call.local, row_offset(place) + place[0] * step, step == size ? sizes[0] * size : size);
        });
    }
    uint64_t packed_strides[5] = {};
    const std::vector<uint8_t> packed = fetch(core, call, packed_strides);
    for_each_place(sizes, 0, [&](const std::vector<uint64_t>& place) {
        const uint8_t* source = packed.data();
        bool is_padding = false;
        for (size_t axis = 0; axis < call.rank; ++axis) {
            const int64_t index = int64_t(place[axis]) - call.axes[axis].left_padding,
                          nearest = std::clamp<int64_t>(index, 0, int64_t(call.axes[axis].size) - 1);
            is_padding |= index != nearest;
            source += uint64_t(nearest) * packed_strides[axis];
        }
        if (is_padding && !call.pads_with_nearest) source = reinterpret_cast<const uint8_t*>(&call.padding_value);
        std::memcpy(core.ub().data() + call.local.address + row_offset(place) + place[0] * step, source, size);
    });
}

}  // namespace wbsim
