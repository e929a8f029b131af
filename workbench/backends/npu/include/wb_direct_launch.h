// What an operator project's build gives a kernel, and a direct launch has to supply. It follows kernel_operator.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#define WB_NPU_EXPORT extern "C" __attribute__((visibility("default")))

namespace wbnpu {

// Becomes whichever pointer type the entry declares.
struct Pointer {
    uint8_t* address;

    template <class T>
    operator T*() const {
        return (T*)(uintptr_t)address;
    }
};

template <class T>
T read_as(const uint8_t* bytes) {
    T value;
    __builtin_memcpy((void*)&value, bytes, sizeof value);
    return value;
}

// Returns the size, and with a null `out` does nothing else.
template <class T>
uint64_t put(uint8_t* out, const T& value) {
    if (out) __builtin_memcpy(out, (const void*)&value, sizeof value);
    return sizeof value;
}

}  // namespace wbnpu

// A pure SIMT kernel is built without kernel_operator.h.
#ifndef WB_PURE_SIMT
namespace wbnpu {

typedef uint32_t __attribute__((may_alias)) Word;

// The scalar unit cannot copy a struct out of global memory in one assignment.
template <class T>
__aicore__ inline void read_tiling(T& into, const __gm__ uint8_t* from) {
    if constexpr (alignof(T) >= sizeof(Word)) {
        for (uint32_t i = 0; i < sizeof(T) / sizeof(Word); ++i) ((Word*)&into)[i] = ((const __gm__ Word*)from)[i];
    } else {
        for (uint32_t i = 0; i < sizeof(T); ++i) ((uint8_t*)&into)[i] = from[i];
    }
}

// COPY_TILING_WITH_... is given a member of the tiling, a member's address, or the entry's own parameter.
template <class Part, class Source>
__aicore__ inline const Part* tiling_part(const Source& source) {
    if constexpr (std::is_pointer<Source>::value) {
        return (const Part*)source;
    } else {
        return &source;
    }
}
template <class Struct, class Source>
__aicore__ inline const Struct* tiling_struct(Struct& copy, const Source& source) {
    if constexpr (std::is_convertible<Source, const __gm__ uint8_t*>::value) {
        read_tiling(copy, source);
        return &copy;
    } else {
        return tiling_part<Struct>(source);
    }
}

}  // namespace wbnpu

// bisheng sets the system workspace only for a Matmul object that serves vector cores. Other kernels just test it
// against null. CANN declares this call outside its namespace.
__aicore__ inline GM_ADDR WbSystemWorkspace() {
#ifdef WB_HAS_SYSTEM_WORKSPACE
    if (GetSysWorkSpacePtr() != nullptr) return GetSysWorkSpacePtr();
#endif
    return (GM_ADDR)uint64_t(256);
}

// What SetSyncBaseAddr and SetSysWorkspace become in the kernel's sources.
template <class Address>
__aicore__ inline void WbAlreadySet(Address) {}

// CANN's GetUserWorkspace ignores its argument, and adds 16 MiB to a base that only the operator framework sets.
namespace AscendC {
__aicore__ inline GM_ADDR WbUserWorkspace(GM_ADDR workspace) { return workspace; }
using ::WbAlreadySet;
using ::WbSystemWorkspace;
}  // namespace AscendC
#define GetUserWorkspace WbUserWorkspace
#define GetSysWorkSpacePtr WbSystemWorkspace

// The generated unit defines WB_TILING_STRUCT and TILING_KEY_VAR, which CANN's TILING_KEY_IS compares.
#undef TILING_KEY_VAR
#undef GET_TILING_DATA
#undef GET_TILING_DATA_WITH_STRUCT
#undef GET_TILING_DATA_MEMBER
#undef GET_TILING_DATA_PTR_WITH_STRUCT
#undef REGISTER_TILING_DEFAULT
#undef REGISTER_TILING_FOR_TILINGKEY

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) \
    Struct name;                                           \
    ::wbnpu::read_tiling(name, (const __gm__ uint8_t*)(pointer))
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(WB_TILING_STRUCT, name, pointer)
#define GET_TILING_DATA_MEMBER(Struct, member, name, pointer)   \
    GET_TILING_DATA_WITH_STRUCT(decltype(Struct::member), name, \
                                (const __gm__ uint8_t*)(pointer) + offsetof(Struct, member))
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, pointer)   \
    GET_TILING_DATA_WITH_STRUCT(Struct, wb_all_##name, pointer); \
    const Struct* name = &wb_all_##name
#define COPY_TILING_WITH_STRUCT(Struct, source, name) \
    Struct wb_copy_##name;                            \
    const Struct* name = ::wbnpu::tiling_struct(wb_copy_##name, source)
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) \
    const Element(*name)[count] = ::wbnpu::tiling_part<Element[count]>(source)
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_TILING_DATA_CLASS(...)

#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#endif

// The host's tiling class, as the plain struct that a kernel sees.
#define BEGIN_TILING_DATA_DEF(Struct) struct Struct {
#define TILING_DATA_FIELD_DEF(Type, name) Type name;
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) Type name[count];
#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) Struct name;
// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on
#endif
