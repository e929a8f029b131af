// The formats that TransData converts between, and its scratch. Kernels and hosts both read this file.
#pragma once

#include "../../data_format.h"
#include "elementwise.h"

namespace AscendC {
struct TransDataConfig {
    DataFormat srcFormat, dstFormat;
};
}  // namespace AscendC

namespace wbsim::sizes {

// An NCDHW shape of 16-bit elements, with H x W as `plane`.
struct Volume {
    uint32_t n, c, d, plane;

    constexpr uint32_t samples() const { return round_up(n, 16); }
    constexpr uint32_t channels() const { return round_up(c, 16); }
    constexpr uint32_t padded_plane() const { return round_up(plane, 16); }

    constexpr uint32_t scratch_bytes(bool is_from_plain, bool is_fractal) const {
        const uint32_t slab = 2 * d * padded_plane(), sample = channels() * slab;
        if (!is_fractal) return sample + (is_from_plain ? slab : 512);
        if (is_from_plain) return samples() * sample + most_of(c * slab, 2 * d * plane * samples());
        return samples() * sample * (n == samples() && c == channels() ? 1 : 2);
    }
};

}  // namespace wbsim::sizes
