// A second operator in the folder. That it does not compile is no concern of the first.
#include "register/op_def_registry.h"

OP_ADD(PairBackward);
