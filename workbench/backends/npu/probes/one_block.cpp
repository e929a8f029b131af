// y = x + 1 on 64 floats: the known-good kernel that proves a device.
#include "add.h"

extern "C" __global__ __aicore__ void wb_probe(GM_ADDR x, GM_ADDR y) {
    AscendC::TPipe pipe;
    probe::Adder(pipe, 64).Run(y, x, AscendC::GetBlockIdx(), 1.0f);
}
