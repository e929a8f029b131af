// Template tiling keys, as the host makes them (asc-devkit, template_argument.h). The key packs the declared parameters
// from bit 0 up. A UINT holds the position of its value among those declared, and the others hold the value itself.
#pragma once

#include "wbhost/core.h"

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = ~uint64_t(0);

namespace wbhost {

struct KeyParameter {
    const char* name;
    int bits;
    std::vector<uint64_t> declared;  // of a UINT: its mode, and then its ranges and values
};

uint64_t template_key(const std::vector<KeyParameter>& parameters, const std::vector<uint64_t>& arguments);

}  // namespace wbhost

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
    ::wbhost::KeyParameter {                   \
        #name, bits, { __VA_ARGS__ }           \
    }
#define ASCENDC_TPL_BOOL_DECL(name, ...) \
    ::wbhost::KeyParameter {             \
        #name, 1, {}                     \
    }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) \
    ::wbhost::KeyParameter {              \
        #name, 8, {}                      \
    }
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
    static const std::vector<::wbhost::KeyParameter> g_tilingDeclareParams { __VA_ARGS__ }
// Which combinations are built is the kernel's concern.
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::wbhost::template_key(g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

// Projects open this namespace on the strength of this header alone.
namespace AscendC {}
