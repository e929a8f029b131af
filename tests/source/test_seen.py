"""What a kernel sees when it runs is what was asked for, or the run is refused with the reason."""

import numpy as np
import pytest

import workbench as wb
from workbench.launch.arguments import TilingBytes
from workbench.toolchain.cache import cache_folder
from workbench.toolchain.compiler import Compiler


def entry(value, parameters="", body="", head=""):
    return f'\n{head} __global__ __aicore__ void k({parameters}) {{\n{body}\nAscendC::printf("%d", int({value})); }}\n'


@pytest.fixture
def seen(load):
    """The number that the kernel prints, or the message with which it is refused."""

    def seen(source, *arguments, chip="910B3", **options):
        tree = load(source, five="constexpr int N = 5;", six="constexpr int N = 6;")
        try:
            run = wb.Kernel(tree.main, **options).run(*arguments, chip=chip)
        except wb.WorkbenchError as error:
            return str(error)
        return int(run.log) if run.status == "ok" else f"{run.findings[0].line}: {run.findings[0].message}"

    return seen


def holds(found, expected):
    assert found == expected if isinstance(expected, int) else expected in str(found), found


ALIASES = "typedef uint16_t u16; using len_t = u16;\n"
CONSTANTS = {
    "an alias holds it": (ALIASES + "constexpr len_t N = 8;" + entry("N"), 65535, 65535),
    "an alias cannot": (ALIASES + "constexpr len_t N = 8;" + entry("N"), 65536, "2: the type of N (kernel.asc:2)"),
    "nor as text": (ALIASES + "constexpr len_t N{8};" + entry("N"), "1 << 16", "cannot hold 1 << 16"),
    "nor a fraction": (ALIASES + entry("N", body="const len_t N = 8;"), 2.5, "cannot hold 2.5"),
    "nor in a template": (
        "template <class T> struct S { static constexpr T N = 1; };" + entry("S<int8_t>::N"), 200, "cannot hold 200"),
    "half": ("constexpr half N = 1.0;" + entry("float(N)"), 70000, "cannot hold 70000"),
    "auto keeps its type": ("constexpr auto N = uint8_t(8);" + entry("sizeof(N) * 100 + N"), 9, 109),
    "auto cannot": ("constexpr auto N = uint8_t(8);" + entry("N"), 256, "cannot hold 256"),
    "a value known only at run time": (entry("N", body="int n = 3; const int N = n;"), "n * 2", 6),
    "a real macro stays real": ("#define N (1.0f / 4)" + entry("N / 2 * 10"), 1, 5),
    "a whole macro stays whole": ("#define N 8" + entry("N"), 2.5, "cannot hold 2.5"),
    "a macro of a constant": ("constexpr float F = 2;\n#define N (F)" + entry("N / 2 * 10"), 1, 5),
    "a macro picks the entry": (f"#define N 1\n#if N > 1{entry(2)}#else{entry(1, 'int n')}#endif", 2, 2),
    "an enumerator": ("enum { A, N = 8, B };" + entry("N * 100 + B"), 3, 304),
    "an enumerator cannot": ("enum E : uint8_t { N = 8 };" + entry("N"), 256, "cannot hold 256"),
    "the live one of two": ("#ifdef OLD\n#define N 1\n#else\nenum { N = 2 };\n#endif" + entry("N"), 3, 3),
    "two separate branches": (
        "#ifdef A\nconst int N = 1;\n#endif\n#ifndef A\nconst int N = 2;\n#endif" + entry("N"), 3, 3),
    "only a dead one": ("#ifdef OLD\n#define N 1\n#else\nint N = 2;\n#endif" + entry("N"), 3, "would change nothing"),
    "defined again": ("#define N 1\n#undef N\n#define N 2" + entry("N"), 3, "ambiguous"),
    "hidden by one that a macro makes": (
        "#define MAKE(name) constexpr int name = 2;\nconstexpr int N = 1;" + entry("N", body="MAKE(N)"), 3,
        "ambiguous: ::N at kernel.asc:2, ::k::N at kernel.asc:4"),
    "one statement of a marked line": (entry("n * 10 + m", body="int n, m;\nm = 4; n = 8;  // tunable: N"), 3, 34),
    "a marked variable cannot": (ALIASES + entry("n", body="len_t n;\nn = 8;  // tunable: N"), -1, "cannot hold -1"),
    "a marked statement": (entry("n", body="int n = 0;\nn += 8;  // tunable: N"), 3, "whole statement"),
    "a header named by a macro": ('#define IMPL "five.h"\n#include IMPL' + entry("N"), 7, 7),
    "a knob that names the header": ('#define H "five.h"\n#include H' + entry("N"), {"H": '"six.h"'}, 6),
    "a method outside its class": (
        "constexpr int N = 1; struct K { __aicore__ int f(); };\n__aicore__ int K::f() { const int N = 2; return N; }"
        + entry("K().f() * 10 + N"), {"K::f::N": 3}, 31),
    "a generator's line marks": ('#line 70 "made.in"\nconstexpr int N = 1;' + entry("N"), 3, 3),
    "a variable template": ("template <class T> constexpr T N = 1;" + entry("N<int8_t>"), 3, 3),
    "beside a scoped enumerator": ("enum class E { N = 1 };\nconstexpr int N = 2;" + entry("N + int(E::N)"), 3, 4),
    "a value that #if divides": ("const int N =\n#ifdef A\n1;\n#else\n2;\n#endif" + entry("N"), 3, "Unknown constant"),
    "text for a real macro": ("#define N 0.5f" + entry("N / 2 * 10"), "2 + 1", 15),
    "a marked parameter": ("template <\nint8_t M = 1  // tunable: N\n, int = 0> const int V = M;" + entry("V<>"), 3, 3),
    "one that a macro makes": ("#define MAKE(T, n, v) constexpr T n = (v);\nMAKE(int, N, 4)" + entry("N"), 5, 5),
    "a large literal's type": ("#define N 0xFFFFFFFF" + entry("N - 20 > 0"), 4, 1),
    "a larger one's": ("#define N 5000000000" + entry("sizeof(N)"), 4, 8),
    "a member named like the host's": (
        "struct K { static constexpr int ACL_X = 3; };\nconstexpr int N = K::ACL_X;" + entry("N"), {}, 3),
    "Windows and GBK": (("// 乗\n#define N 1 // 块" + entry("N")).replace("\n", "\r\n").encode("gbk"), 3, 3),
    "text keeps a macro's sign": ("#define N 8u" + entry("N - 20 > 0"), "2 * 2", 1),
    "and its width in #if": (
        "#define N 8ULL\n#define M (N + 1)\n#if M > 16" + entry("sizeof(N)") + "#endif", "0x10", 8),
    "text that a macro cannot hold": ("#define N 8" + entry("N"), "1L << 40", "cannot hold 1L << 40"),
    "text for a macro, known at run time": ("#define N 8" + entry("N + sizeof(N)", body="long n = 3;"), "n * 2", 10),
    "text for a list": ("#define N 1, 2\nconstexpr int A[] = {N};" + entry("A[0]"), "3, 4", 3),
    "text keeps an auto's type": ("constexpr auto N = uint16_t{8};" + entry("sizeof(N) + N"), "1 << 4", 18),
    "text that chooses an auto's type": ("constexpr auto N = int8_t();" + entry("sizeof(N)"), "long()", 8),
    "text that a marked variable cannot hold": (entry("n", body="uint8_t n = 4; // tunable: N"), "1 << 8", "cannot"),
    "a marked type": ("using D = half; // tunable: N" + entry("sizeof(D)"), "float", 4),
    "a marked field of an element": (entry("t[0].n", body="struct { int n; } t[1];\nt[0].n = 4; // tunable: N"), 3, 3),
    "a marked designated field": (entry("t.n", body="struct { int n; } t = {\n.n = 4, // tunable: N\n};"), 3, 3),
    "a narrow dead branch": (
        "#ifdef A\nconstexpr uint8_t N = 4;\n#else\nconstexpr int N = 8;\n#endif" + entry("N"), 300, 300),
    "a narrow live branch": (
        "#ifndef A\n#define N 4\n#else\n#define N 4.f\n#endif" + entry("N"), 2.5, "(kernel.asc:2) cannot hold 2.5"),
    "too large in every branch": (
        "#ifdef A\n#define N 1.f\n#else\n#define N 2.f\n#endif" + entry("N > 0"), 1e39, "cannot hold"),
    "an attribute after the name": ("constexpr int N __attribute__((unused)) = 4;" + entry("N"), 3, 3),
    "a member defined outside its class": (
        "struct K { static const int N; };\nconst int K::N = 4;" + entry("K::N"), {"K::N": 3}, 3),
    "after a raw string": ('constexpr auto S = R"(\n\n)";\nconstexpr int N = 4;' + entry("N"), 3, 3),
    "the host's, under a name that the kernel uses": (
        "int main() { const int N = 1; }" + entry("N", body="int N = 2;"), 3, "host code"),
    "under an #ifdef that nothing sets": ("#ifdef OLD\n#define N 1\n#endif" + entry("1"), 3, "would change nothing"),
    "any name of a standard header": (
        "#include <algorithm>\nconstexpr int A[] = {1, 5}, N = *std::max_element(A, A + 2);" + entry("N"), {}, 5),
    "names like the host's": (
        "namespace at { constexpr int ACL_ALIGN = 2; }\nconstexpr int N = at::ACL_ALIGN;" + entry("N"), {}, 2),
}  # fmt: skip


