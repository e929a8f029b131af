// Two helpers that opbase offers, and that each ops-* repository also has in a namespace of its own.
#pragma once

#include "wbhost/core.h"

namespace Ops::Base {

inline bool IsRegbaseSocVersion(const gert::TilingContext*) { return wbhost::chip.arch == 3510; }
inline bool IsRegbaseSocVersion(const gert::TilingParseContext*) { return wbhost::chip.arch == 3510; }

// atvoss defines it again, so ours is in the runner.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);

}  // namespace Ops::Base
