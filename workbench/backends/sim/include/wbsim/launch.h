// What the generated unit needs to call a kernel's entry with the engine's arguments.
#pragma once

#include "ascendc/types.h"
#include "wbsim/scalar_work.h"

#define WB_EXPORT extern "C" __attribute__((visibility("default")))

namespace wbsim {

// Becomes whichever pointer type the entry declares.
struct Pointer {
    uint8_t* address;

    template <class T>
    operator T*() const {
        return reinterpret_cast<T*>(address);
    }
};

template <class T>
T read_as(const uint8_t* bytes) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
}

}  // namespace wbsim
