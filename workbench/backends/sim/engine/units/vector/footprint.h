// Which lanes a vector instruction works on, and which bytes of UB that means for each operand.
#pragma once

#include <algorithm>

#include "machine/types.h"

namespace wbsim {

constexpr uint32_t kMostBursts = 4095;  // in one DataCopy

struct Shape {
    uint32_t repeats = 0;
    uint32_t first = 0, last = 0;  // lanes up to the highest active one, in the last repeat and in all others
    bool has_holes = false;
    uint64_t bits[2] = {};

    uint32_t width(uint32_t repeat) const { return repeat + 1 == repeats ? last : first; }
    uint64_t total() const { return uint64_t(repeats - 1) * first + last; }
    bool is_active(uint32_t lane) const { return !has_holes || bits[lane / 64] >> lane % 64 & 1; }

    // Calls visit(lane, count) for each stretch of active lanes in one repeat.
    template <class Visit>
    void for_each_run(uint32_t repeat, Visit visit) const {
        const uint32_t lanes = width(repeat);
        if (!has_holes) return visit(0u, lanes);
        for (uint32_t start, end = 0; (start = next_lane(end, 0)) < lanes;) {
            end = std::min(lanes, next_lane(start, ~uint64_t(0)));
            visit(start, end - start);
        }
    }

  private:
    // The first lane from this one on whose bit differs from `usual`'s, or 128.
    uint32_t next_lane(uint32_t lane, uint64_t usual) const {
        for (; lane < 128; lane = lane / 64 * 64 + 64) {
            if (const uint64_t others = (bits[lane / 64] ^ usual) >> lane % 64)
                return lane + uint32_t(__builtin_ctzll(others));
        }
        return 128;
    }
};

struct Footprint {
    LocalRef ref;
    uint32_t element_bytes;
    uint32_t block_pitch, repeat_pitch;  // bytes
    Shape shape;

    uint64_t dense_bytes;  // 0 unless the active bytes are one stretch

    Footprint() = default;
    Footprint(LocalRef start, uint32_t size, uint32_t block_bytes, uint32_t repeat_bytes, const Shape& lanes)
        : ref(start), element_bytes(size), block_pitch(block_bytes), repeat_pitch(repeat_bytes), shape(lanes) {
        const bool is_one_stretch =
            !lanes.has_holes && has_packed_repeats() && (lanes.repeats == 1 || repeat_bytes == lanes.first * size);
        dense_bytes = is_one_stretch ? lanes.total() * size : 0;
    }

    static Footprint of(const Operand& operand, uint32_t element_bytes, const Shape& shape) {
        return {operand.ref, element_bytes, operand.block_stride * kBlockBytes, operand.repeat_stride * kBlockBytes,
                shape};
    }
    // `count` stretches of `bytes` each, `pitch` apart.
    static Footprint rows(LocalRef ref, uint32_t count, uint32_t bytes, uint32_t pitch) {
        return {ref, 1, kBlockBytes, pitch, {count, bytes, bytes}};
    }
    static Footprint bytes(LocalRef ref, uint64_t count) {
        return rows(ref, 1, uint32_t(std::min<uint64_t>(count, 1u << 30)), 0);
    }

    uint32_t address(uint32_t repeat, uint32_t lane) const {
        const uint32_t byte = lane * element_bytes;
        return ref.address + repeat * repeat_pitch + byte / kBlockBytes * block_pitch + byte % kBlockBytes;
    }
    bool has_packed_repeats() const { return block_pitch == kBlockBytes || shape.first * element_bytes <= kBlockBytes; }
    bool is_dense() const { return dense_bytes != 0; }

    // Bytes from the operand's address to the end of its last active lane.
    uint64_t extent() const {
        if (is_dense()) return dense_bytes;
        const auto reach = [&](uint32_t repeat) {
            const uint32_t bytes = shape.width(repeat) * element_bytes, later = (bytes - 1) / kBlockBytes;
            const uint64_t within = block_pitch ? uint64_t(later) * block_pitch + bytes - later * kBlockBytes
                                                : std::min(bytes, kBlockBytes);
            return uint64_t(repeat) * repeat_pitch + within;
        };
        const uint64_t end = reach(shape.repeats - 1);
        return shape.repeats > 1 && shape.last < shape.first ? std::max(end, reach(shape.repeats - 2)) : end;
    }

    // Calls visit(lane, count) for each stretch of active lanes that is contiguous in UB.
    template <class Visit>
    void for_each_piece(uint32_t repeat, Visit visit) const {
        shape.for_each_run(repeat, [&](uint32_t lane, uint32_t count) {
            if (has_packed_repeats()) return visit(lane, count);
            const uint32_t in_block = kBlockBytes / element_bytes;
            for (const uint32_t end = lane + count; lane < end;) {
                const uint32_t piece = std::min(end - lane, in_block - (lane & (in_block - 1)));
                visit(lane, piece);
                lane += piece;
            }
        });
    }

    // Calls visit(begin, end) for the active bytes.
    template <class Visit>
    void for_each_span(Visit visit) const {
        if (is_dense()) return visit(ref.address, uint32_t(ref.address + dense_bytes));
        // After Brcb: each repeat broadcasts one whole block, and the blocks follow each other.
        if (block_pitch == 0 && repeat_pitch == kBlockBytes && !shape.has_holes &&
            shape.last * element_bytes >= kBlockBytes) {
            return visit(ref.address, ref.address + shape.repeats * kBlockBytes);
        }
        for (uint32_t repeat = 0; repeat < (repeat_pitch ? shape.repeats : 1); ++repeat) {
            for_each_piece(repeat, [&](uint32_t lane, uint32_t count) {
                visit(address(repeat, lane), address(repeat, lane) + count * element_bytes);
            });
        }
    }

    // One repeat's active lanes, to and from a packed copy.
    void read(const uint8_t* ub, uint32_t repeat, void* lanes) const {
        for_each_piece(repeat, [&](uint32_t lane, uint32_t count) {
            std::memcpy(static_cast<uint8_t*>(lanes) + lane * element_bytes, ub + address(repeat, lane),
                        count * element_bytes);
        });
    }
    void write(uint8_t* ub, uint32_t repeat, const void* lanes) const {
        for_each_piece(repeat, [&](uint32_t lane, uint32_t count) {
            std::memcpy(ub + address(repeat, lane), static_cast<const uint8_t*>(lanes) + lane * element_bytes,
                        count * element_bytes);
        });
    }
};

}  // namespace wbsim
