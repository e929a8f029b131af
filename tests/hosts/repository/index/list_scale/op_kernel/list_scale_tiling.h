#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

constexpr uint32_t TILE = 64;
constexpr uint32_t WORKSPACE_BYTES = 96;

struct ListScaleTilingData {
    int32_t factor, lastPad, lastGroup;
};

ASCENDC_TPL_ARGS_DECL(ListScale, ASCENDC_TPL_UINT_DECL(tile, 4, ASCENDC_TPL_UI_MIX, 1, 30, 32, 64, 128),
                      ASCENDC_TPL_BOOL_DECL(hasBias, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(tile, ASCENDC_TPL_UI_LIST, 64, 128),
                                     ASCENDC_TPL_BOOL_SEL(hasBias, 0, 1)));
