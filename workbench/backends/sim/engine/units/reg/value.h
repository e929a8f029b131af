// A register, or a pair of them, as one row of elements.
#pragma once

#include <algorithm>

#include "machine/types.h"
#include "wbsim/reg.h"

namespace wbsim::reg {

constexpr uint32_t bytes_of(Element element) {
    constexpr uint8_t kSizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 1, 1, 1, 1, 1, 1, 1, 4, 8};
    return kSizes[int(element)];
}
constexpr bool is_integer(Element element) { return element <= Element::kI64; }
constexpr bool is_signed(Element element) { return int(element) & 1; }  // of an integer
constexpr bool is_complex(Element element) { return element >= Element::kComplex32; }
constexpr Type type_of(Element element) {
    return element == Element::kComplex32 ? Type::kF16 : element == Element::kComplex64 ? Type::kF32 : Type(element);
}
constexpr Format bits_of_size(uint32_t bytes, bool is_pair = false) {
    return {Element(2 * __builtin_ctz(bytes)), is_pair};
}

inline bool is_set(const Predicate* mask, uint32_t bit) { return !mask || mask->bits[bit / 64] >> bit % 64 & 1; }
inline void set_bit(Predicate& mask, uint32_t bit, bool on) { mask.bits[bit / 64] |= uint64_t(on) << bit % 64; }
// In each word of a mask, the bits that lanes of this size obey.
constexpr uint64_t lane_bits(uint32_t lane_bytes) { return ~uint64_t(0) / low_bits(lane_bytes); }
inline bool is_full(const Predicate* mask, uint32_t lane_bytes) {
    return !mask || !(lane_bits(lane_bytes) & ~(mask->bits[0] & mask->bits[1] & mask->bits[2] & mask->bits[3]));
}

// The number of the vector function that is running.
inline uint64_t function_number = 0;

inline bool has_doubts(const Predicate* mask) { return mask && mask->doubted_in == function_number; }
inline uint8_t doubt_of(const Predicate* mask, uint32_t bit) {
    return has_doubts(mask) && mask->doubted[bit / 64] >> bit % 64 & 1 ? mask->doubt : 0;
}
inline void add_doubt(Predicate& mask, uint32_t bit, uint8_t doubt) {
    if (doubt) mask.doubted_in = function_number, mask.doubted[bit / 64] |= uint64_t(1) << bit % 64, mask.doubt = doubt;
}
// Any among a mask's lanes.
inline uint8_t doubt_among_lanes(const Predicate* mask, uint32_t mask_bits, uint32_t first, uint32_t count) {
    uint8_t doubt = 0;
    for (uint32_t lane = first; has_doubts(mask) && lane < first + count; ++lane)
        doubt |= doubt_of(mask, lane * mask_bits);
    return doubt;
}

class Value {
  public:
    explicit Value(Format of) : format(of), size(bytes_of(of.element)), total(kBytes << of.is_pair) {}
    Value(Format of, const Vector* source) : Value(of) {
        has_doubts = source[0].doubted_in == function_number;
        if (of.is_pair) {
            join(source);
        } else {
            std::memcpy(bytes, source->bytes, kBytes);
            if (has_doubts) std::memcpy(doubts_, source->doubts, kBytes);
        }
    }

    void write_to(Vector* dst) const {
        if (format.is_pair) return split(dst);
        std::memcpy(dst->bytes, bytes, kBytes);
        dst->doubted_in = has_doubts ? function_number : 0;
        if (has_doubts) std::memcpy(dst->doubts, doubts_, kBytes);
    }

    uint32_t lanes() const { return total / size; }
    uint32_t mask_bits() const { return size >> format.is_pair; }  // for each lane
    bool is_on(const Predicate* mask, uint32_t lane) const { return is_set(mask, lane * mask_bits()); }

    template <class T>
    T* as() {
        return reinterpret_cast<T*>(bytes);
    }
    uint8_t* at(uint32_t lane) { return bytes + lane * size; }
    const uint8_t* at(uint32_t lane) const { return bytes + lane * size; }
    // With its sign, if it is an integer that has one.
    int64_t integer(uint32_t lane) const {
        const uint32_t unused = 64 - 8 * size;
        const uint64_t top = wbsim::load<uint64_t>(at(lane)) << unused;
        return is_integer(format.element) && is_signed(format.element) ? int64_t(top) >> unused : top >> unused;
    }
    void set(uint32_t lane, uint64_t bits) { copy_element(at(lane), &bits); }
    void fill(uint64_t bits) {
        std::fill_n(as<uint64_t>(), total / 8, (bits & low_bits(8 * size)) * lane_bits(8 * size));
    }
    void clear() { std::memset(bytes, 0, total); }
    void copy_lane(uint32_t lane, const Value& source, uint32_t source_lane) {
        copy_element(at(lane), source.at(source_lane));
        if (has_doubts || source.has_doubts) std::memset(doubts() + lane * size, source.doubt(source_lane), size);
    }

    // A doubt is a fault that counts only if the lane reaches UB. It goes wherever the lane's value goes.
    uint8_t* doubts() {
        if (!std::exchange(has_doubts, true)) std::memset(doubts_, 0, total);
        return doubts_;
    }
    uint8_t doubt_in(uint32_t first_byte, uint32_t count) const {
        return has_doubts && count ? *std::max_element(doubts_ + first_byte, doubts_ + first_byte + count) : 0;
    }
    uint8_t doubt(uint32_t lane) const { return doubt_in(lane * size, size); }
    void add_doubt(uint32_t lane, uint8_t doubt) {
        if (doubt) std::memset(doubts() + lane * size, doubt, size);
    }
    void add_doubts_of(const Value& source) {
        if (!source.has_doubts) return;
        uint8_t* own = doubts();
        for (uint32_t i = 0; i < total; ++i) own[i] = std::max(own[i], source.doubts_[i]);
    }

    // Lanes that the mask leaves out become those of `other`, or 0.
    void keep_only(const Predicate* mask, const Value* other = nullptr) {
        if (!is_full(mask, mask_bits()) || reg::has_doubts(mask)) replace_others(mask, other);
    }

    const Format format;
    const uint32_t size, total;  // bytes of an element, and of all
    bool has_doubts = false;
    alignas(64) uint8_t bytes[2 * kBytes + 8];

  private:
    void copy_element(void* to, const void* from) const {
        size == 4   ? std::memcpy(to, from, 4)
        : size == 2 ? std::memcpy(to, from, 2)
        : size == 8 ? std::memcpy(to, from, 8)
                    : std::memcpy(to, from, 1);
    }
    __attribute__((noinline)) void join(const Vector* pair);
    __attribute__((noinline)) void split(Vector* pair) const;
    __attribute__((noinline)) void replace_others(const Predicate* mask, const Value* other);

    uint8_t doubts_[2 * kBytes];
};

}  // namespace wbsim::reg
