"""The operators that compute: norms, gates, quantisation, rotation and recurrences."""

import numpy as np

from tests.corpus.vllm_ascend.case import Case, case, hyper_connection, inverse_rms, normal, quantised, sigmoid, wide
from workbench.hosts.project import TensorSpec


@case("moe/add_rms_norm_bias")
def add_rms_norm_bias(rng):
    x1, x2, gamma, beta = (normal(rng, *shape, dtype=np.float16) for shape in [(96, 1024)] * 2 + [(1024,)] * 2)
    total = (x1 + x2).astype(np.float64)
    rstd = inverse_rms(total)
    return Case({"x1": x1, "x2": x2, "gamma": gamma, "beta": beta}, {}, [total * rstd * gamma + beta, rstd, total])


@case("attention/rms_norm_dynamic_quant")
def rms_norm_dynamic_quant(rng):
    inputs = {"x": normal(rng, 64, 512, dtype=np.float16), "gamma": normal(rng, 512, dtype=np.float16)}
    x, gamma = wide(*inputs.values())
    y, scale = quantised(x * inverse_rms(x) * gamma)
    rows, scales = TensorSpec(x.shape, np.int8), TensorSpec([64], np.float32)
    outputs = {"y1": rows, "y2": rows, "scale1": scales, "scale2": scales}
    return Case(inputs, {}, [y, None, scale, None], {"outputs": outputs}, steps=1)


@case("moe/dequant_swiglu_quant")
def dequant_swiglu_quant(rng):
    x = rng.integers(-100, 100, (64, 512), np.int32)
    weight_scale, activation_scale = np.float32(rng.uniform(0.01, 0.1, 512)), np.float32(rng.uniform(0.1, 1, (64, 1)))
    gate, up = np.split(x * np.float64(weight_scale) * activation_scale, 2, axis=-1)
    return Case(
        {"x": x, "weight_scale": weight_scale, "activation_scale": activation_scale},
        {"activate_left": True, "quant_mode": "dynamic"},
        quantised(gate * sigmoid(gate) * up),
        steps=1,
    )


@case("attention/fused_gdn_gating")
def fused_gdn_gating(rng):
    per_head = {name: normal(rng, 32, dtype=np.float32) for name in ("a_log", "dt_bias")}
    inputs = {"a": normal(rng, 100, 32), "b": normal(rng, 100, 32), **per_head}
    a, b, a_log, dt_bias = wide(*inputs.values())
    return Case(inputs, {}, [(-np.exp(a_log) * np.log1p(np.exp(a + dt_bias)))[None], sigmoid(b)[None]])


@case("attention/inplace_partial_rotary_mul")
def inplace_partial_rotary_mul(rng):
    angles = np.repeat(rng.uniform(0, 6, (48, 1, 1, 32)), 2, axis=-1)
    inputs = {
        "x": normal(rng, 48, 1, 8, 192, dtype=np.float16),
        "cos": np.float16(np.cos(angles)),
        "sin": np.float16(np.sin(angles)),
    }
    x, cos, sin = wide(*inputs.values())
    part = x[..., 128:]
    turned = np.stack([-part[..., 1::2], part[..., ::2]], axis=-1).reshape(part.shape)
    expected = np.concatenate([x[..., :128], part * cos + turned * sin], axis=-1)
    return Case(inputs, {"mode": 1, "partial_slice": [128, 192]}, [expected])


@case("moe/hc_pre_inv_rms")
def hc_pre_inv_rms(rng):
    """Its inference leaves an axis of size 0 on the output, so the output is given."""
    x, outputs = normal(rng, 48, 4, 4096), {"y": TensorSpec([48, 1], np.float32)}
    return Case({"x": x}, {}, [inverse_rms(x.astype(np.float64).reshape(48, -1))], {"outputs": outputs})


@case("moe/hc_post")
def hc_post(rng):
    inputs = {"x": normal(rng, 2, 24, 512), "residual": normal(rng, 2, 24, 4, 512)}
    inputs |= {"post": normal(rng, 2, 24, 4, dtype=np.float32), "comb": normal(rng, 2, 24, 4, 4, dtype=np.float32)}
    x, residual, post, comb = wide(*inputs.values())
    return Case(inputs, {}, [post[..., None] * x[:, :, None] + np.einsum("bsij,bsid->bsjd", comb, residual)])


@case("moe/hc_pre_sinkhorn")
def hc_pre_sinkhorn(rng):
    """At its model's width. With rows so short that two fit into UB, the kernel's strides are wrong."""
    shapes = {"mixes": (48, 24), "rsqrt": (48, 1), "hc_scale": (3,), "hc_base": (24,)}
    inputs = {name: normal(rng, *shape, dtype=np.float32) for name, shape in shapes.items()} | {
        "x": normal(rng, 48, 4, 4096)
    }
    mixes, rsqrt, scale, base, x = wide(*inputs.values())
    return Case(inputs, {}, hyper_connection(mixes * rsqrt, scale, base, x))


@case("moe/causal_conv1d")
def causal_conv1d(rng):
    """One step of decoding: each sequence's three earlier tokens are in its state."""
    shapes = {"x": (8, 1, 512), "weight": (4, 512), "bias": (512,), "convStates": (8, 3, 512)}
    inputs = {name: normal(rng, *shape, dtype=np.float16) for name, shape in shapes.items()}
    x, weight, bias, states = wide(*inputs.values())
    window = np.concatenate([states, x], axis=1)
    y = (window * weight).sum(1, keepdims=True) + bias
    return Case(
        inputs, {"activationMode": 1, "runMode": 1}, [y * sigmoid(y), window[:, 1:]], {"written": ["convStates"]}
    )


@case("attention/recurrent_gated_delta_rule")
def recurrent_gated_delta_rule(rng):
    """Four sequences of one token each."""
    inputs = {name: (normal(rng, 4, 2, 128) / 8).astype("bfloat16") for name in ("query", "key")}
    inputs |= {"value": normal(rng, 4, 2, 128), "beta": rng.random((4, 2)).astype("bfloat16")}
    inputs |= {"state": normal(rng, 4, 2, 128, 128), "g": np.float32(-rng.random((4, 2)))}
    query, key, value, beta, state, g = wide(*inputs.values())
    state = state * np.exp(g)[..., None, None]
    state += np.einsum("thv,thk->thvk", (value - np.einsum("thvk,thk->thv", state, key)) * beta[..., None], key)
    inputs |= {"actual_seq_lengths": np.int32([0, 1, 1, 1, 1]), "ssm_state_indices": np.arange(4, dtype=np.int32)}
    return Case(inputs, {"scale_value": 0.5}, [0.5 * np.einsum("thvk,thk->thv", state, query), state])