@pytest.mark.parametrize("name", CONSTANTS)
def test_constants(seen, name):
    source, value, expected = CONSTANTS[name]
    holds(seen(source, constants=value if isinstance(value, dict) else {"N": value}), expected)


@pytest.mark.parametrize(
    "elsewhere",
    [
        "int main() { const int N = 1; }",
        "#if __CCE_AICORE__ == 200\nconstexpr int N = 1;\n#endif",
        "#if ORIG_DTYPE_X == DT_FLOAT16\n#define N 1\n#endif",
    ],
)
def test_a_constant_of_the_host_or_of_another_launch_only_warns(load, elsewhere):
    run = wb.Kernel(load(elsewhere + entry(7, "GM_ADDR x")).main, constants={"N": 2}).run(np.zeros(1, np.float32))
    assert (run.status, run.log, [one.kind for one in run.findings]) == ("ok", "7", ["unused_constant"])


def test_prepared_gives_the_device_code_with_its_new_values(load):
    main = load("constexpr int N = 1; int main() {}" + entry("N")).main
    tree, found = wb.Kernel(main, constants={"N": 2}).prepared()
    assert (tree.files[main].splitlines()[0].strip(), found.name) == (b"constexpr int N = 2;", "k")


NESTED = """#include <array>
enum class Mode : uint8_t { A, B };
struct Base { uint8_t flag : 2; Mode mode; };
struct Pair { int16_t a; };
struct __attribute__((packed)) T : Base {
    std::array<std::array<uint16_t, 2>, 2> grid; struct { half h; } inner; Pair pairs[2];
};""" + entry("t.flag + int(t.mode) + t.grid[1][0] + float(t.inner.h) + t.pairs[1].a", "const T t")
FILLED = {
    "flag": 1,
    "mode": 20,
    "grid": [[0, 0], [300, 0]],
    "inner": wb.Tiling("Any", h=4000),
    "pairs": [wb.Tiling("Pair", a=0), wb.Tiling("Pair", a=10000)],
}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, 14321),
        ({"flag": 4}, "has 2 bits"),
        ({"mode": 256}, "cannot hold 256"),
        ({"grid": [1] * 5}, "holds 4 elements"),
        ({"inner": wb.Tiling("Any", h=1e6)}, "cannot hold"),
        ({"inner": 1}, "takes a wb.Tiling"),
        ({"pairs": [wb.Tiling("Pair", a=1 << 15)]}, "cannot hold 32768"),
    ],
)
def test_fields_have_the_compilers_types(seen, change, expected):
    holds(seen(NESTED, wb.Tiling("T", **FILLED | change)), expected)


