import tomllib

import numpy as np
import pytest

import workbench as wb

SOURCE = """
#include "shapes.h"
constexpr uint32_t BLOCKS = 4, TILE_BYTES = BLOCKS * 32;
constexpr uint8_t TILE = 128;
constexpr float EPSILON = 1e-5f;
namespace a { constexpr int ROWS = 3; }
namespace b { constexpr int ROWS = 2 * 4; }
struct Kernel {
    __aicore__ void Init(GM_ADDR from, GM_ADDR where, GM_ADDR to) {
        source.SetGlobalBuffer((__gm__ bfloat16_t*)from);
        places.SetGlobalBuffer((__gm__ DTYPE_IN*)where);
        target.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(to) + 8);
        DataCopy(target[0], local, 16);
    }
    GlobalTensor<int64_t> places;
};
__global__ __aicore__ void pick(GM_ADDR config, GM_ADDR in, GM_ADDR picked, GM_ADDR workspace, float lambda, Shapes t) {
    Kernel op;
    if (TILING_KEY_IS(2)) op.Init(config, in, picked);
}
"""


@pytest.fixture
def new(cli, tmp_path):
    folder = tmp_path / 'my "核" ops'
    (folder / "include").mkdir(parents=True)
    (folder / "include/shapes.h").write_text(
        "struct Inner { int n; }; struct Shapes { int16_t from[2]; Inner inner; };"
    )

    def new(source=SOURCE):
        (folder / "pick.asc").write_text(source)
        return cli("new", folder / "pick.asc", "-I", folder / "include", "--out", tmp_path / "out", "--json")

    return new


def knobs_of(text):
    return {knob["constant"]: knob["values"] for knob in tomllib.loads(text)["knobs"].values() if "constant" in knob}


def test_the_operator_lacks_only_its_todos(new, cli, tmp_path):
    written = new().json
    assert written["guesses"][-6:-3] == [
        "config is an input of bfloat16.",
        "in is an input of int64.",
        "picked is an output of float16.",
    ]
    unfinished = cli("run", written["space"])
    assert (unfinished.code, "fill in" in unfinished.err) == (2, True)

    host = tmp_path / "out/pick_host.py"
    host.write_text(host.read_text().replace('raise NotImplementedError(f"fill in {what}")', "return 1"))
    space = wb.Space.load(written["space"])
    (launch,) = space.plan(space.operator.inputs({"size": 8}, np.random.default_rng(0)), space.config())
    assert [type(one) for one in launch.args] == [np.ndarray, np.ndarray, wb.Out, wb.Workspace, np.float32, wb.Tiling]
    fields = launch.args[-1].fields
    assert (fields["from"].dtype, fields["inner"].fields) == (np.int16, {"n": 1})
    assert (launch.kernel.tiling_key, len(launch.kernel.sources.files)) == (2, 2)


def test_likely_constants_are_knobs_and_the_rest_are_comments(new, tmp_path):
    new()
    space = tmp_path / "out/pick.toml"
    active = {"TILE": [32, 64, 128], "a::ROWS": [3, 6, 12], "b::ROWS": [2, 4, 8, 16, 32]}
    assert knobs_of(space.read_text()) == active
    space.write_text(space.read_text().replace("# the_blocks", "the_blocks").replace("# epsilon", "epsilon"))
    assert knobs_of(space.read_text()) == {**active, "BLOCKS": [1, 2, 4, 8, 16], "EPSILON": [1e-5]}
    assert wb.Space.load(space).config().constants["BLOCKS"] == 4


def test_marked_lines_are_the_only_knobs_where_there_are_any(new, tmp_path):
    new(SOURCE + "using Shape = Pair<1, 2>; // tunable\nconstexpr int N = 2; // tunable: WIDTH\n")
    assert knobs_of((tmp_path / "out/pick.toml").read_text()) == {"Shape": ["Pair<1, 2>"], "WIDTH": [1, 2, 4, 8]}


def test_nothing_is_overwritten(new, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/pick.toml").write_text("mine")
    done = new()
    assert (done.code, "already there" in done.err) == (2, True)
    assert [(path.name, path.read_text()) for path in (tmp_path / "out").iterdir()] == [("pick.toml", "mine")]


def test_a_pure_simt_kernel_gets_its_threads_and_its_8_bit_floats(new, tmp_path):
    source = "__global__ void pick(float8_e4m3_t* x, float* y) { extern __ubuf__ float s[]; y[threadIdx.x] = s[0]; }"
    written = new(source).json
    host = tmp_path / "out/pick_host.py"
    host.write_text(host.read_text().replace('raise NotImplementedError(f"fill in {what}")', "return 64"))
    space = wb.Space.load(written["space"])
    (launch,) = space.plan(space.operator.inputs({"size": 8}, np.random.default_rng(0)), space.config())
    assert (launch.threads, launch.dynamic_ub_bytes, launch.args[0].dtype.name) == ((64, 1, 1), 64, "float8_e4m3fn")
