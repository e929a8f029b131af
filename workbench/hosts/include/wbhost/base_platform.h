// Ops::Base's short ways to ask about the chip. The fixed figures are opbase's, which gives them for every chip.
#pragma once

#include "wbhost/log.h"

namespace Ops::Base {

template <class Context>
uint32_t GetAivCoreNum(const Context*) {
    return wbhost::chip.vector_cores;
}
template <class Context>
uint32_t GetAicCoreNum(const Context*) {
    return wbhost::chip.cube_cores;
}
template <class Context>
uint32_t GetUbSize(const Context*) {
    return wbhost::chip.memory_bytes[size_t(platform_ascendc::CoreMemType::UB)];
}
template <class Context>
uint32_t GetWorkspaceSize(const Context*) {
    return wbhost::chip.system_workspace_bytes;
}
template <class Context>
uint32_t GetUbBlockSize(const Context*) {
    return 32;
}
template <class Context>
uint32_t GetVRegSize(const Context*) {
    return 256;
}
template <class Context>
uint32_t GetCacheLineSize(const Context*) {
    return 256;
}
template <class Context>
uint32_t GetSectorCacheLineSize(const Context*) {
    return 128;
}
template <class Context>
uint32_t GetNddmaDcacheSize(const Context*) {
    return 8 << 10;
}
template <class Context>
uint32_t GetSimtMaxThreadNum(const Context*) {
    return 2048;
}
template <class Context>
uint32_t GetSimtMaxDCacheSize(const Context*) {
    return 128 << 10;
}

}  // namespace Ops::Base
