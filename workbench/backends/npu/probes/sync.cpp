// y is x + addend, with its rows in reverse order. Each block reads the row that another has just written.
#include "add.h"

extern "C" __global__ __aicore__ void wb_probe_sync(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    GM_ADDR shared = AscendC::GetUserWorkspace(workspace);
    AscendC::TPipe pipe;
    probe::Adder adder(pipe, data.count);
    adder.Run(shared, x, AscendC::GetBlockIdx(), data.addend);
    AscendC::SyncAll();
    adder.Run(y, shared, probe::OppositeBlock(), 0.0f);
}
