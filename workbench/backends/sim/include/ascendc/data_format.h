// The formats of a tensor. Host headers include this too, so it depends on nothing.
#pragma once

#include <stdint.h>

namespace AscendC {
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
}
