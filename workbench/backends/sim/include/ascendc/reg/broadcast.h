// The 950's Broadcast, of up to nine axes.
#pragma once

#include "ascendc/reg/tensor_loop.h"

namespace AscendC {

// The axes once neighbours of one kind are joined, the innermost first. A source's stride is 0 where it is repeated.
struct BroadcastTiling {
    uint32_t rank = 0, sizes[9] = {}, strides[9] = {};

    uint32_t source_of(uint32_t element) const {
        uint32_t source = 0;
        for (uint32_t axis = 0; axis < rank; element /= sizes[axis++]) source += element % sizes[axis] * strides[axis];
        return source;
    }
};

template <class T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr>
inline void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* to, const uint32_t* from, bool is_padded,
                                   BroadcastTiling& tiling, WB_SITE) {
    tiling = {1, {1}, {1}};
    if (rank > 9 || is_padded) return wbsim::report_parameter("Broadcast takes up to 9 axes, and no srcInnerPad", site);
    for (uint32_t stride = 1; rank-- > 0; stride *= from[rank]) {
        if (from[rank] != 1 && from[rank] != to[rank])
            return wbsim::report_parameter("each axis of Broadcast's source must be 1 or that of its result", site);
        if (to[rank] == 1) continue;
        uint32_t last = tiling.rank - 1;
        const bool repeats = from[rank] == 1;
        if (tiling.sizes[last] != 1 && repeats != !tiling.strides[last]) tiling.sizes[last = tiling.rank++] = 1;
        if (tiling.sizes[last] == 1) tiling.strides[last] = repeats ? 0 : stride;
        tiling.sizes[last] *= to[rank];
    }
}

// Long rows are loaded, or filled from one element. Short ones are gathered, several to a register.
template <class T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
inline void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t*, const uint32_t*,
                      BroadcastTiling* tiling, WB_SITE) {
    using namespace wbsim::reg;
    using Bits = wbsim::Unsigned<sizeof(T)>;
    const wbsim::Composite composite(site);
    const Scope scope;
    Bits *to = (Bits*)dst.GetPhyAddr(), *from = (Bits*)src.GetPhyAddr();
    uint32_t count = 1;
    for (uint32_t axis = 0; axis < tiling->rank; ++axis) count *= tiling->sizes[axis];
    const uint32_t row = tiling->sizes[0];
    const bool gathers = sizeof(T) > 1 && 2 * row <= kLanesOf<T> && tiling->source_of(count - 1) <= UINT16_MAX;
    RegTensor<Bits> values, indices;
    UnalignReg loaded, stored;
    for (uint32_t done = 0, lanes; done < count; done += lanes) {
        const uint32_t left = gathers ? count - done : row - done % row;
        lanes = left < kLanesOf<T> ? left : kLanesOf<T>;
        const Address start = address_of(from, tiling->source_of(done) * sizeof(T));
        if (gathers) {
            MaskReg mask;
            set_lanes(&mask, sizeof(T), lanes, 1, site);
            Duplicate(indices, 0, site);  // stands for the instruction that advances them
            for (uint32_t lane = 0; lane < lanes; ++lane)
                reinterpret_cast<Bits*>(indices.reg->bytes)[lane] = Bits(tiling->source_of(done + lane));
            gather(code_of<Op::kMove, RegTensor<Bits>>(), values.reg, address_of(from), sizeof(T), indices.reg, &mask,
                   site);
        } else if (tiling->strides[0]) {
            if (done % row == 0) start_unaligned_load(&loaded, start, site);
            load_unaligned(kFormat<RegTensor<Bits>>, values.reg, &loaded, start, kBytes, site);
        } else if (done % row == 0) {
            load({Spread::kFirst, sizeof(T)}, values.reg, nullptr, start, site);
        }
        StoreUnAlign(to, values, stored, lanes, site);
    }
    StoreUnAlignPost(to, stored, 0, site);
}

}  // namespace AscendC

// The form with one axis, which needs no scratch here, nor aligned rows.
template <class T>
void wbsim::reg::broadcast(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t rank,
                           const uint32_t* to, const uint32_t* from, Site site) {
    AscendC::BroadcastTiling tiling;
    AscendC::GetBroadcastTilingInfo<T>(rank, to, from, false, tiling, site);
    AscendC::Broadcast(dst, src, to, from, &tiling, site);
}
