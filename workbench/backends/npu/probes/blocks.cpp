// y is x + addend, with its rows in reverse order.
#include "add.h"

extern "C" __global__ __aicore__ void wb_probe_blocks(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    AscendC::TPipe pipe;
    probe::Adder(pipe, data.count).Run(y, x, probe::OppositeBlock(), data.addend);
}
