// Tiling data and tiling keys. The generated unit defines WB_TILING_STRUCT and TILING_KEY_VAR.
#pragma once

#include <type_traits>

#include "ascendc/kernel_macros.h"

#define WB_READ_TILING(into, pointer) \
    ::wbsim::read_tiling(&into, (const void*)(pointer), sizeof into, ::wbsim::Site(__FILE__, __LINE__))

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) \
    Struct name;                                           \
    WB_READ_TILING(name, pointer)
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(WB_TILING_STRUCT, name, pointer)
#define GET_TILING_DATA_MEMBER(Struct, member, name, pointer) \
    decltype(Struct::member) name;                            \
    WB_READ_TILING(name, (const uint8_t*)(pointer) + offsetof(Struct, member))
#define __tiling_data_ptr__ const
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, pointer)   \
    GET_TILING_DATA_WITH_STRUCT(Struct, wb_all_##name, pointer); \
    const Struct* name = &wb_all_##name
#define COPY_TILING_WITH_STRUCT(Struct, source, name) \
    Struct wb_copy_##name;                            \
    const Struct* name = ::wbsim::tiling_struct(wb_copy_##name, source, ::wbsim::Site(__FILE__, __LINE__))
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) \
    const Element(*name)[count] = ::wbsim::tiling_part<Element[count]>(source)

// These tell the operator build which struct a key goes with. Here the launch's wb.Tiling does.
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define REGISTER_TILING_DATA_CLASS(...)

// A kernel sees the host's tiling class as a plain struct.
#define BEGIN_TILING_DATA_DEF(Struct) struct Struct {
#define TILING_DATA_FIELD_DEF(Type, name) Type name;
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) Type name[count];
#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) Struct name;
// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(...) ::wbsim::is_one_of(TILING_KEY_VAR, __VA_ARGS__)

// The workbench reads these itself, which is how the entry gets its template arguments from a key.
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

namespace wbsim {

// The docs give COPY_TILING_WITH_... a member of the tiling, and operators give it a member's address.
template <class Part, class Source>
WB_INLINE const Part* tiling_part(const Source& source) {
    if constexpr (std::is_pointer_v<Source>) {
        return (const Part*)source;
    } else {
        return &source;
    }
}
// Or they give it the entry's own parameter.
template <class Struct, class Source>
WB_INLINE const Struct* tiling_struct(Struct& copy, const Source& source, Site site) {
    if constexpr (std::is_convertible_v<Source, const __gm__ uint8_t*>) {
        read_tiling(&copy, (const void*)source, sizeof copy, site);
        return &copy;
    } else {
        return tiling_part<Struct>(source);
    }
}

template <class... Keys>
constexpr bool is_one_of(uint64_t key, Keys... keys) {
    return (... || (key == uint64_t(keys)));
}

}  // namespace wbsim
