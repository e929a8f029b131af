// Atomics, and the loads and stores that say how they use the cache. One function serves GM and UB.
#pragma once

#include "ascendc/cache.h"
#include "ascendc/simt/vectors.h"

namespace wbsim::simt {

template <Update kUpdate, class T>
constexpr bool can_update() {
    constexpr bool kIsWord = is_in<T>(kTypes<int32_t, uint32_t, int64_t, uint64_t>);
    if (kUpdate == Update::kInc || kUpdate == Update::kDec) return kIsWord && std::is_unsigned_v<T>;
    if (kUpdate >= Update::kAnd) return kIsWord;
    return kIsWord || std::is_same_v<T, float> || kIsHalfPair<T> ||
           (kIsHalf<T> && (kUpdate == Update::kAdd || kUpdate == Update::kMax || kUpdate == Update::kMin));
}

template <Update kUpdate, class T>
WB_INLINE T update(void* address, T value, T compared) {
    static_assert(can_update<kUpdate, T>(), "this atomic does not take this type");
    constexpr uint32_t kHow = uint32_t(kUpdate) | uint32_t(kType<ElementOf<T>>) << 8 | (1 + kIsHalfPair<T>) << 16;
    return from_bits<T>(wb_thread_update(address, kHow, bits_of(value), bits_of(compared), address, nullptr));
}

}  // namespace wbsim::simt

#define WB_ATOMIC(name, kind)                                                                            \
    template <class T>                                                                                   \
    WB_INLINE auto name(T* address, wbsim::simt::Bare<T> value) {                                        \
        return wbsim::simt::update<wbsim::simt::Update::kind>((void*)address, value, decltype(value){}); \
    }
#define WB_SWAP(name)                                                                            \
    template <class T>                                                                           \
    WB_INLINE auto name(T* address, wbsim::simt::Bare<T> compared, wbsim::simt::Bare<T> value) { \
        return wbsim::simt::update<wbsim::simt::Update::kCas>((void*)address, value, compared);  \
    }
#define WB_ATOMICS(lower, Upper)            \
    WB_ATOMIC(asc_atomic_##lower, k##Upper) \
    WB_ATOMIC(atomic##Upper, k##Upper)      \
    namespace AscendC::Simt {               \
    WB_ATOMIC(Atomic##Upper, k##Upper)      \
    }
WB_ATOMICS(add, Add)
WB_ATOMICS(sub, Sub)
WB_ATOMICS(exch, Exch)
WB_ATOMICS(max, Max)
WB_ATOMICS(min, Min)
WB_ATOMICS(inc, Inc)
WB_ATOMICS(dec, Dec)
WB_ATOMICS(and, And)
WB_ATOMICS(or, Or)
WB_ATOMICS(xor, Xor)
WB_SWAP(asc_atomic_cas)
WB_SWAP(atomicCAS)
namespace AscendC::Simt {
WB_SWAP(AtomicCas)
}
#undef WB_ATOMIC
#undef WB_SWAP
#undef WB_ATOMICS

// The scalar unit has a few of its own, for GM.
namespace AscendC {

#define WB_SCALAR_ATOMIC(Name)                                                                     \
    template <class T>                                                                             \
    WB_INLINE T Atomic##Name(__gm__ T* address, wbsim::simt::Bare<T> value, WB_SITE) {             \
        void* place = wbsim::update_past_cache(wbsim::ref_to(address), sizeof(T), site);           \
        return wbsim::simt::update<wbsim::simt::Update::k##Name>(place, value, decltype(value){}); \
    }
WB_SCALAR_ATOMIC(Add)
WB_SCALAR_ATOMIC(Max)
WB_SCALAR_ATOMIC(Min)
WB_SCALAR_ATOMIC(Exch)
#undef WB_SCALAR_ATOMIC
template <class T>
WB_INLINE T AtomicCas(__gm__ T* address, wbsim::simt::Bare<T> compared, wbsim::simt::Bare<T> value, WB_SITE) {
    void* place = wbsim::update_past_cache(wbsim::ref_to(address), sizeof(T), site);
    return wbsim::simt::update<wbsim::simt::Update::kCas>(place, value, compared);
}

}  // namespace AscendC

// This one goes past the cache, as a volatile load does.
template <class T>
WB_INLINE auto asc_ldcg(T* address) {
    using Value = wbsim::simt::Bare<T>;
    if constexpr (std::is_class_v<Value>) {
        return wbsim::from_bits<Value>(
            *(const volatile std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>*)address);
    } else {
        return Value(*(const volatile T*)address);
    }
}
template <class T>
WB_INLINE wbsim::simt::Bare<T> asc_ldca(T* address) {
    return *address;
}
// Every store of a thread goes straight to GM.
template <class T>
WB_INLINE void asc_stcg(T* address, wbsim::simt::Bare<T> value) {
    *address = value;
}
template <class T>
WB_INLINE void asc_stwt(T* address, wbsim::simt::Bare<T> value) {
    *address = value;
}

template <class T>
WB_INLINE void asc_dcci_entire(T) {
    wbsim::simt::drop_cached_lines(nullptr);
}
template <class T>
WB_INLINE void asc_dcci_single(T* address) {
    wbsim::simt::drop_cached_lines((const void*)address);
}
template <class T>
WB_INLINE void __builtin_cce_dcci(T address, int is_entire, int) {
    wbsim::simt::drop_cached_lines(is_entire ? nullptr : (const void*)address);
}

#define WB_SPACE(Name, name, kind)                                                      \
    template <class T>                                                                  \
    WB_INLINE unsigned __is##Name(T* pointer) {                                         \
        return wbsim::simt::space_of((const void*)pointer) == wbsim::simt::Space::kind; \
    }                                                                                   \
    template <class T>                                                                  \
    WB_INLINE size_t __cvta_generic_to_##name(T* pointer) {                             \
        return size_t(pointer);                                                         \
    }                                                                                   \
    WB_INLINE void* __cvta_##name##_to_generic(size_t bits) { return reinterpret_cast<void*>(bits); }
WB_SPACE(Global, global, kGlobal)
WB_SPACE(Ubuf, ubuf, kUb)
WB_SPACE(Local, local, kLocal)
#undef WB_SPACE
