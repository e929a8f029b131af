// What an entry's body becomes on the host: it hands its arguments to the runtime. host_half.py writes the call.
#pragma once

#include "wbhost/platform.h"
#include "wbrt/calls.h"

namespace wbrt {

template <class T>
std::string type_name() {
    if constexpr (std::is_enum_v<T>) {
        return type_name<std::underlying_type_t<T>>();
    } else if constexpr (std::is_arithmetic_v<T>) {
        const char* kind = std::is_floating_point_v<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
        return std::is_same_v<T, bool> ? "bool" : kind + std::to_string(8 * sizeof(T));
    } else {
        return std::is_same_v<T, half> ? "float16" : std::is_same_v<T, bfloat16_t> ? "bfloat16" : "";
    }
}

template <class T>
Argument argument(const T& value) {
    const std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
    if constexpr (std::is_pointer_v<T>) {
        return {"pointer", type_name<std::remove_cv_t<std::remove_pointer_t<T>>>(), bytes};
    } else {
        return {type_name<T>().empty() ? "struct" : "number", type_name<T>(), bytes};
    }
}

template <class Place, class... Values>
void launch(const char* unit, const Values&... values) {
    launch(typeid(Place), unit, {argument(values)...});
}

// As in CANN's generated function, a struct is given by its address.
template <class Parameter>
Parameter fitted(const Loose& given) {
    if constexpr (std::is_pointer_v<Parameter>) {
        return Parameter(given.address);
    } else if constexpr (std::is_arithmetic_v<Parameter> || std::is_enum_v<Parameter>) {
        return Parameter(given.number);
    } else {
        if (!given.address && given.bytes.size() != sizeof(Parameter))
            wbhost::refuse("ACLRT_LAUNCH_KERNEL with an argument of another type than its parameter");
        return *static_cast<const Parameter*>(given.address ? given.address : (const void*)given.bytes.data());
    }
}

template <class... Parameters>
void call(void (*entry)(Parameters...), const std::vector<Loose>& given) {
    if (given.size() != sizeof...(Parameters)) wbhost::refuse("ACLRT_LAUNCH_KERNEL with a wrong number of arguments");
    auto next = given.begin();
    std::apply(entry, std::tuple<Parameters...>{fitted<Parameters>(*next++)...});
}

}  // namespace wbrt

#define WB_DEFINE_CALLER(entry)                      \
    extern const ::wbrt::Caller aclrtlaunch_##entry{ \
        [](const std::vector<::wbrt::Loose>& given) { ::wbrt::call(&entry, given); }};

#define WB_LAUNCH(...)  \
    struct wb_place {}; \
    ::wbrt::launch<wb_place>(__BASE_FILE__, ##__VA_ARGS__);
