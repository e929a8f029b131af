// Fixpipe: sums leave L0C for GM or L1, converted and laid out on the way.
#include <cmath>

#include "units/cube/unit_flags.h"

namespace wbsim::cube {
namespace {

struct QuantRule {
    const char* name;
    unsigned sources, targets;  // a bit for each Type
    enum { kNoScale, kOneScale, kColumnScales } scales;
};

constexpr unsigned kBytes = bit(Type::kI8) | bit(Type::kU8), kSums = bit(Type::kF32) | bit(Type::kI32);
// In the order of QuantMode_t.
constexpr QuantRule kQuantRules[] = {
    {"NoQuant", kSums, kSums, QuantRule::kNoScale},
    {"F322F16", bit(Type::kF32), bit(Type::kF16), QuantRule::kNoScale},
    {"F322BF16", bit(Type::kF32), bit(Type::kBf16), QuantRule::kNoScale},
    {"DEQF16", bit(Type::kI32), bit(Type::kF16), QuantRule::kOneScale},
    {"VDEQF16", bit(Type::kI32), bit(Type::kF16), QuantRule::kColumnScales},
    {"QF322B8_PRE", bit(Type::kF32), kBytes, QuantRule::kOneScale},
    {"VQF322B8_PRE", bit(Type::kF32), kBytes, QuantRule::kColumnScales},
    {"REQ8", bit(Type::kI32), kBytes, QuantRule::kOneScale},
    {"VREQ8", bit(Type::kI32), kBytes, QuantRule::kColumnScales},
};

// The 64-bit word of the page on quantisation in passing.
struct Scale {
    uint64_t word;

    float factor() const { return bit_cast<float>(uint32_t(word) & ~0x1fffu); }
    int32_t shifted(int32_t sum) const {
        return word >> 36 & 1 ? std::clamp(sum >> ((word >> 32 & 15) + 1), -32768, 32767) : sum;
    }
    uint8_t to_byte(float scaled) const {
        const int offset = int((word >> 37 & 511) ^ 256) - 256;
        const int value = (scaled == scaled ? int(std::nearbyint(std::clamp(scaled, -256.f, 255.f))) : 0) + offset;
        return uint8_t(word >> 46 & 1 ? std::clamp(value, -128, 127) : std::clamp(value, 0, 255));
    }
};

class Drain {
  public:
    Drain(Core& core, const FixpipeCall& call)
        : core_(core),
          call_(call),
          name_(call.scales == FixpipeCall::kInCall ? "Fixpipe" : "DataCopy"),
          rule_(kQuantRules[std::min<size_t>(call.mode, std::size(kQuantRules) - 1)]),
          size_(bytes_of(call.type)) {}

    void run() {
        const uint64_t matrices = !call_.is_row_major ? 1
                                  : call_.scales == FixpipeCall::kInCall
                                      ? call_.matrices
                                      : setting_of(core_, Setting::kMatrices, name_, "SetFixpipeNz2ndFlag");
        const uint32_t count = uint16_t(matrices);
        const int64_t source_pitch = uint16_t(matrices >> 16) * kSumFractalBytes;
        if (!count || !check()) return;
        // The library's own call has a barrier: always for GM, and for L1 once it has fetched the columns' scales.
        const bool is_library = call_.scales == FixpipeCall::kInCall;
        if (is_library && !call_.local.buffer) order_pipe(core_, kFix);
        find_scales();
        if (is_library && call_.local.buffer && rule_.scales == QuantRule::kColumnScales) order_pipe(core_, kFix);

        Stretches read;
        for (uint32_t matrix = 0; matrix < count; ++matrix) {
            for (uint32_t strip = 0; strip * kLines < call_.columns; ++strip)
                read.add(matrix * source_pitch + strip_offset(strip), call_.rows * kLineOfSums);
        }
        UnitFlags units(core_, name_, kFix, call_.unit_flag);
        if (Core::memory_of(call_.source.buffer) == kL0c) units.await(call_.source, read);
        const uint8_t* sums = touch(core_, name_, kFix, kL0c, call_.source, read, false);
        units.time_wait_for_start();
        units.note_start();
        for (uint32_t matrix = 0; matrix < count; ++matrix)
            write(sums + matrix * source_pitch, int64_t(matrix) * uint16_t(matrices >> 32) * size_);
        units.time_wait_for_end();
        units.finish();
        ++core_.tally.cube_instructions[int(Work::kFixpipe)];
    }

