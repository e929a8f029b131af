// The least that a unit test needs. The program runs the one test that its argument names.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "machine/chip.h"

using namespace wbsim;

inline std::map<std::string, void (*)()> tests;

#define TEST(name)                                       \
    void name();                                         \
    const bool name##_is_listed = (tests[#name] = name); \
    void name()

#define CHECK(...) ((__VA_ARGS__) ? void() : fail(__FILE__, __LINE__, #__VA_ARGS__))

[[noreturn]] inline void fail(const char* file, int line, const char* condition) {
    std::printf("%s:%d: %s is false\n", file, line, condition);
    std::exit(1);
}

inline bool near(double a, double b) { return std::fabs(a - b) < 1e-6; }

constexpr Pipe kLastPipe = Pipe(kPipes - 1);

// A chip of round figures, on which a cycle is a nanosecond and whatever is left out is free.
inline Parameters round_figures() {
    Parameters chip{};
    chip.vector_cores = 4, chip.clock_mhz = 1000, chip.queue_depth = 8, chip.ub_bytes = 4096;
    chip.l2_bytes = 1 << 20, chip.l2_ways = 16, chip.hbm_write_cost = 1;
    chip.shared_line_window_ns = 1000;
    chip.hbm_load_window_ns = 2000, chip.hbm_mixing_bytes = 4 << 20;
    chip.hbm_gb_s = 128, chip.l2_gb_s = 1024;
    chip.core_hbm_gb_s = 64, chip.core_l2_gb_s = 256, chip.core_store_gb_s = 256;
    return chip;
}

int main(int, char** arguments) { tests.at(arguments[1])(); }
