"""The kernels that have a backward pass, as torch functions. Each is handed what runs its kernels."""

from collections.abc import Callable
from typing import Any

import torch

from workbench.ops.dispatch import call_kernel


def _call(kernel: Callable[..., Any], *tensors: Any) -> Any:
    return call_kernel(kernel, tensors, tensors[0].device)


class GraphSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, kernel: Callable[..., Any], backward: Callable[..., Any], src: Any, index: Any) -> Any:
        y = call_kernel(kernel, [src, index], src.device, on_host=(0,))
        ctx.backward_kernel = backward
        ctx.save_for_backward(y, index)
        return y

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, dy: Any) -> tuple[Any, ...]:
        y, index = ctx.saved_tensors
        return None, None, _call(ctx.backward_kernel, y, dy, index), None


class BiasSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, kernel: Callable[..., Any], backward: Callable[..., Any], *operands: Any) -> Any:
        y = _call(kernel, *operands)
        ctx.backward_kernel = backward
        ctx.shapes = [None if operand is None else operand.shape for operand in operands]
        ctx.save_for_backward(y)
        return y

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, dy: Any) -> tuple[Any, ...]:
        dx = _call(ctx.backward_kernel, *ctx.saved_tensors, dy)
        wanted = zip(ctx.shapes, ctx.needs_input_grad[2:], strict=True)
        return None, None, *(dx.sum_to_size(shape) if is_wanted else None for shape, is_wanted in wanted)


class Product(torch.autograd.Function):
    """Its gradients are products too, so the one function serves, to any order."""

    @staticmethod
    def forward(ctx: Any, multiply: Callable[..., Any], a: Any, b: Any) -> Any:
        ctx.multiply = multiply
        ctx.save_for_backward(a, b)
        return multiply(a, b)

    @staticmethod
    def backward(ctx: Any, dc: Any) -> tuple[Any, ...]:
        (a, b), (_, wants_a, wants_b) = ctx.saved_tensors, ctx.needs_input_grad
        da = ctx.multiply(dc, b.mT).sum_to_size(a.shape) if wants_a else None
        return None, da, ctx.multiply(a.mT, dc) if wants_b else None
