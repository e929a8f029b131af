#include "a_library_for_the_950.h"

constexpr uint32_t TILE = 256;

ge::graphStatus TileFor950(gert::TilingContext* context) { return ge::GRAPH_SUCCESS; }