def test_a_knob_may_change_a_fields_type(seen):
    source = "constexpr bool WIDE = false; struct T { std::conditional_t<WIDE, int32_t, int8_t> n; };" + entry(
        "t.n", "T t"
    )
    holds(seen(source, wb.Tiling("T", n=300)), "cannot hold 300")
    holds(seen(source, wb.Tiling("T", n=300), constants={"WIDE": True}), 300)


def test_parameters_have_the_compilers_types(seen):
    source = (
        ALIASES + "enum class E : int8_t {};" + entry("n + int(e) + t", "len_t n, E e, T t", head="template <class T>")
    )
    holds(seen(source, 100, 20, 3, entry="k<uint8_t>"), 123)
    holds(seen(source, 1 << 16, 0, 0, entry="k<uint8_t>"), "cannot hold 65536")
    holds(seen(source, 0, 0, 256, entry="k<uint8_t>"), "cannot hold 256")


def test_branches_follow_the_chip_and_the_tensors_types(seen):
    source = "#if __NPU_ARCH__ == 3510\n#if ORIG_DTYPE_X == DT_FLOAT16\nconst int N = 1;\n#else\nenum { M, N };\n#endif"
    source += entry("N", "GM_ADDR x") + "#endif"
    holds(seen(source, np.zeros(1, np.float16), constants={"N": 2}, chip="950PR"), 2)
    holds(seen(source, np.zeros(1, np.float32), constants={"N": 2}, chip="950PR"), "would change nothing")
    holds(seen(source, np.zeros(1, np.float16)), "no kernel entry")


