"""Softmax, the activations and ColonywiseScale. All are float32."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.chips import ChipLike
from workbench.ops.dispatch import dispatch
from workbench.ops.tuned import ConfigPath, Tuned


def softmax(x: Any, *, chip: ChipLike | None = None, impl: str = "auto", config: ConfigPath | None = None) -> Any:
    """Softmax over the last axis."""
    tuned = Tuned.of("softmax", chip, config)

    def kernel(x: NDArray[Any]) -> NDArray[Any]:
        columns = x.shape[-1] if x.ndim else 0
        return tuned.run({"x": x}, rows=x.size // max(columns, 1), columns=columns)

    return dispatch(impl, [x], kernel, lambda x: x.softmax(-1))


def relu(x: Any, *, chip: ChipLike | None = None, impl: str = "auto", config: ConfigPath | None = None) -> Any:
    """`max(x, 0)`, exactly."""
    return _activation("relu", [x], chip, impl, config)


def sigmoid(x: Any, *, chip: ChipLike | None = None, impl: str = "auto", config: ConfigPath | None = None) -> Any:
    """`1 / (1 + exp(-x))`, within 3e-3: the tuned kernel may use the approximate Reciprocal."""
    return _activation("sigmoid", [x], chip, impl, config)


def tanh(x: Any, *, chip: ChipLike | None = None, impl: str = "auto", config: ConfigPath | None = None) -> Any:
    """The hyperbolic tangent, within 6e-3: the tuned kernel may use the approximate Reciprocal."""
    return _activation("tanh", [x], chip, impl, config)


def add(x: Any, y: Any, *, chip: ChipLike | None = None, impl: str = "auto", config: ConfigPath | None = None) -> Any:
    """The sum of two tensors of one shape."""
    return _activation("add", [x, y], chip, impl, config)


def colonywise_scale(
    x: Any,
    coeff: Any,
    colony_dim: int,
    *,
    chip: ChipLike | None = None,
    impl: str = "auto",
    config: ConfigPath | None = None,
) -> Any:
    """`x` times one coefficient for each position on the axis `colony_dim`. `coeff` may be a list."""
    tuned = Tuned.of("colonywise_scale", chip, config)
    coefficients = np.array(coeff) if isinstance(coeff, list | tuple) else coeff
    if coefficients is not coeff and coefficients.dtype.kind in "fiu":
        coefficients = coefficients.astype(np.float32)

    def kernel(x: NDArray[Any], coeff: NDArray[Any]) -> NDArray[Any]:
        inputs = {"x": x, "coeff": coeff, "colony_dim": colony_dim}
        return tuned.run(inputs, shape=list(x.shape), colony_dim=colony_dim)

    def formula(x: Any, coeff: Any) -> Any:
        return (x.movedim(colony_dim, -1) * coeff.reshape(x.shape[colony_dim])).movedim(-1, colony_dim)

    return dispatch(impl, [x, coefficients], kernel, formula, on_host=(1,))


def _activation(function: str, operands: list[Any], chip: ChipLike | None, impl: str, config: ConfigPath | None) -> Any:
    tuned = Tuned.of("activations", chip, config)

    def kernel(*arrays: NDArray[Any]) -> NDArray[Any]:
        inputs = {"function": function, **dict(zip("xy", arrays, strict=False))}
        return tuned.run(inputs, function=function, size=arrays[0].size)

    return dispatch(impl, operands, kernel, lambda x, *rest: getattr(x, function)(*rest))
