// Layout, a shape with its strides, and the part of the standard library that Ascend C has as AscendC::Std.
#pragma once

#include <tuple>
#include <utility>

#include "ascendc/types.h"

namespace AscendC {

namespace Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::bool_constant, std::decay, std::decay_t,
    std::declval, std::false_type, std::forward, std::get, std::index_sequence, std::integer_sequence,
    std::integral_constant, std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const,
    std::is_const_v, std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v, std::is_pointer,
    std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_void, std::is_void_v, std::make_index_sequence,
    std::make_integer_sequence, std::make_tuple, std::move, std::remove_const, std::remove_const_t, std::remove_cv,
    std::remove_cv_t, std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t,
    std::remove_volatile, std::remove_volatile_t, std::tie, std::true_type, std::tuple, std::tuple_element,
    std::tuple_size, std::tuple_size_v;

template <class T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <class T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || std::is_same_v<remove_cv_t<T>, half>;
template <class T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

}  // namespace Std

template <class... Sizes>
using Shape = Std::tuple<Sizes...>;
template <class... Steps>
using Stride = Std::tuple<Steps...>;

template <class... Places>
using Coord = Std::tuple<Places...>;

template <class... Places>
WB_INLINE constexpr Coord<Places...> MakeCoord(const Places&... places) {
    return {places...};
}
template <class... Sizes>
WB_INLINE constexpr Shape<Sizes...> MakeShape(const Sizes&... sizes) {
    return {sizes...};
}
template <class... Steps>
WB_INLINE constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
    return {steps...};
}

template <class Sizes, class Steps>
class Layout {
  public:
    WB_INLINE constexpr Layout(const Sizes& sizes = {}, const Steps& steps = {}) : sizes_(sizes), steps_(steps) {}
    WB_INLINE constexpr const Sizes& GetShape() const { return sizes_; }
    WB_INLINE constexpr const Steps& GetStride() const { return steps_; }
    // Of a flat layout.
    template <class... Places>
    WB_INLINE constexpr auto operator()(const Coord<Places...>& coord) const {
        return offset_of(coord, std::index_sequence_for<Places...>());
    }

  private:
    template <class Places, size_t... kAxes>
    WB_INLINE constexpr auto offset_of(const Places& coord, std::index_sequence<kAxes...>) const {
        return (... + (std::get<kAxes>(coord) * std::get<kAxes>(steps_)));
    }

    Sizes sizes_;
    Steps steps_;
};

template <class Sizes, class Steps>
WB_INLINE constexpr Layout<Sizes, Steps> MakeLayout(const Sizes& sizes, const Steps& steps) {
    return {sizes, steps};
}

}  // namespace AscendC
