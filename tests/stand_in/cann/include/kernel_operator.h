// Stands in for CANN's header in a direct build: the simulator's, with CANN's traps and without the operator build.
#pragma once

#include <dlfcn.h>

#include <utility>

#define GetUserWorkspace SimulatedUserWorkspace
#define GetSysWorkSpacePtr SimulatedSysWorkSpacePtr
#define SetSyncBaseAddr SimulatedSyncBaseAddr
#include_next "kernel_operator.h"
#include "wbsim/launch.h"
#undef GetUserWorkspace
#undef GetSysWorkSpacePtr
#undef SetSyncBaseAddr

#undef __CCE_KT_TEST__
#undef DT_FLOAT
#undef DT_FLOAT16
#undef GET_TILING_DATA
#undef GET_TILING_DATA_WITH_STRUCT
#undef GET_TILING_DATA_MEMBER
#undef BEGIN_TILING_DATA_DEF
#undef TILING_DATA_FIELD_DEF
#undef END_TILING_DATA_DEF
#define TILING_KEY_VAR g_tilingKey
#define __kfc_workspace__

namespace stand_in {
inline GM_ADDR system_workspace = nullptr;

// What bisheng's stub does with the parameter that is marked __kfc_workspace__.
inline void take_workspace(GM_ADDR& marked) {
    system_workspace = marked;
    marked += 16 << 20;
}

// The Matmul object's messages go through it.
inline void require_workspace(GM_ADDR given) {
    if (given == nullptr || given != system_workspace) __builtin_trap();
}
}  // namespace stand_in

inline GM_ADDR GetSysWorkSpacePtr() { return stand_in::system_workspace; }

namespace AscendC {
inline void SetSyncBaseAddr(uint64_t) { __builtin_trap(); }  // The right address is one that only the stub knows.
inline GM_ADDR GetUserWorkspace(GM_ADDR) { return (GM_ADDR)uintptr_t(16 << 20); }
using ::GetSysWorkSpacePtr;
}  // namespace AscendC

// Some of the names that CANN 8.5 and 9.0 declare outside any namespace.
enum class Order {};

namespace stand_in {

// A stream is the address of the stand-in torch_npu's callback. Each argument is its bytes, or with size 0 a pointer.
struct Argument {
    const void* address;
    uint64_t size;
};
using Stream = void (*)(const char* library, const char* name, int arch, int auto_sync, int hangs, uint32_t blocks,
                        const Argument* arguments, int count);

template <class T>
Argument argument(const T& value) {
    if constexpr (std::is_pointer_v<T>) {
        return {(const void*)value, 0};
    } else {
        return {&value, sizeof value};
    }
}

template <class... Parameters>
struct Launch {
    Launch(void (*entry)(Parameters...), const char* name, int arch, int auto_sync, int hangs, uint32_t blocks,
           void* stream)
        : entry(entry),
          name(name),
          arch(arch),
          auto_sync(auto_sync),
          hangs(hangs),
          blocks(blocks),
          stream((Stream)stream) {}

    void operator()(Parameters... values) {
        const Argument arguments[] = {argument(values)..., {}};
        Dl_info library;
        dladdr((void*)entry, &library);
        stream(library.dli_fname, name, arch, auto_sync, hangs, blocks, arguments, sizeof...(values));
    }

    void (*entry)(Parameters...);
    const char* name;
    int arch, auto_sync, hangs;
    uint32_t blocks;
    Stream stream;
};

// In the engine's process, buffer 0 starts with a buffer's number and an offset for each argument.
template <class T>
__attribute__((always_inline)) inline T fetch(uint8_t* const* buffers, size_t index) {
    const uint64_t* place = (const uint64_t*)buffers[0] + 2 * index;
    uint8_t* address = buffers[place[0]] + place[1];
    if constexpr (std::is_pointer_v<T>) {
        return (T)address;
    } else {
        return wbsim::read_as<T>(address);
    }
}

template <class... Parameters, size_t... kIndices>
__attribute__((always_inline)) inline void call(void (*entry)(Parameters...), uint8_t* const* buffers,
                                                std::index_sequence<kIndices...>) {
    entry(fetch<Parameters>(buffers, kIndices)...);
}

template <class... Parameters>
std::index_sequence_for<Parameters...> indices(void (*)(Parameters...));

}  // namespace stand_in

#ifdef STAND_IN_THREADS
#define STAND_IN_START(...) wbsim::simt::start([&] { __VA_ARGS__; }, nullptr, wbsim::Site("", 0))
#else
#define STAND_IN_START(...) __VA_ARGS__
#endif
#define STAND_IN_ENTRY(...)                                                                                 \
    extern "C" {                                                                                            \
    wbsim::ScalarWork wb_scalar_work;                                                                       \
    }                                                                                                       \
    WB_EXPORT wbsim::ScalarWork* wb_prepare(uint8_t* const*) { return &wb_scalar_work; }                    \
    WB_EXPORT void wb_launch(uint8_t* const* buffers) {                                                     \
        STAND_IN_START(stand_in::call(&__VA_ARGS__, buffers, decltype(stand_in::indices(&__VA_ARGS__)){})); \
    }