  private:
    static constexpr uint32_t kLineOfSums = kLines * 4;

    int64_t strip_offset(uint32_t strip) const { return int64_t(strip) * call_.source_stride * kLineOfSums; }
    // The columns that lie together in the output.
    uint32_t width() const {
        return call_.is_row_major ? call_.columns : call_.splits_channels ? 8 : size_ == 1 ? 32 : 16;
    }

    bool check() const {
        require_at_most(name_, "nSize", call_.columns, 4095);
        if (call_.is_row_major) require_at_most(name_, "mSize", call_.rows, 8192);
        if (const uint32_t unit = call_.splits_channels ? 8 : kLines; !call_.is_row_major && call_.columns % unit) {
            report({"parameter_range"}, "%s has nSize = %u, and for Nz output it must be a multiple of %u", name_,
                   call_.columns, unit);
        }
        if (call_.splits_channels && (call_.type != Type::kF32 || call_.is_row_major || call_.unit_flag))
            report({"parameter_range"}, "a channel split takes float, Nz output in GM, and no unit flag");
        if (call_.local.buffer && size_ == 4) report({"unsupported_type"}, "%s cannot write 32-bit types to L1", name_);
        if (rule_.sources & bit(call_.source_type) && rule_.targets & bit(call_.type)) return true;
        report({"quant_mismatch", name_of(core_, call_.source)}, "%s turns %s into %s, which quantPre = %s does not do",
               name_, name_of(call_.source_type), name_of(call_.type), rule_.name);
        return false;
    }

    void find_scales() {
        if (rule_.scales == QuantRule::kOneScale) {
            if (call_.scales == FixpipeCall::kInCall) (*core_.cube)[Setting::kScale] = call_.scale;
            scale_ = setting_of(core_, Setting::kScale, name_, "SetFixpipePreQuantFlag");
        } else if (rule_.scales == QuantRule::kColumnScales) {
            const bool is_in_l1 = call_.column_scales.buffer;
            const LocalRef scales = is_in_l1 ? call_.column_scales : core_.cube->column_scales;
            if (!scales.buffer) {
                report({"register_unset"},
                       "%s needs a scale for each column, and has none from a tensor in L1 or from SetFixPipeConfig",
                       rule_.name);
                stop();
            }
            const uint32_t bytes = call_.columns * sizeof(Scale);
            column_scales_ = touch(core_, name_, kFix, is_in_l1 ? kL1 : kFixbuf, scales, {1, bytes}, false);
            if (is_in_l1) time_work(core_, kFix, Work::kLoadTable, double(bytes) / kBlockBytes, 0);
        }
    }

    // Up to a line of sums.
    void convert(const uint8_t* from, uint32_t column, uint32_t count, uint8_t* to) const {
        const bool is_integer = call_.source_type == Type::kI32;
        float values[kLines];
        for (uint32_t i = 0; i < count; ++i) {
            const int32_t bits = load<int32_t>(from + 4 * i);
            const bool is_cut = call_.has_relu && (is_integer ? bits < 0 : bit_cast<float>(bits) < 0);
            values[i] = bit_cast<float>(is_cut ? 0 : bits);
        }
        for (uint32_t i = 0; rule_.scales != QuantRule::kNoScale && i < count; ++i) {
            const Scale scale{column_scales_ ? load<uint64_t>(column_scales_ + 8 * (column + i)) : scale_};
            values[i] = (is_integer ? float(scale.shifted(bit_cast<int32_t>(values[i]))) : values[i]) * scale.factor();
            if (size_ == 1) to[i] = scale.to_byte(values[i]);
        }
        if (call_.type == Type::kF16 && !(core_.registers[Register::kControl] & kKeepsInfinities)) {
            for (uint32_t i = 0; i < count; ++i)
                values[i] = values[i] == values[i] ? std::clamp(values[i], -65504.f, 65504.f) : 0;
        }
        if (size_ > 1) narrow(size_ == 4 ? Type::kF32 : call_.type, values, to, count);
    }

