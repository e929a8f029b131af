// What a file with no device code gets, precompiled.
#pragma once

#include "wbhost/standard.h"
#include "wbrt/calls.h"
