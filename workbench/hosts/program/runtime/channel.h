// The line to the workbench, which holds device memory and runs the launches. process.py is its other end.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace wbrt {

// Sends a request's name and its parts, and waits for the answer.
std::string ask(const std::vector<std::string_view>& parts);

// A number as a part. The view lasts as long as the number does.
inline std::string_view part(const uint64_t& number) { return {reinterpret_cast<const char*>(&number), sizeof number}; }

template <class T>
T read_as(const std::string& answer) {
    T value;
    std::memcpy(&value, answer.data(), sizeof value);
    return value;
}

}  // namespace wbrt
