"""The operators that use the cube: attention, its indexers, and matrix products with work on the vector cores."""

import numpy as np

from tests.corpus.vllm_ascend.case import Case, case, hyper_connection, inverse_rms, normal, quantised, sigmoid, wide
from workbench.hosts.project import TensorSpec

TOKENS, CONTEXT, PAGE, KEPT = 2, 256, 128, 2048
CHUNK, WITH_CATLASS = 64, ("third_party/catlass", "moe/common")


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def ranked(scores):
    """For each token, the places that it may see, best first, and then -1."""
    indices = np.full((1, TOKENS, 1, KEPT), -1, np.int32)
    for token, row in enumerate(scores):
        seen = CONTEXT - TOKENS + token + 1
        indices[0, token, 0, :seen] = np.argsort(-row[:seen], kind="stable")
    return indices


def paged(name_of_lengths="actual_seq_lengths_key"):
    return {name_of_lengths: np.int32([CONTEXT]), "block_table": np.int32([range(CONTEXT // PAGE)])}


def indexer(rng, dtype):
    """Small whole numbers, so that every score is exact. The last head breaks ties."""
    query, key = rng.integers(-1, 2, (1, TOKENS, 64, 128)), rng.integers(-1, 2, (CONTEXT, 128))
    weights = rng.integers(1, 4, (1, TOKENS, 64)).astype(np.float64)
    query[..., :2], query[..., -1, :], key[:, 0], key[:, 1] = 0, 0, *np.divmod(rng.permutation(CONTEXT), 16)
    query[..., -1, :2], weights[..., -1] = (16, 1), 1 / CONTEXT
    scores = np.einsum("th,thk->tk", weights[0], np.maximum(query[0] @ key.T, 0))
    pages = key.reshape(-1, PAGE, 1, 128)
    inputs = {"query": query.astype(dtype), "key": pages.astype(dtype), "weights": weights.astype(np.float16)}
    return inputs | paged(), ranked(scores)


@case("attention/lightning_indexer")
def lightning_indexer(rng):
    inputs, indices = indexer(rng, np.float16)
    return Case(inputs, {"layout_key": "PA_BSND"}, [indices, None])


@case("attention/lightning_indexer_vllm")
def lightning_indexer_vllm(rng):
    inputs, indices = indexer(rng, np.float16)
    return Case(inputs, {}, [indices])


@case("attention/lightning_indexer_quant")
def lightning_indexer_quant(rng):
    inputs, indices = indexer(rng, np.int8)
    inputs["query_dequant_scale"] = np.ones((1, TOKENS, 64), np.float16)
    inputs["key_dequant_scale"] = np.ones((CONTEXT // PAGE, PAGE, 1), np.float16)
    return Case(inputs, {}, [indices])


def sparse_attention(rng, query, key):
    """Each token attends to 64 places of the context. The value is the key without its rotary part."""
    chosen = np.array([rng.permutation(CONTEXT - TOKENS)[:64] for _ in range(TOKENS)])
    indices = np.full((1, TOKENS, 1, KEPT), -1, np.int32)
    indices[0, :, 0, :64] = chosen
    shares = softmax(np.einsum("thd,tkd->thk", query[0], key[chosen]) / 24)
    return indices, (shares @ key[chosen][..., :512])[None]


@case("attention/sparse_flash_attention")
def sparse_flash_attention(rng):
    query, key = normal(rng, 1, TOKENS, 16, 576, dtype=np.float16), normal(rng, 1, CONTEXT, 1, 576, dtype=np.float16)
    indices, output = sparse_attention(rng, *wide(query, key[0, :, 0]))
    plain, rotary = ([np.ascontiguousarray(one[..., part]) for one in (query, key)] for part in np.s_[:512, 512:])
    inputs = {"query": plain[0], "key": plain[1], "value": plain[1], "sparse_indices": indices}
    return Case(
        inputs | {"query_rope": rotary[0], "key_rope": rotary[1]}, {"scale_value": 1 / 24}, [output, None, None]
    )


@case("attention/kv_quant_sparse_flash_attention")
def kv_quant_sparse_flash_attention(rng):
    """A key is 512 bytes, its rotary part in half, and a scale for each 128 of the bytes."""
    query, rotary = normal(rng, 1, TOKENS, 16, 576, dtype=np.float16), normal(rng, CONTEXT, 64, dtype=np.float16)
    stored, scales = (
        rng.integers(-100, 100, (CONTEXT, 512), np.int8),
        np.float32(2.0 ** -rng.integers(5, 8, (CONTEXT, 4))),
    )
    key = np.hstack([stored * np.repeat(scales, 128, axis=1), rotary])
    indices, output = sparse_attention(rng, *wide(query, key))
    pages = np.hstack([stored, rotary.view(np.int8), scales.view(np.int8)]).reshape(-1, PAGE, 1, 656)
    inputs = {"query": query, "key": pages, "value": pages, "sparse_indices": indices} | paged("actual_seq_lengths_kv")
    attrs = {"key_quant_mode": 2, "value_quant_mode": 2, "attention_mode": 2, "layout_kv": "PA_BSND"}
    return Case(inputs, attrs | {"scale_value": 1 / 24}, [output, None, None])


@case("attention/compressor")
def compressor(rng):
    """Each 128 tokens become one. The rotation is by no angle."""
    shapes = {"x": (1, 256, 1024), "wkv": (512, 1024), "wgate": (512, 1024)}
    inputs = {name: (normal(rng, *shape) / 4).astype(np.float16) for name, shape in shapes.items()}
    inputs |= {"ape": normal(rng, 128, 512, dtype=np.float32), "norm_weight": normal(rng, 512, dtype=np.float16)}
    x, wkv, wgate, ape, gamma = wide(*inputs.values())
    groups = x.reshape(1, 2, 128, 1024)
    pooled = (softmax(groups @ wgate.T + ape, axis=2) * (groups @ wkv.T)).sum(2)
    inputs |= {"rope_sin": np.zeros((1, 2, 64), np.float32), "rope_cos": np.ones((1, 2, 64), np.float32)}
    inputs |= {"state_cache": np.zeros((3, 128, 1024), np.float32), "state_block_table": np.int32([[1, 2]])}
    attrs = {"cmp_ratio": 128, "coff": 1, "rotary_mode": 2, "state_cache_stride_dim0": 128 * 1024}
    outputs = {"cmp_kv": TensorSpec((1, 2, 512), np.float16)}
    return Case(
        inputs | {"start_pos": np.int32([0])}, attrs, [pooled * inverse_rms(pooled) * gamma, None], {"outputs": outputs}
    )


@case("moe/hc_pre")
def hc_pre(rng):
    """Its product is in HF32, so the weights have few enough bits to pass through that unchanged."""
    inputs = {"x": normal(rng, 16, 4, 4096), "hc_fn": np.float32(normal(rng, 24, 16384)) / 128}
    inputs |= {"hc_scale": normal(rng, 3, dtype=np.float32), "hc_base": normal(rng, 24, dtype=np.float32)}
    x, weights, scale, base = wide(*inputs.values())
    rows = x.reshape(16, -1)
    y, post, comb = hyper_connection(rows @ weights.T * inverse_rms(rows), scale, base, x)
    outputs = {"y": TensorSpec(y.shape, inputs["x"].dtype), "post": TensorSpec(post.shape, np.float32)}
    return Case(inputs, {}, [y, post, comb], {"outputs": outputs | {"comb_frag": TensorSpec(comb.shape, np.float32)}})


def decays(rng):
    """The logarithms of a gate's products, from the start of each chunk."""
    return np.float32(np.cumsum(-rng.uniform(0, 0.05, (1, 2, 2, CHUNK)), axis=-1))


@case("moe/chunk_fwd_o")
def chunk_fwd_o(rng):
    inputs = {name: normal(rng, 1, 2, 2 * CHUNK, 128, dtype=np.float16) for name in "qkv"}
    inputs |= {"h": normal(rng, 1, 2, 2, 128, 128, dtype=np.float16), "g": (g := decays(rng)).reshape(1, 2, -1)}
    q, k, v, h = (one.reshape(1, 2, 2, -1, 128) for one in wide(*(inputs[name] for name in "qkvh")))
    within = np.tril(q @ k.swapaxes(-1, -2) * np.exp(g[..., None] - g[..., None, :]))
    output = (q @ h * np.exp(g)[..., None] + within @ v).reshape(inputs["v"].shape) / 16
    outputs = {"o": TensorSpec(output.shape, np.float16)}
    return Case(inputs, {"scale": 1 / 16}, [output], {"outputs": outputs}, libraries=WITH_CATLASS)


@case("moe/chunk_gated_delta_rule_fwd_h")
def chunk_gated_delta_rule_fwd_h(rng):
    inputs = {name: normal(rng, 1, 2, 2 * CHUNK, 128, dtype=np.float16) / 16 for name in "kwu"}
    k, w, u = (one.reshape(1, 2, 2, CHUNK, 128) for one in wide(*inputs.values()))
    inputs |= {
        "g": (g := decays(rng)).reshape(1, 2, -1),
        "inital_state": normal(rng, 1, 2, 128, 128, dtype=np.float32) / 16,
    }
    states, values = [np.float64(inputs["inital_state"])], []
    for chunk in range(2):
        values.append(u[:, :, chunk] - w[:, :, chunk] @ states[-1])
        gate, last = g[:, :, chunk, :, None], g[:, :, chunk, -1, None, None]
        states.append(states[-1] * np.exp(last) + k[:, :, chunk].swapaxes(-1, -2) @ (values[-1] * np.exp(last - gate)))
    expected = {"h": np.stack(states[:2], axis=2), "v_new": np.concatenate(values, axis=2)}
    outputs = {name: TensorSpec(one.shape, np.float16) for name, one in expected.items()}
    outputs["final_state"] = TensorSpec(states[0].shape, np.float32)
    return Case(
        inputs, {"inital_state_stride0": 128}, [*expected.values(), None], {"outputs": outputs}, libraries=WITH_CATLASS
    )


def grouped_swiglu(rng):
    """Two experts, with weights in Nz."""
    x, weight = rng.integers(-8, 8, (48, 256), np.int8), rng.integers(-8, 8, (2, 256, 512), np.int8)
    weight_scale, x_scale = np.float32(rng.uniform(0.01, 0.1, (2, 512))), np.float32(rng.uniform(0.01, 0.1, 48))
    experts = np.repeat([0, 1], [20, 28])
    sums = np.einsum("mk,mkn->mn", np.float64(x), weight[experts]) * weight_scale[experts] * x_scale[:, None]
    gate, up = np.split(sums, 2, axis=-1)
    nz = np.ascontiguousarray(weight.reshape(2, 16, 16, 16, 32).transpose(0, 3, 1, 2, 4))
    inputs = {"x": x, "weight": nz, "weight_scale": weight_scale, "x_scale": x_scale, "group_list": np.int64([20, 48])}
    outputs = {"y": TensorSpec((48, 256), np.int8), "y_scale": TensorSpec((48,), np.float32)}
    return Case(inputs, {}, quantised(gate * sigmoid(gate) * up), {"outputs": outputs}, steps=1)


case("gmm/grouped_matmul_swiglu_quant")(grouped_swiglu)


@case("gmm/grouped_matmul_swiglu_quant_weight_nz_tensor_list")
def grouped_swiglu_of_lists(rng):
    made = grouped_swiglu(rng)
    made.inputs |= {name: list(made.inputs[name]) for name in ("weight", "weight_scale")}
    return made