    // Columns from `first`, as packed rows.
    void convert_columns(const uint8_t* sums, uint32_t first, uint32_t columns, uint8_t* to) const {
        for (uint32_t done = 0; done < columns; done += kLines) {
            const uint32_t column = first + done;
            const uint8_t* from = sums + strip_offset(column / kLines) + column % kLines * 4;
            for (uint32_t row = 0; row < call_.rows; ++row) {
                convert(from + row * kLineOfSums, column, std::min(kLines, columns - done),
                        to + (size_t(row) * columns + done) * size_);
            }
        }
    }

    void write(const uint8_t* sums, int64_t offset) {
        const uint32_t wide = width(), whole = call_.columns / wide, rest = call_.columns % wide;
        const uint32_t strip_bytes = call_.rows * wide * size_, rest_bytes = call_.rows * rest * size_;
        std::vector<uint8_t>& staged = core_.cube->staged;
        staged.resize(size_t(whole) * strip_bytes + rest_bytes);
        for (uint32_t first = 0; core_.has_values && first < call_.columns; first += wide) {
            convert_columns(sums, first, std::min(wide, call_.columns - first),
                            staged.data() + size_t(first / wide) * strip_bytes);
        }
        const Global gm = offset_by(call_.global, offset);
        if (call_.is_row_major) {
            return move_rows(core_, name_, kFix, call_.type, gm, call_.rows, wide * size_,
                             uint64_t(call_.dst_stride) * size_, staged.data());
        }
        const int64_t pitch = int64_t(call_.dst_stride) * kBlockBytes;
        uint8_t* last = staged.data() + size_t(whole) * strip_bytes;
        if (!call_.local.buffer) {
            if (whole)
                move_rows(core_, name_, kFix, call_.type, gm, whole, strip_bytes, uint64_t(pitch), staged.data());
            if (rest) move_rows(core_, name_, kFix, call_.type, offset_by(gm, whole * pitch), 1, rest_bytes, 0, last);
            return;
        }
        Stretches written(whole, strip_bytes, pitch);
        if (rest) written.add(whole * pitch, rest_bytes);
        uint8_t* l1 = touch(core_, name_, kFix, kL1, call_.local, written, true);
        for (uint32_t strip = 0; strip < whole; ++strip)
            std::memcpy(l1 + strip * pitch, staged.data() + size_t(strip) * strip_bytes, strip_bytes);
        if (rest) std::memcpy(l1 + whole * pitch, last, rest_bytes);
        const double fractals = double(divide_up(call_.rows, kLines) * divide_up(call_.columns, kLines));
        time_work(core_, kFix, Work::kFixpipe,
                  core_.chip.cube_issue_cycles + fractals * core_.chip.fixpipe_fractal_cycles,
                  core_.chip.l0_load_latency_cycles);
    }

    Core& core_;
    const FixpipeCall& call_;
    const char* name_;
    const QuantRule& rule_;
    const uint32_t size_;
    uint64_t scale_ = 0;
    const uint8_t* column_scales_ = nullptr;
};

}  // namespace

void fixpipe(const FixpipeCall& call, Site site) {
    Core* core = enter(site, "Fixpipe");
    if (core && is_newer(*core) && call.local.buffer && Core::memory_of(call.local.buffer) == kUb)
        refuse("Fixpipe to UB");
    if (core && call.rows && call.columns) Drain(*core, call).run();
}

void set_column_scales(LocalRef scales, bool clears_unit_flags, Site site) {
    Core* core = enter(site, "SetFixPipeConfig");
    if (!core) return;
    core->cube->column_scales = scales;
    if (clears_unit_flags) core->cube->unit_flags.clear();
}

}  // namespace wbsim::cube
