// Cast between registers. Lanes do not close up: the narrower type has one place in each lane of the wider.
#include "units/reg/function.h"
#include "units/reg/small_floats.h"

namespace wbsim::reg {
namespace {

constexpr uint8_t kCastRound = 4;

constexpr bool is_small_float(Element element) { return element > Element::kI4; }
// A lane of these holds two numbers.
constexpr bool is_packed(Element element) { return element >= Element::kI4 && element <= Element::kE1m2; }

// The control register decides for every cast whether it saturates, unless it leaves that to each one's trait.
class Saturation {
  public:
    explicit Saturation(Code code) : control_(function.core->registers[Register::kControl]), before_(control_) {
        if (control_ & kOneSaturationMode) return;
        constexpr uint64_t kBoth = kKeepsInfinities | kCastsWrap;
        control_ = code.flags & Code::kSaturates ? control_ & ~kBoth : control_ | kBoth;
    }
    ~Saturation() { control_ = before_; }

    Rounding rounding(uint8_t mode) const {
        return {mode, !(control_ & kKeepsInfinities), bool(control_ & kKeepsNan), 0};
    }

  private:
    uint64_t& control_;
    const uint64_t before_;
};

// From and to packed rows, in which a 4-bit number has a byte to itself.
void convert_row(Code code, uint8_t* dst, uint8_t* source, uint32_t count) {
    const Saturation saturation(code);
    const Element to = code.to.element, from = code.from.element;
    if (is_small_float(from)) {
        for (uint32_t i = 0; i < count; ++i) store_real(Type(to), dst + i * bytes_of(to), decode(from, source[i]));
    } else if (is_small_float(to)) {
        Rounding rounding = saturation.rounding(code.mode);
        for (uint32_t i = 0; i < count; ++i) {
            const uint8_t* element = source + i * bytes_of(from);
            const uint16_t low = wbsim::load<uint16_t>(element);
            rounding.threshold = from == Element::kF32 ? (low & 0x3fff) * 0x1p-14 : (2 * (low & 1) + 1) * 0.25;
            dst[i] = encode(to, load_real(Type(from), element), rounding);
        }
    } else {
        for (uint32_t i = 0; from == Element::kI4 && i < count; ++i) source[i] = uint8_t((source[i] ^ 8) - 8);
        cast_lanes({wbsim::Op::kCast, Type(to), from == Element::kI4 ? Type::kI8 : Type(from), code.mode}, dst, source,
                   count);
    }
}

}  // namespace

void convert(Code code, Vector* dst, const Vector* a, float scalar, const Predicate* mask, Site site) {
    function.step(site);
    Value source(code.from, a), result(code.to), row(bits_of_size(1, true)), converted(bits_of_size(1, true));
    if (code.op == Op::kMulsCast) {
        for (uint32_t lane = 0; lane < source.lanes(); ++lane) source.as<float>()[lane] *= scalar;
        code.mode = kCastRound;
    }
    // A unit is one number, or two where either side packs them.
    const uint32_t numbers = is_packed(code.to.element) || is_packed(code.from.element) ? 2 : 1;
    const uint32_t to_bytes = is_packed(code.to.element) ? 1 : numbers * result.size;
    const uint32_t from_bytes = is_packed(code.from.element) ? 1 : numbers * source.size;
    const uint32_t units = std::min(result.total / to_bytes, source.total / from_bytes);
    const auto offset_of = [&](const Value& value, uint32_t bytes, uint32_t unit) {
        const uint32_t pitch = value.total / units;
        return unit * pitch + (pitch > bytes ? code.place * bytes : 0);
    };
    for (uint32_t unit = 0; unit < units; ++unit) {
        const uint8_t* from = source.bytes + offset_of(source, from_bytes, unit);
        if (is_packed(code.from.element)) {
            row.bytes[2 * unit] = *from & 15, row.bytes[2 * unit + 1] = *from >> 4;
        } else {
            std::memcpy(row.bytes + unit * from_bytes, from, 8);  // the next unit overwrites the excess
        }
    }
    convert_row(code, converted.bytes, row.bytes, units * numbers);
    Inputs inputs = Inputs().with(code.from, a).with(mask);
    if (code.flags & Code::kMerges) {
        const Value before(code.to, dst);
        std::memcpy(result.bytes, before.bytes, before.total);
        inputs.with(code.to, dst);
    } else {
        result.clear();
    }
    for (uint32_t unit = 0; unit < units; ++unit) {
        const uint32_t from = offset_of(source, from_bytes, unit), to = offset_of(result, to_bytes, unit);
        if (!is_set(mask, from >> code.from.is_pair)) continue;
        if (is_packed(code.to.element)) {
            result.bytes[to] = uint8_t((converted.bytes[2 * unit] & 15) | converted.bytes[2 * unit + 1] << 4);
        } else {
            std::copy_n(converted.bytes + unit * to_bytes, to_bytes, result.bytes + to);
        }
        if (const uint8_t doubt = source.doubt_in(from, from_bytes)) std::memset(result.doubts() + to, doubt, to_bytes);
    }
    result.write_to(dst);
    const bool is_quick =
        code.to.element != code.from.element && is_real(Type(code.to.element)) && is_real(Type(code.from.element));
    function.issue({kAnyAlu, uint8_t(is_quick ? 1 : 2), kSum.latency}, inputs).reach(code.to, dst);
}

}  // namespace wbsim::reg
