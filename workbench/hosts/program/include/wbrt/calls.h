// How a launch reaches the runtime.
#pragma once

#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "acl/acl.h"

namespace wbrt {

struct Argument {
    std::string kind;  // "pointer", "number" or "struct"
    std::string type;  // NumPy's name for the number, or for what is pointed to. Empty if it has none
    std::string bytes;
};

// A number, or a dim3.
struct Sizes {
    Sizes(uint64_t count) : x(count) {}
    template <class Dims, class = decltype(Dims::z)>
    Sizes(const Dims& dims) : x(dims.x), y(dims.y), z(dims.z) {}

    uint64_t x, y = 1, z = 1;
};

// The middle figure is a null pointer on A2, and the size of dynamic UB on the 950.
void configure(uint32_t blocks, uint64_t dynamic_bytes = 0, aclrtStream stream = nullptr);
// A pure SIMT kernel.
void configure(Sizes blocks, Sizes threads, uint64_t dynamic_bytes, aclrtStream stream);
template <class Dims, class = decltype(Dims::z)>
void configure(Sizes blocks, const Dims& threads, uint64_t dynamic_bytes = 0) {
    configure(blocks, threads, dynamic_bytes, nullptr);
}
template <class Pointer, class = std::enable_if_t<std::is_convertible_v<Pointer, const void*>>>
void configure(uint32_t blocks, Pointer, aclrtStream stream = nullptr) {
    configure(blocks, 0, stream);
}

// `place` is a type that is local to the entry, so its name spells out the entry's template arguments.
void launch(const std::type_info& place, const char* unit, std::vector<Argument> arguments);

// An argument whose parameter is declared in another file.
struct Loose {
    template <class T>
    Loose(const T& value) : bytes(reinterpret_cast<const char*>(&value), sizeof value) {
        if constexpr (std::is_pointer_v<T>) address = (void*)value;
        if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) number = static_cast<long double>(value);
    }

    std::string bytes;
    void* address = nullptr;
    long double number = 0;
};

// Stands for the function `aclrtlaunch_ENTRY` that CANN's build generates.
struct Caller {
    template <class... Values>
    uint32_t operator()(uint32_t blocks, aclrtStream stream, Values... values) const {
        configure(blocks, 0, stream);
        call({Loose(values)...});
        return 0;
    }

    void (*call)(const std::vector<Loose>&);
};

}  // namespace wbrt

#define ACLRT_LAUNCH_KERNEL(entry) aclrtlaunch_##entry
