// LoadData in 3D. L1 holds an image [channel blocks][height][width][a block], which is unrolled into a matrix: a row
// for each place of the filter, and a block of columns for each block of channels and each point of the filter.
// A few channels past the last whole block lie in a last plane with smaller pixels, and share blocks of columns.
#include "units/cube/access.h"

namespace wbsim::cube {
namespace {

constexpr const char* kLoad3d = "LoadData";

struct ImageAxis : ImageCall::Axis {
    int64_t size, before, after;  // the last two are padding

    int64_t places() const {
        const int64_t room = size + before + after - (int64_t(filter - 1) * dilation + 1);
        return room < 0 ? 0 : room / stride + 1;
    }
    int64_t at(int64_t place, int64_t point) const { return place * stride + point * dilation - before; }
};

// The part of the matrix that the call takes, with its repeats put together: strips of a block's width, each of whole
// fractals.
struct Window {
    uint32_t rows, strips;
    std::vector<uint8_t>& bytes;

    uint32_t padded_rows() const { return uint32_t(round_up(rows, kLines)); }
    uint8_t* at(uint32_t strip, uint32_t row) const {
        return bytes.data() + (size_t(strip) * padded_rows() + row) * kBlockBytes;
    }
};

class ImageLoad {
  public:
    ImageLoad(Core& core, const ImageCall& call, uint64_t image)
        : core_(core),
          call_(call),
          line_(line_of(call.type)),
          across_{call.across, uint16_t(image), uint8_t(image >> 32), uint8_t(image >> 40)},
          down_{call.down, uint16_t(image >> 16), uint8_t(image >> 48), uint8_t(image >> 56)},
          repeat_(*(*core.cube)[Setting::kRepeat]) {}

    bool is_empty() const { return !across_.size || !down_.size || !repeats(); }

    void check() const {
        if (call_.has_small_k) report({"unsupported_on_chip"}, "the docs say that enSmallK is no longer supported");
        if (const uint32_t spare = call_.channels % line_; spare && (spare < 4 || spare_bytes() < 4 || line_ % spare)) {
            report({"parameter_range"},
                   "LoadData has channelSize = %u. Past a multiple of %u, it may have only a power of two from %u",
                   call_.channels, line_, bits_in(call_.type) == 4 ? 8 : 4);
            stop();
        }
        if (!across_.stride || !down_.stride || !across_.filter || !down_.filter || !across_.dilation ||
            !down_.dilation) {
            report({"parameter_range"}, "LoadData has a stride, a filter size or a dilation of 0");
            stop();
        }
        const bool ends_inside = call_.first_column + call_.columns < all_columns();
        if (call_.first_column % line_ || (call_.columns % line_ && ends_inside)) {
            report({"parameter_range"}, "LoadData has kStartPt = %u and kExtension = %u, which must be multiples of %u",
                   call_.first_column, call_.columns, line_);
        }
        if (call_.rows % kLines && bits_in(call_.type) != 32 && call_.first_row + call_.rows < all_rows()) {
            report({"parameter_range"},
                   "LoadData has mExtension = %u, which must be a multiple of 16 or reach the edge", call_.rows);
        }
    }

    Window shape() const {
        const uint32_t strips = uint32_t(divide_up(call_.columns, line_));
        if (repeats_across()) return {call_.rows, strips * repeats(), core_.cube->staged};
        return {uint32_t(round_up(call_.rows, kLines)) * (repeats() - 1) + call_.rows, strips, core_.cube->staged};
    }

    // What lies past the matrix's edge is garbage.
    void gather(const Window& window) const {
        window.bytes.resize(size_t(window.strips) * window.padded_rows() * kBlockBytes);
        if (core_.has_values) std::fill(window.bytes.begin(), window.bytes.end(), kPoison);
        Stretches read;
        for_each_run(window, [&](uint8_t*, std::optional<int64_t> offset, uint32_t bytes) {
            if (offset) read.add(*offset, bytes);
        });
        const uint8_t* l1 = touch(core_, kLoad3d, kMte1, kL1, call_.source, read, false);
        for_each_run(window, [&](uint8_t* to, std::optional<int64_t> offset, uint32_t bytes) {
            if (offset) return void(core_.has_values && std::memcpy(to, l1 + *offset, bytes));
            const auto padding = uint32_t(setting_of(core_, Setting::kPadding, kLoad3d, "SetLoadDataPaddingValue"));
            for (uint32_t byte = 0; byte < bytes; byte += sizeof padding) store(to + byte, padding);
        });
    }

  private:
    uint32_t repeats() const { return uint8_t(repeat_ >> 16); }
    uint32_t repeat_stride() const { return uint16_t(repeat_); }
    bool repeats_across() const { return repeat_ >> 24; }
    int64_t all_rows() const { return across_.places() * down_.places(); }
    uint64_t points() const { return uint64_t(across_.filter) * down_.filter; }
    uint32_t spare_bytes() const { return call_.channels % line_ * bits_in(call_.type) / 8; }
    uint64_t whole_strips() const { return call_.channels / line_ * points(); }
    uint64_t all_columns() const { return call_.channels * points(); }
    uint64_t all_strips() const { return divide_up(all_columns(), line_); }

