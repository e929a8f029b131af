#include "op_host/shares.h"

uint32_t BlocksFor(int64_t tensors) { return tensors; }
