"""The operators that choose and move: expert routing, the KV cache and speculative decoding."""

from dataclasses import replace

import numpy as np

from tests.corpus.vllm_ascend.case import Case, case, normal, sigmoid
from workbench.hosts.project import TensorSpec


@case("moe/moe_gating_top_k")
def moe_gating_top_k(rng):
    """The eight experts of highest biased score, weighted by their plain scores."""
    x, bias = normal(rng, 48, 128, dtype=np.float32), normal(rng, 128, dtype=np.float32) / 8
    scores = sigmoid(np.float64(x))
    experts = np.argsort(-(scores + bias), axis=-1)[:, :8]
    weights = np.take_along_axis(scores, experts, axis=-1)
    attrs = {"k": 8, "norm_type": 1, "routed_scaling_factor": 2.5, "out_flag": True}
    return Case({"x": x, "bias": bias}, attrs, [2.5 * weights / weights.sum(-1, keepdims=True), experts, scores])


@case("moe/moe_gating_top_k_hash")
def moe_gating_top_k_hash(rng):
    """With no table to look experts up in, it is the same operator. It infers nothing."""
    shapes = {"y": ([48, 8], np.float32), "expert_idx": ([48, 8], np.int32), "out": ([48, 128], np.float32)}
    return replace(moe_gating_top_k(rng), options={"outputs": {name: TensorSpec(*one) for name, one in shapes.items()}})


