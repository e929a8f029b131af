import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.source import find_constants, override


def overridden(tree, **constants):
    return override(tree, constants).files[tree.main]


@pytest.mark.parametrize(
    ("template", "old", "value", "new"),
    [
        ("constexpr int32_t N = @;", "8", 16, "16"),
        ("static const uint32_t N=@; // N = 1;", "4 * 1024", np.int64(16), "16"),
        ("uint32_t constexpr N{@};", "8", 16, "16"),
        ("constexpr int N(@);", "8", 16, "16"),
        ("constexpr int A = f(1, 2), N = @, B = 3;", "Max<1, 2>::value", 16, "16"),
        ("constexpr int A = 1 < 2, N = @;", "1'000", 16, "16"),
        ("namespace a { class K { public: static constexpr int N = @; }; }", "8", 16, "16"),
        ("template <int M> void f(const int N = 2) { if constexpr (M) { constexpr int N = @; } }", "8", 16, "16"),
        ("constexpr float N = @;", "1e-16F", 0.5, "0.5F"),
        ("constexpr float N = @;", "0.5f", 2, "2.0f"),
        ("constexpr auto N = @;", "8U", 16, "16U"),
        ("constexpr int N = @;", "8", 16.0, "16"),
        ("constexpr bool N = @;", "false", np.True_, "true"),
        ("constexpr RoundMode N = @;", "RoundMode::CAST_NONE", "RoundMode::CAST_RINT", "RoundMode::CAST_RINT"),
        ("#ifndef N\n#  define N   @  /* bytes */\n#endif", "(4 * 8)", 16, "16"),
        ("#define N @", "8", "2 + 2", "(2 + 2)"),
        ("#define N @", "8", -1, "(-1)"),
        ("#define N @", "0.5f", 1e-5, "1e-05f"),
        ("#define N @", "float", "half", "half"),
        ("#define N @", "(1.0f / 4)", 1, "1.0f"),
        ("#define K 1024UL\n#define N @", "(4 * K)", 8, "8UL"),
        ("#define N @", "(SIZE / 2)", 8, "static_cast<decltype(SIZE / 2)>(8)"),
        ("enum class Sizes : int { A = 1, N = @, B };", "1 << 3", 16, "16"),
        ("rows = 8; n = @; cols = 2; // tunable: N", "8", 16, "16"),
        ("#define N @\nint a;", "1 + \\\r\n 2", 3, "3\\\r\n"),
        ("constexpr int N =\n @;", "1 +\n 2", 3, "3\n"),
        ("using N = @; // tunable", "Shape<1, 2>", "Shape<3, 4>", "Shape<3, 4>"),
        ("uint32_t rows = @; //tunable: N", "8", 16, "16"),
        ("constexpr int ROWS = @; // tunable: N\r\n", "8", 16, "16"),
        ("using S =\n  @; // tunable: N", "Shape<1, 2>", "Shape<3, 4>;", "Shape<3, 4>"),
        ("  @; // tunable: N", "int rows = 8", "long rows = 4;", "long rows = 4"),
        ("#if A\nconstexpr int N = @;\n#else\nconstexpr int N = @;\n#endif", "8", 16, "16"),
        ("#if 0\nconstexpr int N = 1;\n#endif\nconstexpr int N = @;", "8", 16, "16"),
        ('/* constexpr int N = 1; */ auto s = "constexpr int N = 2; //"; constexpr int N = @;', "8", 16, "16"),
        ('auto s = R"x(")\n#define N 1\n)x"; char c = \'"\'; constexpr int N = @;', "8", 16, "16"),
    ],
)
def test_only_the_value_changes(load, template, old, value, new):
    assert overridden(load(template.replace("@", old)), N=value) == template.replace("@", new).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_encodings_and_line_ends_survive(load, encoding, line_end):
    # In GBK, the second byte of 乗 is a backslash.
    template = "#define A @ // 分块 乗\nconstexpr int B = @; /* 大小 */\n".replace("\n", line_end)
    tree = load(template.replace("@", "8").encode(encoding))
    assert overridden(tree, A=16, B=16) == template.replace("@", "16").encode(encoding)


def test_headers_are_overridden_in_memory_only(load):
    tree = load('#include "a.h"\n', a="constexpr int N = 8;")
    header = tree.main.with_name("a.h")
    assert override(tree, {"N": 4}).files[header] == b"constexpr int N = 4;"
    assert tree.files[header] == header.read_bytes() == b"constexpr int N = 8;"


def test_a_qualified_name_picks_one(load):
    source = "constexpr int N = 1;\nnamespace a { struct K { void f() { constexpr int N = 2; } }; }"
    tree = load(source)
    assert overridden(tree, **{"f::N": 4, "::N": 3}) == source.replace("1", "3").replace("2", "4").encode()
    with pytest.raises(WorkbenchError, match="both set"):
        override(tree, {"f::N": 4, "K::f::N": 5})


def test_an_absent_name_gets_a_suggestion(load):
    with pytest.raises(WorkbenchError, match="Did you mean 'TILE'"):
        override(load("constexpr int TILE = 8; // constexpr int TILES = 1;"), {"TILES": 4})


@pytest.mark.parametrize("value", [2.5, -1, 256, None, [1], float("nan"), "", "1\n+2", "1 // a", "1; int a", "(1"])
def test_bad_values_are_refused(load, value):
    with pytest.raises(WorkbenchError, match=r"^N (must be|is a uint8_t)"):
        override(load("constexpr uint8_t N = 8;"), {"N": value})


def test_constants_are_described(load):
    tree = load(
        "#define GUARD\n#define F(x) x\n#define A 1\nconstexpr int f() { return 1; }\nconst float B = 2; // tunable"
    )
    assert [(c.name, c.kind, c.type, c.value, c.line) for c in find_constants(tree)] == [
        ("A", "define", "", "1", 3),
        ("B", "tunable", "float", "2", 5),
    ]


def test_a_literal_among_the_template_arguments_of_an_alias_is_named_by_its_place(load):
    source = "using Tile = Pick<N, Shape<@, (1 << 4), 256>, true>;"
    tree = load(source.replace("@", "128u"))
    found = {one.name: one.value for one in find_constants(tree)}
    assert found == {"Tile[0]": "128u", "Tile[1]": "256", "Tile[2]": "true"}
    assert overridden(tree, **{"Tile[0]": 64}).decode() == source.replace("@", "64u")
