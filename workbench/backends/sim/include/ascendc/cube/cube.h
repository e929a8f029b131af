// The cube core's calls. Only A2 and A3 have them here.
#pragma once

#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/loads.h"
#include "ascendc/cube/mmad.h"
#if __NPU_ARCH__ == 3510
#include "ascendc/cube/newer.h"
#else
#include "ascendc/cube/older.h"
#endif
