import pytest

from workbench.source.entries import find_entry
from workbench.source.structs import Field
from workbench.source.tiling import infer_tiling

OWN = "struct ScaleTiling { uint32_t total; };\n"


def inferred(reading):
    return infer_tiling(reading, find_entry(reading))


def test_fields_and_types_come_from_their_uses(read):
    use = inferred(
        read(
            """struct LocalTiling { int rows; };
            class K {
                K(const ScaleTilingData& t) : total_(t.total) {}
                void Init(const ScaleTilingData* __restrict data, LocalTiling& localTiling) {
                    this->factor = data->factor;  // data->old
                    int16_t rows = data->shape[2] + localTiling.rows;
                    for (int i = 0; i < 2; ++i) strides[i] = data->strides[i];
                    SoftMax(y, x, data->softmaxTiling);
                }
                bool flag;
                uint64_t first, total_;
                float factor;
                int64_t strides[2];
            };
            __global__ void scale(GM_ADDR x, GM_ADDR t0, GM_ADDR y) {
                GET_TILING_DATA(tiling, t0);
                auto& same = tiling;
                if (same.mode) K k(tiling);
            }"""
        )
    )
    assert (use.struct.name, use.parameter, use.is_inferred) == ("ScaleTilingData", "t0", True)
    assert use.struct.fields == (
        Field("total", "uint64_t"),
        Field("factor", "float"),
        Field("shape", "uint32_t", 3),
        Field("strides", "int64_t", 8),
        Field("softmaxTiling", "SoftMaxTiling"),
        Field("mode", "uint32_t"),
    )
    assert use.guesses[0] == "total is a uint64_t: it is copied to total_."
    assert use.guesses[-1] == "mode is a uint32_t: nothing shows its type."


@pytest.mark.parametrize(
    "entry",
    [
        "(GM_ADDR x, ScaleTiling tiling) {}",
        "(GM_ADDR x, __gm__ ScaleTiling* tiling) {}",
        "(GM_ADDR x, GM_ADDR tiling) { auto t = reinterpret_cast<__gm__ ScaleTiling*>(tiling); }",
        "(GM_ADDR x, GM_ADDR tiling) { ScaleTiling t; CopyTiling(&t, tiling); }",
        "(GM_ADDR x, GM_ADDR tiling) { REGISTER_TILING_DEFAULT(ScaleTiling); GET_TILING_DATA(t, tiling); }",
        "(GM_ADDR x, GM_ADDR tiling) { GET_TILING_DATA_WITH_STRUCT(ScaleTiling, t, tiling); }",
        "(GM_ADDR x, GM_ADDR tiling) { GET_TILING_DATA(t, tiling); f(t.total); }",
    ],
)
def test_the_sources_own_struct_is_preferred(read, entry):
    use = inferred(read(f"{OWN}__global__ void scale{entry}"))
    assert (use.struct.name, use.parameter, use.is_inferred, use.guesses) == ("ScaleTiling", "tiling", False, ())


def test_an_entry_may_have_no_tiling(read):
    assert inferred(read(OWN + "__global__ void scale(GM_ADDR x, uint32_t total) {}")) is None


@pytest.mark.parametrize(
    ("helper", "name"),
    [
        ("void Init(ScaleArguments* tilingData) { f(tilingData->total); }", "ScaleArguments"),
        ("template <class TILING> void Init(const TILING& t) { f(t.total); }", "TilingData"),
    ],
)
def test_the_struct_is_followed_into_a_helper(read, helper, name):
    entry = "__global__ void scale(GM_ADDR tiling) { GET_TILING_DATA(tiling_data, tiling); Init(tiling_data); }"
    struct = inferred(read(f"{helper}\n{entry}")).struct
    assert (struct.name, struct.fields) == (name, (Field("total", "uint32_t"),))