    // Calls visit(where in the window, where in the image or nothing for padding, bytes).
    template <class Visit>
    void for_each_run(const Window& window, Visit visit) const {
        const uint32_t strips = uint32_t(divide_up(call_.columns, line_)),
                       rows = uint32_t(round_up(call_.rows, kLines));
        for (uint32_t repeat = 0; repeat < repeats(); ++repeat) {
            const uint32_t right = repeats_across() ? repeat : 0, lower = repeat - right;
            for (uint32_t strip = 0; strip < strips; ++strip) {
                const uint64_t column = call_.first_column / line_ + right * repeat_stride() + strip;
                if (column >= all_strips()) break;
                const int64_t row = call_.first_row + lower * repeat_stride() * kLines;
                uint8_t* to = window.at(right * strips + strip, lower * rows);
                if (column < whole_strips()) {
                    for_each_run_of(column / points(), column % points(), kBlockBytes, row, to, visit);
                    continue;
                }
                const uint32_t bytes = spare_bytes(), sharing = kBlockBytes / bytes;
                const uint64_t first = (column - whole_strips()) * sharing;
                for (uint64_t point = first; point < std::min(first + sharing, points()); ++point)
                    for_each_run_of(call_.channels / line_, point, bytes, row, to + (point - first) * bytes, visit);
            }
        }
    }

    template <class Visit>
    void for_each_run_of(int64_t plane, int64_t point, uint32_t pixel_bytes, int64_t row, uint8_t* to,
                         Visit visit) const {
        const int64_t width = across_.places();
        const int64_t boundary = int64_t(*(*core_.cube)[Setting::kBoundary]), start = call_.source.address;
        for (const int64_t end = std::min<int64_t>(row + call_.rows, all_rows()); row < end;) {
            const int64_t y = down_.at(row / width, point / across_.filter);
            const int64_t x = across_.at(row % width, point % across_.filter);
            std::optional<int64_t> offset;
            int64_t blocks = 1;
            if (y >= 0 && y < down_.size && x >= 0 && x < across_.size) {
                offset = plane * down_.size * across_.size * kBlockBytes + (y * across_.size + x) * pixel_bytes;
                if (boundary) offset = (start + *offset) % boundary - start;
                if (across_.stride == 1 && !boundary && pixel_bytes == kBlockBytes)
                    blocks = std::min({end - row, width - row % width, across_.size - x});
            }
            visit(to, offset, uint32_t(blocks * pixel_bytes));
            to += blocks * kBlockBytes, row += blocks;
        }
    }

    Core& core_;
    const ImageCall& call_;
    const uint32_t line_;
    const ImageAxis across_, down_;
    const uint64_t repeat_;
};

// Each fractal written has 16 of the window's columns as its lines, and a line's worth of its rows along them.
template <class T>
void write_transposed(const Window& window, uint8_t* to, uint32_t row_groups, uint32_t column_groups, bool rows_first) {
    constexpr uint32_t kLine = kBlockBytes / sizeof(T);
    for (uint32_t column = 0; column < window.strips * kLine; ++column) {
        for (uint32_t group = 0; group < row_groups; ++group) {
            const uint32_t fractal =
                rows_first ? group * column_groups + column / kLines : column / kLines * row_groups + group;
            uint8_t* line = to + fractal * kFractalBytes + column % kLines * kBlockBytes;
            const uint8_t* from = window.at(column / kLine, group * kLine) + column % kLine * sizeof(T);
            for (uint32_t i = 0; i < kLine; ++i) store(line + i * sizeof(T), load<T>(from + i * kBlockBytes));
        }
    }
}

}  // namespace

void load_image(const ImageCall& call, Site site) {
    Core* core = enter(site, kLoad3d);
    if (!core || !call.channels || !call.rows || !call.columns) return;
    if (is_newer(*core)) refuse("LoadData in 3D, on the 950,");
    const Memory where = target_of(*core, kLoad3d, call.dst, {kL0a, kL0b});
    const Setting image = call.is_right_image ? Setting::kRightImage : Setting::kLeftImage;
    const ImageLoad load(*core, call, setting_of(*core, image, kLoad3d, "SetFmatrix"));
    if (load.is_empty()) return;
    load.check();
    const bool transposes = call.transposes || where == kL0b;
    const uint32_t bits = bits_in(call.type), line = line_of(call.type);
    if (transposes && bits < 16) {
        report({"cube_transpose", name_of(*core, call.dst)},
               "LoadData in 3D transposes only 16- and 32-bit types, and always does so into L0B. This is %s",
               name_of(call.type));
        return;
    }

    const Window window = load.shape();
    const uint32_t rows = where == kL0b ? window.rows : window.padded_rows();
    const uint32_t row_groups = uint32_t(divide_up(rows, transposes ? line : kLines));
    const uint32_t column_groups = transposes ? uint32_t(divide_up(window.strips * line, kLines)) : window.strips;
    const uint64_t fractals = uint64_t(row_groups) * column_groups;
    uint8_t* to = touch(*core, kLoad3d, kMte1, where, call.dst, {1, fractals * kFractalBytes}, true);
    load.gather(window);
    if (transposes && bits == 32 && where == kL0a) core->cube->padded_transposes.push_back(call.dst.address);
    if (core->has_values && transposes) {
        (bits == 16 ? write_transposed<uint16_t> : write_transposed<uint32_t>)(window, to, row_groups, column_groups,
                                                                               where == kL0b);
    } else if (core->has_values) {
        for (uint32_t fractal = 0; fractal < fractals; ++fractal) {
            std::memcpy(to + fractal * kFractalBytes,
                        window.at(fractal % column_groups, fractal / column_groups * kLines), kFractalBytes);
        }
    }
    time_load(*core, Work::kLoadImage, where, fractals);
}

}  // namespace wbsim::cube
