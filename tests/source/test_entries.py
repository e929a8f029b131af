import pytest

from workbench.errors import WorkbenchError
from workbench.source.entries import find_entry, typed
from workbench.source.keys import key_for

TEMPLATED = """
namespace sizes { constexpr int WIDE = 8 << 3; }
ASCENDC_TPL_ARGS_DECL(Add,
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_FLOAT),
    ASCENDC_TPL_UINT_DECL(TILE, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 2, 4, WIDE),
    ASCENDC_TPL_BOOL_DECL(SPLIT, 0, 1),
);
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(
    ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT), ASCENDC_TPL_UINT_SEL(TILE, ASCENDC_TPL_UI_LIST, 4, 2),
    ASCENDC_TPL_BOOL_SEL(SPLIT, 1)));
template <typename T, int TILE = (8 > 4), bool SPLIT = false>
__global__ __aicore__ void add(GM_ADDR x) {}
"""


@pytest.mark.parametrize(
    ("source", "expression"),
    [
        ('extern "C" __global__ __aicore__ void add(@) {}', "add"),
        (
            '#ifdef __cplusplus\nextern "C" {\n#endif\n__global__ __vector__ void add(@) {}\n#if 1\n}\n#endif',
            "add",
        ),
        ("__attribute__((aiv)) __global__ __mix__(0, 1) void\nadd (@)\n{}", "add"),
        ("namespace a::b { namespace { __aicore__ __global__ void add(@) {} } }", "a::b::add"),
        ("__global__ void add(@);\n// __global__ void old() {}\n__global__ void add(@) {}", "add"),
        ("#if A\n__global__ void add() {}\n#else\n__global__ void add(@) {}\n#endif", "add"),
        ("#if A\n__global__ void add(@) {\n#else\n__global__ void add(@) {\n#endif\n}", "add"),
        ("#if 0\n__global__ void old() {}\n#else\n__global__ void add(@) {}\n#endif", "add"),
        ('#define KERNEL extern "C" __global__ __aicore__\nKERNEL void add(@) {}', "add"),
        ("#define ARGS @\n#define NAME add\n__global__ void NAME(ARGS) {}", "add"),
        ('auto s = R"(\n__global__ void old() {}\n)";\n__global__ void add(@) {}', "add"),
        ("#define ENTRY(name) __global__ void name\nENTRY(add)(@) {}", "add"),
        ("#define MAKE(T) __global__ void add_##T(@) {}\nMAKE(half)\nint a;", "add_half"),
    ],
)
def test_the_only_entry_is_found(read, source, expression):
    entry = find_entry(read(source.replace("@", "GM_ADDR x, __gm__ float *y /* out, */, const Pair<int, 2> t")), None)
    assert entry.expression == expression
    assert [(p.name, p.type, p.is_pointer) for p in entry.parameters] == [
        ("x", "GM_ADDR", True),
        ("y", "__gm__ float *", True),
        ("t", "const Pair<int, 2>", False),
    ]


def test_several_entries_need_a_name(read):
    reading = read(
        '#include "a.h"\n__global__ void one(void) {}', a="using P = float*;\n\n__global__ void two(P, int) {}"
    )
    two = typed(reading, find_entry(reading, "two"))
    assert (two.file.name, two.line, [p.is_pointer for p in two.parameters]) == ("a.h", 3, [True, False])
    assert find_entry(reading, "one", 3).parameters == ()
    for name, message in [
        (None, "several entries.*two, one"),
        ("tow", "Did you mean 'two'"),
        ("one<1>", "not a templ"),
    ]:
        with pytest.raises(WorkbenchError, match=message):
            find_entry(reading, name)
    with pytest.raises(WorkbenchError, match="no kernel entry"):
        find_entry(read("void f() {}"), None)


@pytest.mark.parametrize(
    ("entry", "key", "expression"),
    [
        ("add<float, 8>", None, "add<float, 8>"),
        (None, {"T": "half"}, "add<half>"),
        (None, {"SPLIT": True, "T": "half"}, "add<half, (8 > 4), true>"),
        (None, 0, "add<float, 2, false>"),
        ("add", 1 | 3 << 8 | 1 << 12, "add<half, 64, true>"),
    ],
)
def test_template_arguments(read, entry, key, expression):
    assert find_entry(read(TEMPLATED), entry, key).expression == expression


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (None, "no value for T"),
        ({"T": "half", "TIEL": 1}, "Did you mean 'TILE'"),
        (2, "gives T the code 2"),
        (4 << 8, "gives TILE the code 4"),
        (1 << 13, "more bits"),
        (-1, "whole number"),
    ],
)
def test_bad_tiling_keys(read, key, message):
    with pytest.raises(WorkbenchError, match=message):
        find_entry(read(TEMPLATED), None, key)


def test_keys_are_made_from_arguments_or_from_the_first_selection(read):
    reading = read(TEMPLATED)
    assert key_for(reading, ["half", "64", "true"]) == 1 | 3 << 8 | 1 << 12
    assert key_for(reading, ["half", "5", "true"]) is None
    assert key_for(reading) == 2 << 8 | 1 << 12
