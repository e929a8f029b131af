"""One call of an operator of vllm-ascend, with the answer that NumPy gives."""

from dataclasses import dataclass, field

import numpy as np
from ml_dtypes import bfloat16

CASES = {}


@dataclass
class Case:
    inputs: dict
    attrs: dict
    expected: list
    """One array for each output of the run. None is for one that this call leaves unwritten."""
    options: dict = field(default_factory=dict)
    """More arguments of `Project.launch`."""
    steps: int = 0
    """By how much an integer output may be off, where it is rounded from floats."""
    libraries: tuple = ()
    """The folders that its CMakeLists.txt gives with -I."""


def case(folder):
    """Registers a function that makes a `Case` from a random generator."""

    def register(make):
        CASES[folder] = make
        return make

    return register


def normal(rng, *shape, dtype=bfloat16):
    return rng.standard_normal(shape).astype(dtype)


def wide(*arrays):
    return [array.astype(np.float64) for array in arrays]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def inverse_rms(x, axis=-1, epsilon=1e-6):
    return 1 / np.sqrt((x**2).mean(axis, keepdims=True) + epsilon)


def quantised(x):
    """Each row in int8, with its scale."""
    scale = np.abs(x).max(-1) / 127
    return [np.rint(x / scale[..., None]), scale]


def hyper_connection(mixes, scale, base, x):
    """The mix of a token's four streams, the weights that spread it again, and Sinkhorn's matrix between streams."""
    pre, post, comb = np.split(mixes * np.repeat(scale, [4, 4, 16]) + base, [4, 8], axis=-1)
    comb, epsilon = np.exp(comb.reshape(-1, 4, 4)), 1e-6
    comb = comb / comb.sum(-1, keepdims=True) + epsilon
    for axis in [-2, *[-1, -2] * 19]:
        comb = comb / (comb.sum(axis, keepdims=True) + epsilon)
    return [np.einsum("ti,tid->td", sigmoid(pre) + epsilon, x), 2 * sigmoid(post), comb]
