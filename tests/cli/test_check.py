import pytest

from workbench import bundled, chips
from workbench.build.strict import strict_findings
from workbench.launch.binding import bind
from workbench.launch.survey import entry_names, survey
from workbench.source import SourceTree

HEAD = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
BUNDLED = [path for path in sorted(bundled.folder("kernels").glob("*/*")) if path.suffix in (".cpp", ".asc")]


@pytest.fixture
def check(cli, tmp_path):
    """Checks a source, and requires a finding at just the lines that end in `//! words of its message`."""

    def check(source, *options):
        path = tmp_path / "核 k.cpp"
        path.write_text(HEAD + source, encoding="utf-8")
        done = cli("check", path, "--json", *options)
        lines = enumerate((HEAD + source).splitlines(), 1)
        expected = {number: line.partition("//! ")[2] for number, line in lines if "//! " in line}
        findings = done.json["findings"]
        assert {(one["file"], one["line"]) for one in findings} == {(str(path), line) for line in expected}, findings
        for line, words in expected.items():
            assert any(words in one["message"] for one in findings if one["line"] == line), findings
        assert done.code == bool(expected)
        return done.json

    return check


def test_errors_are_at_the_users_lines_even_from_inside_our_headers(check):
    check(
        """__global__ __aicore__ void k(GM_ADDR x) {
            LocalTensor<int8_t> bytes;
            Exp(bytes, bytes, 8);  //! element type
            Dupilcate(bytes);  //! Dupilcate
        #if __NPU_ARCH__ == 3510
            MicroAPI::RegTensor<float> only_on_another_chip;
        #endif
        }"""
    )


def test_the_950s_calls_are_refused_by_name(check):
    report = check(
        """__global__ __aicore__ void k(GM_ADDR x) {
            MmadMx(x, x, x);  //! MmadMx is not supported
            MicroAPI::MaskReg mask;  //! MicroAPI
        }"""
    )
    assert report["findings"][0]["kind"] == "unsupported_call"
    assert "--chip 950PR" in report["findings"][1]["fix"]


def test_what_only_a_host_could_say_is_guessed_and_listed(check):
    report = check(
        """constexpr int TILE = 8;
        __aicore__ inline float Use(const ScaleTilingData* t) { float factor = t->factor; return factor; }
        template <typename T, int N>
        __global__ __aicore__ void k(GM_ADDR x, GM_ADDR index, GM_ADDR tiling) {
            GET_TILING_DATA(data, tiling);
            static_assert(std::is_same_v<DTYPE_X, half> && std::is_same_v<DTYPE_INDEX, int32_t> && TILE == N);
            if (TILING_KEY_IS(3)) Use(&data);
        }
        int main() { constexpr int N = 4; k<float, N><<<1, nullptr, stream>>>(a, b, c); }""",
        *("-DDTYPE_X=half", "--set", "TILE=4", "--no-strict"),
    )
    assert (report["entries"], report["strict"]) == (["k<float, 4>"], False)
    assert report["guesses"][:2] == ["The entry is k<float, 4>.", "DTYPE_INDEX is int32_t."]
    assert "ScaleTilingData is not in the source" in report["guesses"][2]


def test_the_strict_pass_finds_host_code_and_half_arithmetic(check):
    check(
        """#include <cmath>
        inline int Plain(int n) { return n; }
        int counter;
        __global__ __aicore__ void k(GM_ADDR x, int n, float f, half h) {
            Plain(n);  //! Plain, which is not marked __aicore__
            f = expf(f);  //! expf, which is not marked __aicore__
            n = counter;  //! the global variable counter
            uint16_t sizes[] = {n};  //! narrowing
            reinterpret_cast<float*>(x)[0] = f;  //! loses __gm__
            h = h * h;  //! `*` on half
            n = h > 0;  //! `>` on half
            h = half(float(h) * sqrt(f) + abs(f) + min(n, 1));
        }"""
    )


