"""Which declarations are variables in UB."""

import pytest

from workbench.build.ub_arrays import marked, with_marks
from workbench.source import SourceTree


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("__ubuf__ float a[N * 2][sizeof(T)];", "WB_IN_UB(static) __ubuf__ float a[N * 2][sizeof(T)];"),
        (
            "static volatile __ubuf__ Pair<int, 2> a, b[n[0]];",
            "volatile WB_IN_UB(static) __ubuf__ Pair<int, 2> a, b[n[0]];",
        ),
        ("alignas(64) float __ubuf__ a[8];", "alignas(64) float WB_IN_UB(static) __ubuf__ a[8];"),
        ("extern __ubuf__ __align__(64) char a[];", "WB_IN_UB(dynamic) __ubuf__ __align__(64) char a[262144];"),
        ("\n#define TILE(a) __ubuf__ int a[4];\n", "#define TILE(a) WB_IN_UB(static) __ubuf__ int a[4];"),
        (
            "__ubuf__ int a[2] = {};",
            'static_assert(false, "an array in UB cannot have an initial value"); __ubuf__ int a[2] = {};',
        ),
    ],
)
def test_a_variable_is_marked(written, expected):
    assert (
        marked(f"void f() {{ g(); {written} }}".encode()).decode().split() == f"void f() {{ g(); {expected} }}".split()
    )


@pytest.mark.parametrize(
    "code",
    [
        "__ubuf__ float *a, *b[4];",
        "__ubuf__ float& a = b[0];",
        "a[0] = (__ubuf__ float*)b;",
        "void f(int a, __ubuf__ float b[4]);",
        "typedef __ubuf__ float Shared;",
        "using Shared = __ubuf__ float;",
        "// __ubuf__ float a[4];",
    ],
)
def test_anything_else_stays(code):
    assert marked(code.encode()) == code.encode()


def test_a_macro_may_stand_for_the_qualifier(tmp_path):
    (tmp_path / "names.h").write_text("#define SHARED __ubuf__\n")
    (tmp_path / "main.cpp").write_text('#include "names.h"\nvoid f() { SHARED float a[4]; }\n')
    tree = with_marks(SourceTree.load(tmp_path / "main.cpp"))
    assert b"WB_IN_UB(static) SHARED float a[4];" in tree.files[tree.main]
