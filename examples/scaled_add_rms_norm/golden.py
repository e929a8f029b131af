"""What ScaledAddRmsNorm should give, in double precision."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def scaled_add_rms_norm(x1: Array, x2: Array, gamma: Array, alpha: float = 1.0, epsilon: float = 1e-6) -> Any:
    total = x1.astype(np.float64) + alpha * x2.astype(np.float64)
    return total / np.sqrt((total**2).mean(axis=-1, keepdims=True) + epsilon) * gamma.astype(np.float64)