def test_the_strict_pass_finds_arithmetic_that_the_scalar_unit_lacks(check):
    check(
        """constexpr uint32_t SIZE = 8;
        template <typename T>
        __aicore__ inline float Mean(float sum, T count) {
            return sum / static_cast<float>(count);  //! unsigned integer and float
        }
        __global__ __aicore__ void k(__gm__ float* x, uint32_t n, float f) {
            double wide = f;  //! double at run time
            n = (uint32_t)f;  //! unsigned integer and float
            f = float(n);  //! unsigned integer and float
            f = (float)f / n + float(f > n);
            float fine = 0.5;
            x[0] = Mean(fine, n) + float(int32_t(n)) + SIZE + float(1.0 / 3);
        }"""
    )


def test_the_strict_pass_finds_constructs_that_the_device_lacks(check):
    check(
        """struct Solid {  //! virtual
            __aicore__ virtual int Size() { return 1; }
        };
        __aicore__ inline int Even(int n);
        __aicore__ inline int Odd(int n) { return n ? Even(n - 1) : 0; }
        __aicore__ inline int Even(int n) { return n ? Odd(n - 1) : 1; }  //! recursion
        template <int N> __aicore__ inline int Sum() { if constexpr (N) return N + Sum<N - 1>(); else return 0; }
        constexpr int Log2(int n) { return n > 1 ? 1 + Log2(n / 2) : 0; }
        __global__ __aicore__ void k(__gm__ float* x, int n, float f, bfloat16_t b) {
            Solid shape;
            auto plain = [&](int i) { return n + i; };  //! lambda
            auto marked = [&](int i) __aicore__ { return n + i; };
            constexpr int bits = Log2(8);
            n = shape.Size() + Odd(n) + Sum<3>() + plain(1) + marked(bits);
            f = static_cast<float>(b);  //! bfloat16 and float
            b = bfloat16_t(f);  //! bfloat16 and float
            b = bfloat16_t(0.5f);
            b = ToBfloat16(ToFloat(b));
            int* cell = new int;  //! heap
        }"""
    )


def test_the_strict_pass_takes_what_bisheng_takes(check):
    check(
        """__aicore__ inline void Say(__gm__ const char* text) { printf(text); }
        __aicore__ inline double NeverCalled(double x) { return x * x; }
        __global__ __aicore__ void k(__gm__ half* x, __gm__ bfloat16_t* b, uint8_t small, int64_t n) {
            printf("block %d of %s", 1, "k");
            Say("done");
            half first = *x;
            x[1] = first;
            x[2] = float(x[3]) + 1;
            b[0] = b[1];
            n = min(small, 1) + max(n, n);
            n = min(n, 32);  //! min of long and int
            n = max(1.0f, small);  //! max of float and int
        }"""
    )


def test_a_template_parameter_can_be_the_tiling_struct(check):
    report = check(
        """struct Even { uint32_t tiles; };
        template <typename Tiling>
        __global__ __vector__ void k(GM_ADDR x, Tiling tiling) { printf("%d", tiling.tiles); }
        void Launch() { k<Even><<<1, nullptr, stream>>>(x, Even{2}); }""",
        "--no-strict",
    )
    assert report["entries"] == ["k<Even>"]


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_bundled_kernel_passes_the_strict_pass(path, tmp_path):
    for entry in entry_names(SourceTree.load(path)):
        chip = chips.chip("950PR" if "simt" in path.stem else "910B3")
        found = survey(SourceTree.load(path), entry, chip=chip)
        assert strict_findings(bind(found.empty_launch(), chip), found.tiling_key, chip, tmp_path) == []


def test_bad_input_is_not_a_failed_kernel(cli, tmp_path):
    (tmp_path / "empty.cpp").touch()
    for name, message in (("absent.cpp", "No such file"), ("empty.cpp", "no kernel entry")):
        done = cli("check", tmp_path / name)
        assert (done.code, message in done.err) == (2, True)
