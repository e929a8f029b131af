#include "units/cube/product.h"

#ifdef __FMA__
#include <immintrin.h>
#endif

namespace wbsim::cube {
namespace {

constexpr uint32_t kMostInFractal = kLines * line_of(Type::kI4);

// HF32 keeps 11 bits of the mantissa, and on the 950 10.
float to_hf32(float value, const Product& product) {
    const uint32_t bits = bit_cast<uint32_t>(value), dropped = 12 + product.is_newer, rest = (1u << dropped) - 1;
    if (value != value) return value;
    return bit_cast<float>((bits + rest / 2 + (product.rounding == Product::kTiesAway ? 1 : bits >> dropped & 1)) &
                           ~rest);
}

void unpack(const Product& product, const uint8_t* from, float* to, uint32_t count) {
    widen(product.type, from, to, count);
    if (product.rounding == Product::kExact) return;
    for (uint32_t i = 0; i < count; ++i) to[i] = to_hf32(to[i], product);
}

// Unsigned, so that sums wrap.
void unpack(const Product& product, const uint8_t* from, uint32_t* to, uint32_t count) {
    if (product.type == Type::kI8) {
        for (uint32_t i = 0; i < count; ++i) to[i] = uint32_t(int8_t(from[i]));
    } else {
        for (uint32_t i = 0; i < count; ++i) to[i] = uint32_t(((from[i / 2] >> i % 2 * 4 & 15) ^ 8) - 8);
    }
}

// 16 columns of B, as a line of 16 for each k.
template <class T>
void unpack_columns(const Product& product, uint32_t strip, std::vector<T>& lines) {
    const uint32_t line = line_of(product.type), spread = product.sparse_indices ? 2 : 1;
    const uint32_t strips = uint32_t(divide_up(product.n, kLines)),
                   steps = uint32_t(divide_up(product.k, line * spread));
    lines.resize(steps * line * spread * kLines);
    if (product.sparse_indices) std::fill(lines.begin(), lines.end(), T(0));
    T fractal[kMostInFractal];
    for (uint32_t step = 0; step < steps; ++step) {
        const uint32_t offset = (step * strips + strip) * kFractalBytes;
        unpack(product, product.b + offset, fractal, kLines * line);
        T* to = lines.data() + step * line * spread * kLines;
        for (uint32_t column = 0; column < kLines; ++column) {
            const T* from = fractal + column * line;
            if (!product.sparse_indices) {
                for (uint32_t i = 0; i < line; ++i) to[i * kLines + column] = from[i];
                continue;
            }
            // The first of a pair is one of the first three of its four, and the second one of the last three.
            const uint8_t* indices = product.sparse_indices + (offset + column * line) / 4;
            for (uint32_t i = 0; i < line; ++i) {
                const uint32_t place = std::min(3u, (indices[i / 4] >> i % 4 * 2 & 3) + i % 2);
                to[(i / 2 * 4 + place) * kLines + column] += from[i];
            }
        }
    }
}

template <class T>
struct HalfLine {
    typedef T Lanes __attribute__((vector_size(kLines / 2 * sizeof(T))));
};

// A product of two halves is exact in a float, so fusing it with the sum changes no bit.
template <bool kIsExact, class Lanes>
Lanes multiply_add(Lanes left, Lanes right, Lanes sum) {
#ifdef __FMA__
    if constexpr (kIsExact) return _mm256_fmadd_ps(left, right, sum);
#endif
    return sum + left * right;
}

template <class T, bool kIsExact = false>
void multiply_as(const Product& product) {
    using Lanes = typename HalfLine<T>::Lanes;
    constexpr uint32_t kAtOnce = 4, kRowBytes = 2 * sizeof(Lanes);  // the sums of so many rows stay in registers
    static std::vector<T> a, b;

    // A stays in its fractals. With one row it is a plain vector, which is read as lines of one fractal each.
    const uint32_t line = line_of(product.type), rows = uint32_t(round_up(product.m, kLines));
    const uint32_t steps = uint32_t(divide_up(product.k, line));
    const bool is_vector = product.m == 1;
    const size_t row_pitch = is_vector ? 0 : line,
                 step_pitch = is_vector ? line : (product.is_newer ? rows : kLines) * line;
    const size_t fractal_pitch = (product.is_newer ? 1 : product.a_fractals_across) * kLines * line;
    a.resize(is_vector ? steps * line : rows * product.a_fractals_across * line);
    unpack(product, product.a, a.data(), uint32_t(a.size()));

    const uint8_t zeros[kRowBytes] = {};
    for (uint32_t strip = 0; strip * kLines < product.n; ++strip) {
        unpack_columns(product, strip, b);
        const uint8_t* start = product.bias ? product.bias + strip * kRowBytes : zeros;
        for (uint32_t row = 0; row < round_up(product.m, kLines / 2); row += kAtOnce) {
            uint8_t* c = product.c + (strip * rows + row) * kRowBytes;
            Lanes sums[2 * kAtOnce];
#pragma GCC unroll 8
            for (uint32_t i = 0; i < 2 * kAtOnce; ++i)
                sums[i] = load<Lanes>(product.accumulates ? c + i * sizeof(Lanes) : start + i % 2 * sizeof(Lanes));
            const T* left = a.data() + row / kLines * fractal_pitch + row % kLines * row_pitch;
            const T* right = b.data();
            for (uint32_t done = 0; done < product.k; done += line, left += step_pitch) {
                for (size_t k = 0, count = std::min(line, product.k - done); k < count; ++k, right += kLines) {
                    const Lanes low = load<Lanes>(right), high = load<Lanes>(right + kLines / 2);
#pragma GCC unroll 4
                    for (uint32_t i = 0; i < kAtOnce; ++i) {
                        const T x = left[i * row_pitch + k];
                        const Lanes spread{x, x, x, x, x, x, x, x};
                        sums[2 * i] = multiply_add<kIsExact>(spread, low, sums[2 * i]);
                        sums[2 * i + 1] = multiply_add<kIsExact>(spread, high, sums[2 * i + 1]);
                    }
                }
            }
#pragma GCC unroll 8
            for (uint32_t i = 0; i < 2 * kAtOnce; ++i) store(c + i * sizeof(Lanes), sums[i]);
        }
    }
}

}  // namespace

void multiply(const Product& product) {
    if (product.type == Type::kF16) return multiply_as<float, true>(product);
    is_real(product.type) ? multiply_as<float>(product) : multiply_as<uint32_t>(product);
}

}  // namespace wbsim::cube
