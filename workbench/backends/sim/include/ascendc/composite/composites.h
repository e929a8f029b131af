// Calls that the device builds from basic instructions, as these do, so that their scratch and their time count.
#pragma once

#include "ascendc/composite/activations.h"
#include "ascendc/composite/fill.h"
#include "ascendc/composite/functions.h"
#include "ascendc/composite/pattern_reduce.h"
#include "ascendc/composite/power.h"
#include "ascendc/composite/reshape.h"
#include "ascendc/composite/softmax.h"
#include "ascendc/composite/sort.h"
#include "ascendc/composite/whole_reduce.h"
