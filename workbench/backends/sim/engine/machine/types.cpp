#include "machine/types.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace wbsim {

void widen(Type type, const void* from, float* to, size_t count) {
    const auto* bytes = static_cast<const uint8_t*>(from);
    size_t i = 0;
    if (type == Type::kF32) {
        std::memmove(to, from, count * sizeof(float));
    } else if (type == Type::kBf16) {
        for (; i < count; ++i) to[i] = bfloat_to_float(load<uint16_t>(bytes + 2 * i));
    } else {
#ifdef __F16C__
        for (; i + 8 <= count; i += 8) _mm256_storeu_ps(to + i, _mm256_cvtph_ps(load<__m128i>(bytes + 2 * i)));
#endif
        for (; i < count; ++i) to[i] = half_to_float(load<uint16_t>(bytes + 2 * i));
    }
}

void narrow(Type type, const float* from, void* to, size_t count) {
    auto* bytes = static_cast<uint8_t*>(to);
    size_t i = 0;
    if (type == Type::kF32) {
        std::memmove(to, from, count * sizeof(float));
    } else if (type == Type::kBf16) {
        for (; i < count; ++i) store(bytes + 2 * i, float_to_bfloat(from[i]));
    } else {
#ifdef __F16C__
        for (; i + 8 <= count; i += 8) store(bytes + 2 * i, _mm256_cvtps_ph(_mm256_loadu_ps(from + i), 0));
#endif
        for (; i < count; ++i) store(bytes + 2 * i, float_to_half(from[i]));
    }
}

int64_t load_integer(Type type, const void* from) {
    switch (type) {
        case Type::kI8:
            return load<int8_t>(from);
        case Type::kU16:
            return load<uint16_t>(from);
        case Type::kI16:
            return load<int16_t>(from);
        case Type::kU32:
            return load<uint32_t>(from);
        case Type::kI32:
            return load<int32_t>(from);
        case Type::kU64:
        case Type::kI64:
            return load<int64_t>(from);
        default:
            return load<uint8_t>(from);
    }
}

}  // namespace wbsim