@case("moe/moe_init_routing_custom")
def moe_init_routing_custom(rng):
    x, experts = normal(rng, 64, 256, dtype=np.float16), rng.integers(0, 16, (64, 4), np.int32)
    order = np.argsort(experts.ravel(), kind="stable")
    attrs = {
        "active_num": 256,
        "expert_num": 16,
        "active_expert_range": [0, 16],
        "expert_tokens_num_type": 1,
        "expert_tokens_num_flag": True,
    }
    expected = [x[order // 4], np.argsort(order), np.bincount(experts.ravel(), minlength=16), None]
    return Case({"x": x, "expert_idx": experts}, attrs, expected)


@case("moe/scatter_nd_update_v2")
def scatter_nd_update_v2(rng):
    var, updates = normal(rng, 512, 64, dtype=np.float16), normal(rng, 100, 64, dtype=np.float16)
    rows, expected = np.int32(rng.permutation(512)[:100]), var.copy()
    expected[rows] = updates
    return Case({"var": var, "indices": rows[:, None], "updates": updates}, {"strides": [64, 1]}, [expected])


@case("attention/store_kv_block")
def store_kv_block(rng):
    key, cache = normal(rng, 40, 1, 128, dtype=np.float16), normal(rng, 8, 16, 1, 128, dtype=np.float16)
    groups = np.zeros((3, 40), np.int32)
    groups[:, :3] = [[16, 16, 8], [0, 16, 32], [80, 16, 48]]
    expected = cache.copy()
    for length, source, slot in groups.T[:3]:
        expected.reshape(-1, 1, 128)[slot : slot + length] = key[source : source + length]
    inputs = {
        "keyIn": key,
        "keyCacheIn": cache,
        **dict(zip(("groupLen", "groupKeyIdx", "groupKeyCacheIdx"), groups, strict=True)),
    }
    return Case(inputs, {"blockSize": 16}, [key, expected, *groups])


@case("attention/reshape_and_cache_bnsd")
def reshape_and_cache_bnsd(rng):
    key, cache = rng.integers(0, 256, (2, 24, 32), np.uint8), rng.integers(0, 256, (4, 2, 16, 32), np.uint8)
    slots, expected = np.arange(16, 40, dtype=np.int32), cache.copy()
    expected[slots // 16, :, slots % 16] = key.swapaxes(0, 1)
    inputs = {"keyIn": key.reshape(48, 32), "keyCacheIn": cache, "slotMapping": slots, "seqLen": np.int32([24])}
    return Case(inputs, {}, [expected], {"outputs": {"keyCacheOut": "keyCacheIn"}})


@case("moe/transpose_kv_cache_by_block")
def transpose_kv_cache_by_block(rng):
    """Two layers. Each chosen block was filled from two senders, one after the other, and is interleaved by token."""
    caches, blocks = [normal(rng, 6, 32, 4, 64, dtype=np.float16) for _ in range(4)], np.int64([4, 1, 2])
    expected = [cache.copy() for cache in caches]
    for cache in expected:
        cache[blocks] = cache[blocks].reshape(3, 2, 32, -1).swapaxes(1, 2).reshape(3, 32, 4, 64)
    attrs = {"blockSize": 32, "headNum": 4, "headDim": 64, "splitNum": 2, "layerNum": 2}
    return Case({"KCache": caches[:2], "VCache": caches[2:], "blockIDs": blocks}, attrs, [*expected, blocks])


@case("attention/compressor_metadata")
def compressor_metadata(rng):
    """Two requests of 64 and 32 tokens, from position 0. Each run of four tokens gives one row."""
    cos, sin = normal(rng, 256, 64, dtype=np.float32), normal(rng, 256, 64, dtype=np.float32)
    rows = np.concatenate([np.arange(16), np.arange(8)])
    inputs = {"ropeCos": cos, "ropeSin": sin, "cuSeqlens": np.int32([0, 64, 96]), "startPos": np.int32([0, 0])}
    table = TensorSpec((24, 1, 1, 64), np.float32)
    return Case(
        inputs | {"kvBlockTable": np.int32([[3, 0], [5, 0]])},
        {"kvBlockSize": 128, "slotMappingFormat": 1, "cmpRatio": 4, "actualNumReqs": 2},
        [cos[4 * rows, None, None], sin[4 * rows, None, None], 128 * np.repeat([3, 5], [16, 8]) + rows],
        {"outputs": {"compressCos": table, "compressSin": table, "slotMapping": TensorSpec([24], np.int32)}},
    )


@case("moe/copy_and_expand_eagle_inputs")
def copy_and_expand_eagle_inputs(rng):
    """Six requests of ten accepted tokens. Each gains its next token and two masked ones."""
    tokens, following = rng.integers(1000, 9000, (6, 10), np.int32), rng.integers(1000, 9000, 6, np.int32)
    first, starts = rng.integers(0, 50, (6, 1), np.int32), np.arange(0, 70, 10, dtype=np.int32)
    inputs = {"target_token_ids": tokens.ravel(), "target_positions": np.int32(first + np.arange(10)).ravel()}
    inputs |= {"next_token_ids": following, "query_start_loc": starts, "query_end_loc": starts[1:] - 1}
    attrs = {"padding_token_id": 0, "parallel_drafting_token_id": 100, "num_padding_slots_per_request": 3}
    expected = [
        np.hstack([tokens, following[:, None], np.full((6, 2), 100)]),
        first + np.arange(13),
        np.zeros(78),
        np.tile(np.arange(13) > 10, 6),
        np.arange(78).reshape(6, 13)[:, 10:],
    ]
    return Case(inputs, attrs | {"shift_input_ids": False, "total_input_tokens": 60}, [*map(np.ravel, expected), None])


@case("attention/ngram_spec_decode")
def ngram_spec_decode(rng):
    """Each text ends, with its sampled token, in the three tokens at 10, so the draft is what follows those."""
    texts = rng.permutation(8 * 128).astype(np.int32).reshape(8, 128)
    texts[:, 98:100] = texts[:, 10:12]
    sampled, grown = texts[:, 12:13].copy(), texts.copy()
    grown[:, 100:101] = sampled
    shapes = {"nextTokenIds": [8], "draftTokenIds": [8, 4], "numValidDraftTokens": [8]}
    outputs = {name: TensorSpec(shape, np.int32) for name, shape in shapes.items()}
    inputs = {"tokenIds": texts, "numTokensNoSpec": np.full(8, 100, np.int32), "sampledTokenIds": sampled}
    return Case(
        inputs | {"discardRequestMask": np.zeros(8, np.int32)},
        {"vocab_size": 2000, "min_n": 3, "max_n": 5, "k": 4},
        [sampled[:, 0], texts[:, 13:17], np.full(8, 4), grown, sampled],
        {"written": ["tokenIds", "sampledTokenIds"], "outputs": outputs},
    )
