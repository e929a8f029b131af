#pragma once

#include <cstdint>

uint32_t BlocksFor(int64_t tensors);
