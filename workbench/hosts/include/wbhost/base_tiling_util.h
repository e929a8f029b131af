// Two helpers that opbase offers, and that each ops-* repository also has in a namespace of its own.
#pragma once

#include "wbhost/core.h"

namespace Ops::Base {

inline bool IsRegbaseSocVersion(const gert::TilingContext*) { return wbhost::chip.arch == 3510; }
inline bool IsRegbaseSocVersion(const gert::TilingParseContext*) { return wbhost::chip.arch == 3510; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one = {1};
    return shape.IsScalar() ? one : shape;
}

}  // namespace Ops::Base
