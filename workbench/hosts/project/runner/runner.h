// The program that runs a project's host code: `runner REQUEST ANSWER DEADLINE_MS`. What it prints is the project's
// log. workbench/hosts/project/process.py writes the request, as words, and reads the answer, as JSON.
#pragma once

#include "wbhost/core.h"

namespace wbhost {

// The part of the project's code that is running, for the answer to a crash.
inline const char* step = "The host code's static initialisation";

const Functions& all_functions_of(const std::string& op);
std::string describe_definitions();
std::string describe_tiling_structs();
std::string infer(std::istream& request);
std::string tile(std::istream& request);

namespace json {

using Object = std::map<std::string, std::string>;

std::string of(const std::string& text);
std::string of(const Object& members);
std::string array(const std::vector<std::string>& items);
std::string of(double number);
inline std::string of(float number) { return of(double(number)); }
inline std::string of(const char* text) { return of(std::string(text)); }
inline std::string of(bool truth) { return truth ? "true" : "false"; }

template <class T, class = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
std::string of(T number) {
    return std::to_string(number);
}

template <class T>
std::string of(const std::vector<T>& values) {
    std::vector<std::string> items;
    for (const T& value : values) items.push_back(of(value));
    return array(items);
}

}  // namespace json
}  // namespace wbhost
