// The bounds-checked C functions of Huawei's securec.
#pragma once

#include "wbhost/standard.h"

#define EOK 0
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
using errno_t = int;

inline errno_t memmove_s(void* to, size_t capacity, const void* from, size_t bytes) {
    if (!to || !from) return EINVAL;
    if (capacity == 0 || bytes > capacity) return ERANGE;
    std::memmove(to, from, bytes);
    return EOK;
}

inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t bytes) {
    return memmove_s(to, capacity, from, bytes);
}

inline errno_t memset_s(void* to, size_t capacity, int value, size_t bytes) {
    if (!to) return EINVAL;
    std::memset(to, value, std::min(bytes, capacity));
    return capacity == 0 || bytes > capacity ? ERANGE : EOK;
}

inline errno_t strcpy_s(char* to, size_t capacity, const char* from) {
    return memmove_s(to, capacity, from, std::strlen(from) + 1);
}

inline errno_t strcat_s(char* to, size_t capacity, const char* from) {
    const size_t used = strnlen(to, capacity);
    return strcpy_s(to + used, capacity - used, from);
}

inline int vsnprintf_s(char* to, size_t capacity, size_t most, const char* format, va_list arguments) {
    const size_t room = std::min(capacity, most + 1);
    const int length = std::vsnprintf(to, room, format, arguments);
    return size_t(length) < room ? length : -1;
}

inline int snprintf_s(char* to, size_t capacity, size_t most, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(to, capacity, most, format, arguments);
    va_end(arguments);
    return length;
}

template <class... Arguments>
int sprintf_s(char* to, size_t capacity, const char* format, Arguments... arguments) {
    return snprintf_s(to, capacity, capacity - 1, format, arguments...);
}
