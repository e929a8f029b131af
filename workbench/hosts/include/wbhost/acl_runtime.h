// What tilings use of ACL's runtime. Programs have the whole of it, in headers of their own.
#pragma once

#include "wbhost/platform.h"
#include "wbhost/system_log.h"

using aclError = int;
constexpr aclError ACL_SUCCESS = 0;

// No CANN is installed, so no version would be true.
inline aclError aclsysGetVersionNum(char*, int32_t*) { wbhost::refuse("aclsysGetVersionNum"); }
