// The loads that move whole fractals.
#include "units/cube/access.h"

namespace wbsim::cube {
namespace {

// The fractals that LoadDataWithTranspose joins into a square.
constexpr uint32_t pieces_of(Type type) { return bits_in(type) == 16 ? 1 : bits_in(type) == 4 ? 4 : 2; }

// Narrow types stack their fractals into a square, and 32-bit types put theirs side by side.
template <class T>
void transpose_square(const uint8_t* from, uint8_t* to, int64_t piece_pitch) {
    constexpr uint32_t kLine = kBlockBytes / sizeof(T), kSide = std::max(kLine, kLines);
    const auto place = [](uint32_t row, uint32_t column, int64_t pitch) {
        return (row / kLines + column / kLine) * pitch + row % kLines * kBlockBytes + column % kLine * sizeof(T);
    };
    for (uint32_t row = 0; row < kSide; ++row) {
        for (uint32_t column = 0; column < kSide; ++column)
            store(to + place(row, column, piece_pitch), load<T>(from + place(column, row, kFractalBytes)));
    }
}

void transpose_nibbles(const uint8_t* from, uint8_t* to, int64_t piece_pitch) {
    for (uint32_t row = 0; row < 64; ++row) {
        const auto nibble = [&](uint32_t column) { return from[column * kBlockBytes + row / 2] >> row % 2 * 4 & 15; };
        uint8_t* line = to + row / kLines * piece_pitch + row % kLines * kBlockBytes;
        for (uint32_t byte = 0; byte < kBlockBytes; ++byte)
            line[byte] = uint8_t(nibble(2 * byte) | nibble(2 * byte + 1) << 4);
    }
}

auto transposer_of(Type type) {
    return bits_in(type) == 4    ? transpose_nibbles
           : bits_in(type) == 8  ? transpose_square<uint8_t>
           : bits_in(type) == 16 ? transpose_square<uint16_t>
                                 : transpose_square<uint32_t>;
}

}  // namespace

void load_fractals(const FractalCall& call, Site site) {
    const char* name = call.by_squares ? "LoadDataWithTranspose" : "LoadData";
    Core* core = enter(site, name);
    if (!core || !call.repeats) return;
    const bool is_only_for_b = call.by_squares && (call.type == Type::kI4 || is_newer(*core));
    const Memory where =
        is_only_for_b ? target_of(*core, name, call.dst, {kL0b}) : target_of(*core, name, call.dst, {kL0a, kL0b});
    if (call.transposes && !call.by_squares && bits_in(call.type) != 16) {
        report({"cube_transpose", name_of(*core, call.dst)}, "ifTranspose works only on 16-bit types, and this is %s",
               name_of(call.type));
    }
    const uint32_t pieces = call.by_squares ? pieces_of(call.type) : 1, square = pieces * kFractalBytes;
    const int64_t source_pitch = (call.descends ? -1 : 1) * int64_t(call.source_stride) * square;
    const int64_t dst_pitch = (1 + call.dst_gap) * kFractalBytes,
                  piece_pitch = (1 + call.dst_piece_gap) * kFractalBytes;
    Stretches written;
    for (uint32_t repeat = 0; repeat < call.repeats; ++repeat) {
        for (uint32_t piece = 0; piece < pieces; ++piece)
            written.add(repeat * dst_pitch + piece * piece_pitch, kFractalBytes);
    }
    const int64_t first = int64_t(call.start) * square;
    const uint8_t* from =
        touch(*core, name, kMte1, kL1, call.source, {call.repeats, square, source_pitch, first}, false);
    uint8_t* to = touch(*core, name, kMte1, where, call.dst, written, true);
    const auto transpose = transposer_of(call.by_squares ? call.type : Type::kF16);
    for (uint32_t repeat = 0; core->has_values && repeat < call.repeats; ++repeat, to += dst_pitch) {
        const uint8_t* source = from + first + repeat * source_pitch;
        call.transposes ? transpose(source, to, piece_pitch) : void(std::memcpy(to, source, kFractalBytes));
    }
    time_load(*core, Work::kLoadData, where, call.repeats * pieces);
}

// Transposed, each row of squares becomes a strip.
void load_window(const WindowCall& call, Site site) {
    Core* core = enter(site, "LoadData");
    if (!core || !call.rows || !call.strips) return;
    const Memory where = target_of(*core, "LoadData", call.dst, {kL0a, kL0b});
    if (call.type == Type::kOther) refuse("LoadData of 8- and 4-bit floats");
    require_at_most("LoadData", "the larger of mStep and kStep", std::max(call.rows, call.strips), 255);
    const uint32_t bits = call.transposes ? bits_in(call.type) : 16, tall = bits < 16 ? 16 / bits : 1,
                   wide = bits == 32 ? 2 : 1;
    if (call.rows % tall || call.strips % wide) {
        return report({"cube_transpose", name_of(*core, call.dst)},
                      "to transpose %s, mStep must be a multiple of %u and kStep of %u, and they are %u and %u",
                      name_of(call.type), tall, wide, call.rows, call.strips);
    }
    const int64_t source_pitch = int64_t(call.source_stride) * kFractalBytes,
                  dst_pitch = call.dst_stride * kFractalBytes;
    const int64_t first = call.first_strip * std::abs(source_pitch) + int64_t(call.first_row) * kFractalBytes;
    const uint32_t dst_strips = call.transposes ? call.rows * wide / tall : call.strips,
                   dst_rows = call.transposes ? call.strips * tall / wide : call.rows;
    const uint8_t* from = first + touch(*core, "LoadData", kMte1, kL1, call.source,
                                        {call.strips, call.rows * kFractalBytes, source_pitch, first}, false);
    // The fractal that pads a square may run into the next strip, which then overwrites it.
    Stretches written(dst_strips - 1, std::min<uint64_t>(dst_rows * kFractalBytes, dst_pitch), dst_pitch);
    written.add((dst_strips - 1) * dst_pitch, dst_rows * kFractalBytes);
    uint8_t* to = touch(*core, "LoadData", kMte1, where, call.dst, written, true);
    for (uint32_t strip = 0; core->has_values && !call.transposes && strip < call.strips; ++strip)
        std::memcpy(to + strip * dst_pitch, from + strip * source_pitch, call.rows * kFractalBytes);
    for (uint32_t row = 0; core->has_values && call.transposes && row < call.rows; row += tall) {
        for (uint32_t strip = 0; strip < call.strips; strip += wide) {
            uint8_t square[4 * kFractalBytes];
            for (uint32_t piece = 0; piece < wide; ++piece) {
                std::memcpy(square + piece * kFractalBytes, from + (strip + piece) * source_pitch + row * kFractalBytes,
                            tall * kFractalBytes);
            }
            transposer_of(call.type)(square, to + row * wide / tall * dst_pitch + strip * tall / wide * kFractalBytes,
                                     wide > 1 ? dst_pitch : kFractalBytes);
        }
    }
    time_load(*core, Work::kLoadData, where, call.rows * call.strips);
}

void load_fractals(const FractalCall& call, Global source, Site site) {
    Core* core = enter(site, "LoadData");
    if (!core || !call.repeats) return;
    const Memory where = target_of(*core, "LoadData", call.dst, {kL1, kL0a, kL0b});
    if (where != kL1 && is_newer(*core)) return report_missing("LoadData from GM to L0A or L0B");
    if (call.transposes) report({"cube_transpose", name_of(*core, call.dst)}, "ifTranspose does not work from GM");
    if (call.descends) refuse("LoadData from GM with falling addresses");
    const int64_t dst_pitch = (1 + call.dst_gap) * kFractalBytes;
    uint8_t* to = touch(*core, "LoadData", kMte2, where, call.dst, {call.repeats, kFractalBytes, dst_pitch}, true);
    std::vector<uint8_t>& staged = core->cube->staged;
    staged.resize(call.repeats * kFractalBytes);
    move_rows(*core, "LoadData", kMte2, call.type, offset_by(source, call.start * kFractalBytes), call.repeats,
              kFractalBytes, call.source_stride * kFractalBytes, staged.data());
    for (uint32_t repeat = 0; core->has_values && repeat < call.repeats; ++repeat)
        std::memcpy(to + repeat * dst_pitch, staged.data() + repeat * kFractalBytes, kFractalBytes);
}

void load_sparse(LocalRef dst, LocalRef source, LocalRef indices, uint32_t start, uint32_t repeats, Site site) {
    constexpr const char* kName = "LoadDataWithSparse";
    Core* core = enter(site, kName);
    if (!core || !repeats) return;
    if (is_newer(*core)) return report_missing(kName);
    const uint32_t first = start * kFractalBytes, bytes = repeats * kFractalBytes;
    const uint8_t* weights = touch(*core, kName, kMte1, kL1, source, {1, bytes, 0, first}, false);
    const uint8_t* places = touch(*core, kName, kMte1, kL1, indices, {1, bytes / 4, 0, first / 4}, false);
    std::memcpy(touch(*core, kName, kMte1, kL0b, dst, {1, bytes}, true), weights + first, bytes);
    core->cube->sparse_indices.resize(core->memories[kL0b].size / 4);
    std::memcpy(core->cube->sparse_indices.data() + dst.address / 4, places + first / 4, bytes / 4);
    time_load(*core, Work::kLoadData, kL0b, repeats);
}

}  // namespace wbsim::cube