def test_a_hosts_bytes_are_read_as_the_struct_that_the_kernel_registers(load):
    body = 'REGISTER_TILING_DEFAULT(A); REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR > 1", B); GET_TILING_DATA(t, p);'
    main = load(entry("t.n", "GM_ADDR p", body)).main
    for key, expected in ((1, "1"), (2, "2")):
        kernel = wb.Kernel(main, tiling_key=key)
        kernel.prelude = "struct A { int16_t n; }; struct B { int16_t pad[4], n; };"
        assert kernel.run(TilingBytes("", np.int16([1, 0, 0, 0, 2]).tobytes())).log == expected
    assert kernel.run(TilingBytes("", b"\1\0")).status != "ok"


def test_a_staged_layout_is_reported_at_the_real_files(load, tmp_path):
    main, other = load('#include "../other/n.h"' + entry("N")).main, tmp_path / "elsewhere"
    other.mkdir()
    (other / "n.h").write_text("using T = int8_t;\nconstexpr T N = 1;")
    stage = cache_folder("tests", tmp_path.parent.name, tmp_path.name, "own")
    stage.with_name("other").unlink(missing_ok=True)
    stage.with_name("other").symlink_to(other)
    assert wb.Kernel(main, include_dirs=[stage], constants={"N": 2}).run().log == "2"
    (found,) = wb.Kernel(main, include_dirs=[stage], constants={"N": 200}).run().findings
    assert (found.file, found.line) == (str(other / "n.h"), 2)


def test_a_new_number_is_built_without_reading_the_source_again(seen, monkeypatch):
    source, run, calls = "constexpr int N = 1; struct T { int n; };" + entry("N + t.n", "T t"), Compiler.run, []
    holds(seen(source, wb.Tiling("T", n=1), constants={"N": 2}), 3)
    monkeypatch.setattr(Compiler, "run", lambda *arguments: calls.append(arguments) or run(*arguments))
    number = int(np.random.default_rng().integers(1 << 30))  # one that is in no cache
    holds(seen(source, wb.Tiling("T", n=1), constants={"N": number}), number + 1)
    assert len(calls) == 3  # to optimise, to make machine code, and to link


@pytest.mark.parametrize("opening", ["namespace a {", "namespace {", 'extern "C" {', "struct A {"])
def test_absurd_nesting_is_refused(seen, opening):
    source = opening * 1500 + "static constexpr int N = 1;" + "};" * 1500 + entry(1)
    holds(seen(source, constants={"N": 2}), "more than 128 deep")
