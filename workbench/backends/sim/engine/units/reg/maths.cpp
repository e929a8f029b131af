// The maths that the 950's library makes of many register instructions. Results are rounded once from the exact value.
#include <cmath>

#include "units/reg/function.h"

namespace wbsim::reg {
namespace {

double real_result(Maths kind, double x, double y) {
    switch (kind) {
        case Maths::kSin:
            return std::sin(x);
        case Maths::kCos:
            return std::cos(x);
        case Maths::kAtan:
            return std::atan(x);
        case Maths::kErf:
            return std::erf(x);
        case Maths::kTanh:
            return std::tanh(x);
        case Maths::kFmod:
            return std::fmod(x, y);
        default:
            return std::pow(x, y);
    }
}

// A negative exponent leaves nothing of any base but 1 and -1.
int64_t whole_power(int64_t base, int64_t exponent) {
    if (exponent < 0) return base * base != 1 ? 0 : exponent & 1 ? base : 1;
    int64_t result = 1;
    for (; exponent; exponent >>= 1, base *= base) result *= exponent & 1 ? base : 1;
    return result;
}

}  // namespace

void evaluate(Maths kind, uint8_t steps, Format format, Vector* dst, const Vector* a, const Vector* b,
              const Predicate* mask, Site site) {
    function.step(site);
    const Value x(format, a), y(format, b);
    const Type type = type_of(format.element);
    Value result(format);
    for (uint32_t lane = 0; lane < result.lanes(); ++lane) {
        if (is_integer(format.element)) {
            result.set(lane, uint64_t(whole_power(x.integer(lane), y.integer(lane))));
        } else {
            const auto value = float(real_result(kind, load_real(type, x.at(lane)), load_real(type, y.at(lane))));
            narrow(type, &value, result.at(lane), 1);
        }
    }
    result.add_doubts_of(x), result.add_doubts_of(y);
    // Halves are widened into two registers.
    const Cost cost{kAnyAlu, uint8_t(result.size < 4 ? 2 : 1), kProduct.latency, steps};
    finish({Op::kMul, format, format, 0, 0, 0}, cost, result, dst, mask, Inputs().with(a).with(b));
}

}  // namespace wbsim::reg
