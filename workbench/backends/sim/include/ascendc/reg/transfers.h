// Loads and stores. reg.h includes this twice: with the present names, and with those that they replaced.
#include "ascendc/reg/spreads.h"

namespace AscendC::Reg {

#define WB_LOAD WB_NAME(LoadAlign, DataCopy)
#define WB_STORE WB_NAME(StoreAlign, DataCopy)
#define WB_LOAD_UNALIGNED WB_NAME(LoadUnAlign, DataCopyUnAlign)
#define WB_STORE_UNALIGNED WB_NAME(StoreUnAlign, DataCopyUnAlign)

template <class T = DefaultType, LoadDist kDist = LoadDist::DIST_NORM, class U, class = typename U::ActualT>
WB_INLINE void WB_LOAD(U& dst, T* from, AddrReg offset = {}, WB_SITE) {
    using namespace wbsim::reg;
    load(checked_spread<U, kDist, 1>(), dst.reg, nullptr, address_of(from, offset.offset_bytes), site);
}
template <class T = DefaultType, PostLiteral kPost, LoadDist kDist = LoadDist::DIST_NORM, class U,
          class = typename U::ActualT>
WB_INLINE void WB_LOAD(U& dst, T*& from, int32_t step, WB_SITE) {
    using namespace wbsim::reg;
    load(checked_spread<U, kDist, 1>(), dst.reg, nullptr, stepping<kPost>(from, step * int64_t(sizeof(T))), site);
}
template <class T = DefaultType, LoadDist kDist, class U>
WB_INLINE void WB_LOAD(U& even, U& odd, T* from, AddrReg offset = {}, WB_SITE) {
    using namespace wbsim::reg;
    load(checked_spread<U, kDist, 2>(), even.reg, odd.reg, address_of(from, offset.offset_bytes), site);
}
template <class T = DefaultType, PostLiteral kPost, LoadDist kDist, class U>
WB_INLINE void WB_LOAD(U& even, U& odd, T*& from, int32_t step, WB_SITE) {
    using namespace wbsim::reg;
    load(checked_spread<U, kDist, 2>(), even.reg, odd.reg, stepping<kPost>(from, step * int64_t(sizeof(T))), site);
}
template <class T = DefaultType, DataCopyMode, class U>
WB_INLINE void WB_LOAD(U& dst, T* from, uint32_t block_stride, const MaskReg& mask, WB_SITE) {
    wbsim::reg::load_blocks(dst.reg, wbsim::reg::address_of(from), block_stride, nullptr, &mask, site);
}
template <class T = DefaultType, DataCopyMode, PostLiteral kPost, class U>
WB_INLINE void WB_LOAD(U& dst, T*& from, uint32_t block_stride, uint32_t step_blocks, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    load_blocks(dst.reg, stepping<kPost>(from, int16_t(step_blocks) * 32), block_stride, nullptr, &mask, site);
}
template <class T, MaskDist kDist = MaskDist::DIST_NORM>
WB_INLINE void WB_LOAD(MaskReg& dst, T* from, AddrReg offset = {}, WB_SITE) {
    wbsim::reg::load_mask(&dst, wbsim::reg::address_of(from, offset.offset_bytes), wbsim::reg::mask_bytes(kDist), site);
}
template <class T, PostLiteral kPost, MaskDist kDist = MaskDist::DIST_NORM>
WB_INLINE void WB_LOAD(MaskReg& dst, T*& from, int32_t step_bytes, WB_SITE) {
    wbsim::reg::load_mask(&dst, wbsim::reg::stepping<kPost>(from, step_bytes), wbsim::reg::mask_bytes(kDist), site);
}

template <class T = DefaultType, StoreDist kDist = StoreDist::DIST_NORM, class U, class = typename U::ActualT>
WB_INLINE void WB_STORE(T* to, U& src, AddrReg offset, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    store(checked_spread<U, kDist, 1>(), src.reg, nullptr, address_of(to, offset.offset_bytes), &mask, site);
}
template <class T = DefaultType, StoreDist kDist = StoreDist::DIST_NORM, class U, class = typename U::ActualT>
WB_INLINE void WB_STORE(T* to, U& src, const MaskReg& mask, WB_SITE) {
    WB_STORE<T, kDist>(to, src, AddrReg{}, mask, site);
}
template <class T = DefaultType, PostLiteral kPost, StoreDist kDist = StoreDist::DIST_NORM, class U>
WB_INLINE void WB_STORE(T*& to, U& src, int32_t step, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    store(checked_spread<U, kDist, 1>(), src.reg, nullptr, stepping<kPost>(to, step * int64_t(sizeof(T))), &mask, site);
}
template <class T = DefaultType, StoreDist kDist, class U>
WB_INLINE void WB_STORE(T* to, U& even, U& odd, AddrReg offset, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    store(checked_spread<U, kDist, 2>(), even.reg, odd.reg, address_of(to, offset.offset_bytes), &mask, site);
}
template <class T = DefaultType, StoreDist kDist, class U>
WB_INLINE void WB_STORE(T* to, U& even, U& odd, const MaskReg& mask, WB_SITE) {
    WB_STORE<T, kDist>(to, even, odd, AddrReg{}, mask, site);
}
template <class T = DefaultType, DataCopyMode, class U>
WB_INLINE void WB_STORE(T* to, U& src, uint32_t block_stride, const MaskReg& mask, WB_SITE) {
    wbsim::reg::store_blocks(wbsim::reg::kFormat<U>, src.reg, wbsim::reg::address_of(to), block_stride, &mask, site);
}
template <class T = DefaultType, DataCopyMode, PostLiteral kPost, class U>
WB_INLINE void WB_STORE(T*& to, U& src, uint32_t block_stride, uint32_t step_blocks, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    store_blocks(kFormat<U>, src.reg, stepping<kPost>(to, int16_t(step_blocks) * 32), block_stride, &mask, site);
}
template <class T, MaskDist kDist = MaskDist::DIST_NORM>
WB_INLINE void WB_STORE(T* to, const MaskReg& src, AddrReg offset = {}, WB_SITE) {
    using namespace wbsim::reg;
    store_mask(&src, address_of(to, offset.offset_bytes), mask_bytes(kDist), nullptr, site);
}
template <class T, PostLiteral kPost, MaskDist kDist = MaskDist::DIST_NORM>
WB_INLINE void WB_STORE(T*& to, const MaskReg& src, int32_t step_bytes, WB_SITE) {
    using namespace wbsim::reg;
    store_mask(&src, stepping<kPost>(to, step_bytes), mask_bytes(kDist), nullptr, site);
}

template <class T>
WB_INLINE void WB_NAME(LoadUnAlignPre, DataCopyUnAlignPre)(UnalignReg& carry, T* from, AddrReg offset = {}, WB_SITE) {
    wbsim::reg::start_unaligned_load(&carry, wbsim::reg::address_of(from, offset.offset_bytes), site);
}
template <class T = DefaultType, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE, class U>
WB_INLINE void WB_LOAD_UNALIGNED(U& dst, UnalignReg& carry, T*& from, uint32_t step, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(kPost == PostLiteral::POST_MODE_UPDATE, "LoadUnAlign has no POST_MODE_NORMAL");
    const int32_t step_bytes = int32_t(step * sizeof(T));
    load_unaligned(kFormat<U>, dst.reg, &carry, stepping<kPost>(from, step_bytes), step_bytes, site);
}
template <class T = DefaultType, class U>
WB_INLINE void WB_LOAD_UNALIGNED(U& dst, UnalignReg& carry, T* from, WB_SITE) {
    using namespace wbsim::reg;
    load_unaligned(kFormat<U>, dst.reg, &carry, address_of(from), kBytes, site);
}
template <class T = DefaultType, class U>
WB_INLINE void WB_LOAD_UNALIGNED(U& dst, UnalignReg& carry, T* from, AddrReg offset, uint32_t, WB_SITE) {
    using namespace wbsim::reg;
    load_unaligned(kFormat<U>, dst.reg, &carry, address_of(from, offset.offset_bytes), offset.step_bytes, site);
}

template <class T = DefaultType, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE, class U>
WB_INLINE void WB_STORE_UNALIGNED(T*& to, U& src, UnalignReg& carry, uint32_t count, WB_SITE) {
    using namespace wbsim::reg;
    const uint32_t bytes = uint32_t(count * sizeof(T));
    store_unaligned(kFormat<U>, src.reg, &carry, stepping<PostLiteral::POST_MODE_UPDATE>(to, bytes), bytes, site);
}
template <class T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, class U>
WB_INLINE void WB_STORE_UNALIGNED(T* to, U& src, UnalignReg& carry, AddrReg offset, WB_SITE) {
    using namespace wbsim::reg;
    store_unaligned(kFormat<U>, src.reg, &carry, address_of(to, offset.offset_bytes), offset.step_bytes, site);
}
template <class T = DefaultType, PostLiteral = PostLiteral::POST_MODE_UPDATE, class U, class = typename U::ActualT>
WB_INLINE void WB_STORE_UNALIGNED(T* to, U& src, UnalignReg& carry, WB_SITE) {
    using namespace wbsim::reg;
    store_unaligned(kFormat<U>, src.reg, &carry, address_of(to), kSqueezed, site);
}
template <class T>
WB_INLINE void WB_STORE_UNALIGNED(T*& to, const MaskReg& src, UnalignReg& carry, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(SupportBytes<T, 2, 4>(), "an unaligned store of a mask takes types of 16 and 32 bits");
    store_mask(&src, stepping<PostLiteral::POST_MODE_UPDATE>(to, 32 / sizeof(T)), 32 / sizeof(T), &carry, site);
}
template <class T, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE>
WB_INLINE void WB_NAME(StoreUnAlignPost, DataCopyUnAlignPost)(T*& to, UnalignReg& carry, int32_t step, WB_SITE) {
    wbsim::reg::finish_unaligned_store(&carry, site);
    wbsim::reg::stepping<kPost>(to, step * int64_t(sizeof(T)));
}
template <class T>
WB_INLINE void WB_NAME(StoreUnAlignPost, DataCopyUnAlignPost)(T*, UnalignReg& carry, AddrReg = {}, WB_SITE) {
    wbsim::reg::finish_unaligned_store(&carry, site);
}

template <class = DefaultType, class T, class = DefaultType, class U, class V>
WB_INLINE void WB_NAME(Gather, DataCopyGather)(U& dst, T* base, V& indices, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    static_assert(sizeof(ElementOf<U>) == (sizeof(T) == 1 ? 2 : sizeof(T)),
                  "Gather keeps the width, or widens bytes to 16 bits");
    gather(code_of<Op::kMove, U, V>(), dst.reg, address_of(base), sizeof(T), indices.reg, &mask, site);
}
template <class T = DefaultType, class U, class V>
WB_INLINE void WB_NAME(GatherB, DataCopyGatherB)(U& dst, T* base, V& offsets, const MaskReg& mask, WB_SITE) {
    wbsim::reg::load_blocks(dst.reg, wbsim::reg::address_of(base), 0, offsets.reg, &mask, site);
}
template <class T = DefaultType, class = DefaultType, class U, class V>
WB_INLINE void WB_NAME(Scatter, DataCopyScatter)(T* base, U& src, V& indices, const MaskReg& mask, WB_SITE) {
    using namespace wbsim::reg;
    scatter(code_of<Op::kMove, U, V>(), src.reg, address_of(base), indices.reg, &mask, site);
}

#undef WB_LOAD
#undef WB_STORE
#undef WB_LOAD_UNALIGNED
#undef WB_STORE_UNALIGNED

}  // namespace AscendC::Reg
