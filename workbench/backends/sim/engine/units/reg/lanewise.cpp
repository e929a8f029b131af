// The instructions in which each lane stands alone: arithmetic, logic and comparison.
#include <cmath>
#include <complex>

#include "units/reg/function.h"

namespace wbsim::reg {
namespace {

// Elements as floats. Those of a complex number follow each other.
struct Reals {
    explicit Reals(const Value& value) : count(value.total / wbsim::bytes_of(type_of(value.format.element))) {
        if (count == kBytes / 4 && type_of(value.format.element) == Type::kF32) {
            std::memcpy(at, value.bytes, kBytes);
        } else {
            widen(type_of(value.format.element), value.bytes, at, count);
        }
    }

    const uint32_t count;
    alignas(64) float at[kBytes];
};

template <class T, class Function>
void fill(T* dst, uint32_t count, Function value_of) {
    for (uint32_t i = 0; i < count; ++i) dst[i] = value_of(i);
}

// NaN is passed on, and -0 is less than +0.
float larger(float a, float b) {
    return a == b ? bit_cast<float>(bit_cast<uint32_t>(a) & bit_cast<uint32_t>(b)) : a > b || a != a ? a : b;
}

void flush(float* values, uint32_t count, Element element) {
    const float least = element == Element::kF16 ? 0x1p-14f : 0x1p-126f;
    fill(values, count, [&](uint32_t i) { return std::fabs(values[i]) < least ? values[i] * 0.f : values[i]; });
}

// Unless the call asks otherwise, these take subnormal operands and results for 0.
void compute_special(Code code, float* d, float* a, float* b, uint32_t n) {
    const bool flushes = !(code.flags & Code::kKeepsSubnormals);
    if (code.op == Op::kExpSub) {
        fill(a, n, [&](uint32_t i) { return a[i] - b[i]; });
    } else if (flushes && code.op != Op::kExp) {
        flush(a, n, code.to.element);
        if (code.op == Op::kDiv) flush(b, n, code.to.element);
    }
    if (code.op == Op::kDiv) {
        fill(d, n, [&](uint32_t i) { return a[i] / b[i]; });
    } else if (code.op == Op::kSqrt) {
        fill(d, n, [&](uint32_t i) { return std::sqrt(a[i]); });
    } else if (code.op == Op::kExp || code.op == Op::kExpSub) {
        exponentials(d, a, n);
    } else {
        const double base = code.op == Op::kLog2 ? M_LN2 : code.op == Op::kLog10 ? M_LN10 : 1;
        fill(d, n, [&](uint32_t i) { return float(std::log(double(a[i])) / base); });
    }
    if (flushes) flush(d, n, code.to.element);
}

// `d` holds the destination where the instruction reads it.
void compute_reals(Code code, float* __restrict d, float* __restrict a, float* __restrict b, uint32_t n) {
    switch (code.op) {
        case Op::kAdd:
            return fill(d, n, [&](uint32_t i) { return a[i] + b[i]; });
        case Op::kSub:
            return fill(d, n, [&](uint32_t i) { return a[i] - b[i]; });
        case Op::kMul:
            return fill(d, n, [&](uint32_t i) { return a[i] * b[i]; });
        case Op::kMax:
            return fill(d, n, [&](uint32_t i) { return larger(a[i], b[i]); });
        case Op::kMin:
            return fill(d, n, [&](uint32_t i) { return -larger(-a[i], -b[i]); });
        case Op::kPrelu:
            return fill(d, n, [&](uint32_t i) { return a[i] > 0 ? a[i] : a[i] * b[i]; });
        case Op::kAbsSub:
            return fill(d, n, [&](uint32_t i) { return std::fabs(a[i] - b[i]); });
        case Op::kMulAddDst:
            return fill(d, n, [&](uint32_t i) { return std::fma(a[i], b[i], d[i]); });
        case Op::kMulDstAdd:
            return fill(d, n, [&](uint32_t i) { return std::fma(d[i], a[i], b[i]); });
        case Op::kAbs:
            return fill(d, n, [&](uint32_t i) { return std::fabs(a[i]); });
        case Op::kNeg:
            return fill(d, n, [&](uint32_t i) { return -a[i]; });
        case Op::kRelu:
            return fill(d, n, [&](uint32_t i) { return larger(a[i], 0); });
        case Op::kArange:
            return fill(d, n, [&](uint32_t i) { return b[i] + float(code.mode ? n - 1 - i : i); });
        default:
            return compute_special(code, d, a, b, n);
    }
}

// The modulus has lanes of half the width, and they close up.
void compute_complex(Code code, float* d, const float* a, const float* b, uint32_t n) {
    if (code.op == Op::kAbs) {
        return fill(d, 2 * n, [&](uint32_t i) { return i < n ? std::hypot(a[2 * i], a[2 * i + 1]) : 0; });
    }
    for (uint32_t i = 0; i < 2 * n; i += 2) {
        const std::complex<double> x(a[i], a[i + 1]), y(b[i], b[i + 1]);
        const auto z = code.op == Op::kMul ? x * y : code.op == Op::kDiv ? x / y : code.op == Op::kAdd ? x + y : x - y;
        d[i] = float(z.real()), d[i + 1] = float(z.imag());
    }
}

// A division by 0 gives all ones, as the library's own does.
int64_t integer_result(Code code, int64_t d, int64_t a, int64_t b, uint32_t bits) {
    const bool has_sign = is_signed(code.to.element), is_less = has_sign ? a < b : uint64_t(a) < uint64_t(b);
    const uint64_t shift = uint64_t(b) & low_bits(bits);
    switch (code.op) {
        case Op::kAdd:
            return a + b;
        case Op::kSub:
            return a - b;
        case Op::kMul:
            return a * b;
        case Op::kDiv:
            return !b ? -1 : !has_sign ? int64_t(uint64_t(a) / uint64_t(b)) : b == -1 ? -a : a / b;
        case Op::kMax:
            return is_less ? b : a;
        case Op::kMin:
            return is_less ? a : b;
        case Op::kShiftLeft:
            return shift < bits ? int64_t(uint64_t(a) << shift) : 0;
        case Op::kShiftRight:
            return has_sign ? a >> std::min<uint64_t>(shift, 63) : shift < bits ? int64_t(uint64_t(a) >> shift) : 0;
        case Op::kAbsSub:
            return is_less ? b - a : a - b;
        case Op::kMulAddDst:
            return a * b + d;
        case Op::kAbs:
            return a < 0 ? -a : a;
        case Op::kNeg:
            return -a;
        default:
            return std::max<int64_t>(a, 0);
    }
}

void compute_integers(Code code, Value& d, const Value& a, const Value& b) {
    const uint32_t n = d.lanes(), bits = 8 * d.size;
    const int64_t most = int64_t(low_bits(bits - is_signed(code.to.element)));
    const bool saturates =
        function.core->registers[Register::kControl] & kIntegersSaturate && bits < 64 && code.op <= Op::kSub;
    for (uint32_t i = 0; i < n; ++i) {
        const int64_t result = code.op == Op::kArange
                                   ? b.integer(i) + (code.mode ? n - 1 - i : i)
                                   : integer_result(code, d.integer(i), a.integer(i), b.integer(i), bits);
        d.set(i, uint64_t(saturates ? std::clamp(result, is_signed(code.to.element) ? -most - 1 : 0, most) : result));
    }
}

bool compute_bits(Op op, Value& d, Value& a, Value& b) {
    if (op != Op::kAnd && op != Op::kOr && op != Op::kXor && op != Op::kNot && op != Op::kMove) return false;
    const uint64_t *x = a.as<uint64_t>(), *y = b.as<uint64_t>();
    fill(d.as<uint64_t>(), d.total / 8, [&](uint32_t i) {
        return op == Op::kAnd   ? x[i] & y[i]
               : op == Op::kOr  ? x[i] | y[i]
               : op == Op::kXor ? x[i] ^ y[i]
               : op == Op::kNot ? ~x[i]
                                : y[i];
    });
    return true;
}

Cost cost_of(Code code) {
    const Element element = code.to.element;
    const bool is_whole = is_integer(element);
    Cost cost = kLogic;
    switch (code.op) {
        case Op::kAdd:
        case Op::kSub:
        case Op::kAbs:
        case Op::kNeg:
        case Op::kAbsSub:
        case Op::kArange:
            cost = is_whole ? kIntegerSum : kSum;
            break;
        case Op::kMul:
        case Op::kPrelu:
        case Op::kMulAddDst:
        case Op::kMulDstAdd:
            cost = is_whole ? kIntegerProduct : kProduct;
            break;
        case Op::kExp:
        case Op::kExpSub:
        case Op::kLn:
        case Op::kLog2:
        case Op::kLog10:
            cost = kExponential, cost.steps = code.op > Op::kLn ? 2 : 1;
            break;
        case Op::kDiv:
        case Op::kSqrt:
            cost = is_whole ? Cost{kAnyAlu, 2, kIntegerProduct.latency, 12} : kQuotient;
            break;
        default:
            break;
    }
    if (cost.unit == kSpecial && element == Element::kF16) cost.cycles *= 2;
    return code.op == Op::kMove ? cost : emulated(cost, code.from.element);
}

Value operand(Format format, const Vector* source, uint64_t scalar) {
    if (source) return Value(format, source);
    Value filled(format);
    filled.fill(scalar);
    return filled;
}

// ExpSub on halves takes one of each two, and gives floats.
Value widened(Code code, const Value& halves, const Predicate* mask, Predicate& taken) {
    Value floats(code.to);
    for (uint32_t lane = 0; lane < floats.lanes(); ++lane) {
        floats.as<float>()[lane] = load_real(Type::kF16, halves.at(2 * lane + code.place));
        floats.add_doubt(lane, halves.doubt(2 * lane + code.place));
        set_bit(taken, 4 * lane, halves.is_on(mask, 2 * lane + code.place));
    }
    return floats;
}

void compute_values(Code code, Vector* dst, Value& a, Value& b, const Predicate* mask, Inputs inputs) {
    const bool reads_result = code.op == Op::kMulAddDst || code.op == Op::kMulDstAdd;
    Value result = reads_result ? Value(code.to, dst) : Value(code.to);
    if (reads_result) inputs.with(code.to, dst);
    if (compute_bits(code.op, result, a, b)) {
    } else if (is_integer(code.to.element)) {
        compute_integers(code, result, a, b);
    } else if (code.from.element == Element::kF32) {
        compute_reals(code, result.as<float>(), a.as<float>(), b.as<float>(), result.lanes());
    } else {
        Reals d(result), x(a), y(b);
        is_complex(code.from.element) ? compute_complex(code, d.at, x.at, y.at, a.lanes())
                                      : compute_reals(code, d.at, x.at, y.at, d.count);
        narrow(type_of(code.to.element), d.at, result.bytes, d.count);
        saturate(type_of(code.to.element), result.bytes, d.count);
    }
    if (result.size == a.size) result.add_doubts_of(a), result.add_doubts_of(b);
    // The library keeps subnormals, or rounds exactly, by scaling and correcting around the instruction.
    if (code.flags & (Code::kKeepsSubnormals | Code::kIsExact))
        inputs = function.issue({kAnyAlu, 1, kProduct.latency, 8}, inputs);
    finish(code, cost_of(code), result, dst, mask, inputs);
}

void compute_any(Code code, Vector* dst, const Vector* a, const Vector* b, uint64_t scalar, const Predicate* mask) {
    Value x = operand(code.from, a, 0), y = operand(code.from, b, scalar);
    const Inputs inputs = Inputs().with(code.from, a).with(code.from, b);
    if (code.op != Op::kExpSub || code.from.element == Element::kF32)
        return compute_values(code, dst, x, y, mask, inputs);
    Predicate taken = {{}, mask->ready, mask->newest_load, mask->loads, mask->loads_as_of};
    Value wide_x = widened(code, x, mask, taken), wide_y = widened(code, y, mask, taken);
    code.from = code.to;
    compute_values(code, dst, wide_x, wide_y, &taken, inputs);
}

// The same code, built once more with the formats known.
WB_HOT void compute_floats(Code code, Vector* dst, const Vector* a, const Vector* b, uint64_t scalar,
                           const Predicate* mask) {
    code.to = code.from = {Element::kF32, false};
    compute_any(code, dst, a, b, scalar, mask);
}

template <class T>
bool holds(uint8_t mode, T a, T b) {
    const bool answers[] = {a<b, a> b, a == b, a <= b, a >= b, a != b};
    return answers[mode];
}

}  // namespace

void compute(Code code, Vector* dst, const Vector* a, const Vector* b, uint64_t scalar, const Predicate* mask,
             Site site) {
    function.step(site);
    const bool is_on_floats = code.from.element == Element::kF32 && code.to.element == Element::kF32;
    (is_on_floats ? compute_floats : compute_any)(code, dst, a, b, scalar, mask);
}

void compare(Code code, Predicate* dst, const Vector* a, const Vector* b, uint64_t scalar, const Predicate* mask,
             Site site) {
    function.step(site);
    const Value x(code.from, a), y = operand(code.from, b, scalar);
    const Element element = code.from.element;
    Predicate result;
    for (uint32_t lane = 0; lane < x.lanes(); ++lane) {
        const bool is_true =
            !is_integer(element)
                ? holds(code.mode, load_real(Type(element), x.at(lane)), load_real(Type(element), y.at(lane)))
            : is_signed(element) ? holds(code.mode, x.integer(lane), y.integer(lane))
                                 : holds(code.mode, uint64_t(x.integer(lane)), uint64_t(y.integer(lane)));
        set_bit(result, lane * x.mask_bits(), is_true && x.is_on(mask, lane));
        const uint8_t of_mask = doubt_of(mask, lane * x.mask_bits());
        add_doubt(result, lane * x.mask_bits(),
                  x.is_on(mask, lane) ? std::max({x.doubt(lane), y.doubt(lane), of_mask}) : of_mask);
    }
    const Inputs inputs =
        function.under(mask, x.mask_bits(), Inputs().with(code.from, a).with(code.from, b).with(mask));
    *dst = result;
    function.issue(emulated(kLogic, element), inputs).reach(dst);
}

// A subtraction adds the complement, so its carry is set where nothing is borrowed.
void widen_sum(Code code, Vector* low, Vector* high, Predicate* carry, const Vector* a, const Vector* b,
               const Predicate* carried, const Predicate* mask, Site site) {
    function.step(site);
    const Value x(code.from, a), y(code.from, b);
    Value lows(code.to), highs(code.to);
    Predicate carries;
    for (uint32_t lane = 0; lane < x.lanes(); ++lane) {
        const uint32_t second = uint32_t(code.op == Op::kSubCarry ? ~y.integer(lane) : y.integer(lane));
        const bool comes_in = carried ? x.is_on(carried, lane) : code.op == Op::kSubCarry;
        const uint64_t whole = code.op == Op::kMull ? uint64_t(x.integer(lane) * y.integer(lane))
                                                    : uint64_t(uint32_t(x.integer(lane))) + second + comes_in;
        lows.set(lane, whole), highs.set(lane, whole >> 32);
        set_bit(carries, 4 * lane, whole >> 32 && x.is_on(mask, lane));
    }
    for (Value* part : {&lows, &highs}) part->add_doubts_of(x), part->add_doubts_of(y), part->keep_only(mask);
    const Inputs done =
        function.issue(high ? kIntegerProduct : kIntegerSum, Inputs().with(a).with(b).with(carried).with(mask));
    lows.write_to(low);
    high ? highs.write_to(high) : void(*carry = carries);
    done.reach(low), done.reach(high), done.reach(carry);
}

}  // namespace wbsim::reg
