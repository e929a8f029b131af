"""Runs one statement in a vector function on the 950. All the statements of a bench share one build."""

import re

import ml_dtypes
import numpy as np

from tests.backends.sim.calls.bench import Bench

PRELUDE = """
using namespace AscendC::Reg;
template <RegLayout kLayout, RoundMode kRound = RoundMode::UNKNOWN, SatMode kSaturation = SatMode::NO_SAT>
constexpr CastTrait kCast = {kLayout, kSaturation, MaskMergeMode::ZEROING, kRound};

// x, y and z hold the first register of a, b and c, and `mask` has the first p[0] lanes on. r is stored to d.
template <class To, class From, class Body>
__aicore__ void on_registers(uint64_t d, uint64_t a, uint64_t b, uint64_t c, uint32_t lanes, Body body) {
    __VEC_SCOPE__ {
        RegTensor<From> x, y;
        RegTensor<To> r;
        LoadAlign(x, (__ubuf__ From*)a), LoadAlign(y, (__ubuf__ From*)b), LoadAlign(r, (__ubuf__ To*)c);
        using Wider = std::conditional_t<(sizeof(To) > sizeof(From)), To, From>;
        MaskReg mask = UpdateMask<Wider>(lanes), all = CreateMask<uint8_t>();
        if (body(r, x, y, mask, all, (__ubuf__ To*)d, (__ubuf__ From*)a)) StoreAlign((__ubuf__ To*)d, r, all);
    }
}
"""
CALL = (
    "on_registers<{to}, {of}>((uint64_t)d.GetPhyAddr(), (uint64_t)a.GetPhyAddr(), (uint64_t)b.GetPhyAddr(), "
    "(uint64_t)c.GetPhyAddr(), p[0], [](auto& r, auto& x, auto& y, MaskReg& mask, MaskReg& all, auto* out, auto* in) "
    "{{ {statement}; return {stores}; }})"
)
CPP = {
    np.float32: "float",
    np.float16: "half",
    ml_dtypes.bfloat16: "bfloat16_t",
    ml_dtypes.float8_e4m3fn: "fp8_e4m3fn_t",
    ml_dtypes.float8_e5m2: "fp8_e5m2_t",
    np.complex64: "complex64",
    **{np.dtype(f"{u}int{bits}").type: f"{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64)},
}


class Examples:
    """A statement sees the registers `r`, `x` and `y`, the masks `mask` and `all`, and the pointers `out` and `in`.

    `r` starts as `before`, and is the result unless the statement uses `out`.
    """

    def __init__(self):
        self.rows = {}

    def add(self, statement, expected, x, y=(), before=(), lanes=256, rtol=0, to=None, of=None):
        expected = np.ascontiguousarray(expected).reshape(-1)
        to, of = to or CPP[expected.dtype.type], of or CPP[x.dtype.type]
        call = CALL.format(to=to, of=of, statement=statement, stores=int(not re.search(r"\bout\b", statement)))
        name = f"{statement} ({of} to {to}, {lanes})"
        assert name not in self.rows
        self.rows[name] = call, expected, rtol, {"a": x, "b": y, "c": before, "p": [lanes]}

    def check(self, name):
        call, expected, rtol, inputs = self.rows[name]
        bench = Bench({row[0]: row[0] for row in self.rows.values()}, PRELUDE)
        result = bench(call, np.float32, chip="950PR", **inputs).view(expected.dtype)
        if rtol:
            np.testing.assert_allclose(result[: expected.size], expected, rtol=rtol)
        else:
            np.testing.assert_array_equal(result[: expected.size].view(np.uint8), expected.view(np.uint8))
        assert not result[expected.size :].view(np.uint8).any(), "the call wrote past its result"


def first(values, lanes, others=0):
    return np.where(np.arange(len(values)) < lanes, values, others).astype(values.dtype)
