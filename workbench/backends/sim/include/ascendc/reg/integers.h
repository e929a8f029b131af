// Reductions, comparisons and selections of the integer tensors that only the 950 takes.
#pragma once

#include "ascendc/reg/tensor_loop.h"

namespace wbsim::reg {

template <AscendC::ReduceType kType, class T>
void reduce_integers(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t count,
                     bool with_index, Site site) {
    using Index = Unsigned<sizeof(T)>;
    constexpr Op kOp = kType == ReduceType::SUM ? Op::kAdd : kType == ReduceType::MAX ? Op::kMax : Op::kMin;
    const Composite composite(site);
    const Scope scope;
    Source<AscendC::LocalTensor<T>> source(src, site);
    RegTensor<T> total;
    MaskReg mask, all = CreateMask<T>(site);
    for (uint32_t done = 0; done < count; done += kLanesOf<T>) {
        set_lanes(&mask, sizeof(T), count - done, 1, site);
        RegTensor<T>& x = source.at(done, sizeof(T), site);
        done ? compute(code_of<kOp, RegTensor<T>>(Code::kMerges), total.reg, total.reg, x.reg, 0, &mask, site)
             : void(total = x);
    }
    set_lanes(&mask, sizeof(T), count, 1, site);
    Reduce<kType>(total, total, mask, site);
    StoreAlign<T, StoreDist::DIST_NORM>((T*)dst.GetPhyAddr(), total, CreateMask<T, MaskPattern::VL1>(site), site);
    if (!with_index) return;
    RegTensor<Index> first, places;
    Duplicate(total, total, all, site), Duplicate(first, ~Index(0), site);
    for (uint32_t done = 0; done < count; done += kLanesOf<T>) {
        set_lanes(&mask, sizeof(T), count - done, 1, site);
        Compare(mask, source.at(done, sizeof(T), site), total, mask, site);
        Arange(places, done, site);
        Min<Index, MaskMergeMode::MERGING>(first, first, places, mask, site);
    }
    Reduce<ReduceType::MIN>(first, first, all, site);
    store({Spread::kFirst, sizeof(T)}, first.reg, nullptr, address_of((T*)dst.GetPhyAddr(), sizeof(T)), &all, site);
}

template <class T, class Other>
void compare_integers(uint8_t* bits, const AscendC::LocalTensor<T>& a, const Other& b, uint8_t mode, uint32_t count,
                      Site site) {
    const Composite composite(site);
    const Scope scope;
    Source<AscendC::LocalTensor<T>> left(a, site);
    Source<Other> right(b, site);
    MaskReg mask;
    UnalignReg carry;
    for (uint32_t done = 0; done < count; done += kLanesOf<T>) {
        set_lanes(&mask, sizeof(T), count - done, 1, site);
        compare(code_of<Op::kCompare, RegTensor<T>>(0, mode), &mask, left.at(done, sizeof(T), site).reg,
                right.at(done, sizeof(T), site).reg, 0, &mask, site);
        store_mask(&mask, address_of(bits, done / 8), kLanesOf<T> / 8, &carry, site);
    }
    finish_unaligned_store(&carry, site);
}

template <class T, class A, class B>
void select_integers(const AscendC::LocalTensor<T>& dst, const uint8_t* bits, const A& a, const B& b, uint32_t count,
                     Site site) {
    uint32_t done_bytes = 0;
    const auto step = [&](auto& result, MaskReg&, auto& x, auto& y) {
        MaskReg chosen;
        load_mask(&chosen, address_of(bits, done_bytes), kBytes / 8 / sizeof(T), site);
        done_bytes += kBytes / 8 / sizeof(T);
        Select(result, x, y, chosen, site);
    };
    over_tensors(dst, count, site, step, a, b);
}

}  // namespace wbsim::reg

namespace AscendC {

// Only the 950 takes the scalar first.
template <class T, class U>
WB_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, T scalar, const LocalTensor<T>& b,
                      SELMODE mode, uint32_t count, WB_SITE) {
    if (mode != SELMODE::VSEL_TENSOR_SCALAR_MODE)
        return wbsim::report_parameter("Select with a scalar needs VSEL_TENSOR_SCALAR_MODE", site);
    wbsim::reg::select_integers(dst, (uint8_t*)bits.GetPhyAddr(), scalar, b, count, site);
}

}  // namespace AscendC
