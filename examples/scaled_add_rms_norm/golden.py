"""What ScaledAddRmsNorm should give, in double precision."""

import numpy as np


def scaled_add_rms_norm(x1, x2, gamma, alpha=1.0, epsilon=1e-6):
    total = x1.astype(np.float64) + alpha * x2.astype(np.float64)
    return total / np.sqrt((total**2).mean(axis=-1, keepdims=True) + epsilon) * gamma.astype(np.float64)
