// What a kernel can ask of a cube core. A fractal is 16 lines of 32 B, and in L0C 16 lines of 16 sums.
#pragma once

#include "wbsim/instructions.h"

// How Fixpipe converts its sums. Those that start with V take a scale for each column.
enum QuantMode_t : uint8_t { NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8 };

#pragma GCC visibility push(default)
namespace wbsim::cube {

struct Global {
    GmRef ref;
    bool bypass_l2;
};

// Row-major matrices in GM to Nz in L1. Pitches are bytes in GM and between matrices, and otherwise blocks.
struct NzCall {
    LocalRef dst;
    Global source;
    Type type;
    uint32_t matrices, rows, row_bytes;
    uint32_t source_matrix_pitch, source_row_pitch;
    uint32_t dst_matrix_pitch, dst_strip_pitch, dst_row_pitch;
};

// LoadData in 2D, or with `by_squares` LoadDataWithTranspose.
struct FractalCall {
    LocalRef dst, source;
    Type type;
    bool transposes, by_squares, descends;
    uint32_t start, repeats, source_stride, dst_gap, dst_piece_gap;
};

// The 950's LoadData in 2D: a window of an Nz matrix. All is in fractals, and a stride goes from strip to strip.
struct WindowCall {
    LocalRef dst, source;
    Type type;
    bool transposes;
    uint32_t first_row, first_strip, rows, strips;
    int32_t source_stride;
    uint32_t dst_stride;
};

// LoadData in 3D: a window of the image in L1, unrolled.
struct ImageCall {
    struct Axis {
        uint32_t stride, filter, dilation;
    };

    LocalRef dst, source;
    Type type;
    bool transposes, is_right_image, has_small_k;
    uint32_t channels, first_row, rows, first_column, columns;
    Axis across, down;
};

struct MmadCall {
    LocalRef c, a, b, bias;  // with no handle, the bias is at the start of the table
    Type type;               // of A and B
    uint16_t m, n, k;
    uint8_t unit_flag;
    bool starts_at_zero, starts_at_bias, aligns_k, is_sparse;
};

// L0C to GM, or to L1 where `local` has a handle.
struct FixpipeCall {
    enum Scales : uint8_t { kInRegisters, kInCall };

    LocalRef source, local, column_scales;
    Global global;
    Type source_type, type;
    QuantMode_t mode;
    Scales scales;
    bool is_row_major, has_relu, splits_channels;
    uint8_t unit_flag;
    uint32_t columns, rows, source_stride, dst_stride;
    uint64_t scale, matrices;  // as the two registers hold them
};

enum class Setting : uint8_t {
    kLeftImage,  // width, height and four paddings, from the lowest bit
    kRightImage,
    kPadding,
    kRepeat,  // stride, count and direction
    kBoundary,
    kHf32,
    kHf32TiesAway,
    kRowsFirst,
    kScale,
    kMatrices,  // count, and strides in L0C and in GM
    kCount,
};

void set(Setting which, uint64_t value, Site site);
void set_column_scales(LocalRef scales, bool clears_unit_flags, Site site);

void load_as_nz(const NzCall& call, Site site);
void fill(LocalRef dst, uint32_t repeats, uint32_t blocks, uint32_t gap, uint32_t pattern, Site site);
// L1 to the bias table or the fixpipe buffer. The length and the gap in `dst` are in that memory's own units.
void load_table(LocalRef dst, LocalRef source, bool widens, uint32_t bursts, uint32_t length, uint32_t source_gap,
                uint32_t dst_gap, Site site);
void load_fractals(const FractalCall& call, Site site);
void load_fractals(const FractalCall& call, Global source, Site site);
void load_window(const WindowCall& call, Site site);
void load_sparse(LocalRef dst, LocalRef source, LocalRef indices, uint32_t start, uint32_t repeats, Site site);
void load_image(const ImageCall& call, Site site);
void mmad(const MmadCall& call, Site site);
void fixpipe(const FixpipeCall& call, Site site);

// For the Matmul object, whose own code is far shorter than that of the device's library.
void spend_matmul_step(bool is_mdl);
void receive_request(void* request, uint32_t bytes, Site site);

}  // namespace wbsim::cube

namespace wbsim {

// The vector core's side of a Matmul object. A request follows this core's earlier stores.
void send_request(const void* request, uint32_t bytes, Site site);
// Room in GM for a copy of UB. backends/sim/parts.py looks for this name.
GmRef matmul_staging();
void skip_matmul(Site site);
[[noreturn]] void refuse_tiling(const char* rule, Site site);

}  // namespace wbsim
#pragma GCC visibility pop
