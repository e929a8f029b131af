import itertools
import json
import subprocess

from workbench.export.config import TunedConfig
from workbench.export.header import literal

ODD_TEXT = 'a"b\\??/\n#error 汉'


def test_the_compiled_header_agrees_with_the_json(toy, script):
    shapes = [("float16", [2, 2048]), ("float16", [64, 1024]), ("float16", [4, 4, 256]), (ODD_TEXT, [8, 512])]
    workloads = [
        {"name": f"w{n}", "dtype": dtype, "shape": shape, "switch": 3} for n, (dtype, shape) in enumerate(shapes)
    ]
    knobs = {
        "tile": {"values": [256, 1024], "constant": "TILE"},
        "blocks": [2, 32],
        "double": [0.5],
        "模式": {"values": [ODD_TEXT], "when": "blocks == 2"},
    }
    toy.edit("host.py", 'workload["size"]', 'int(np.prod(workload["shape"]))')
    toy.space(knobs=knobs, workloads=workloads, constraints=[], objective={"stop_early": False})
    script.latency_us = lambda call: (
        1 + ((call.blocks == 32) != (call.size > 5000)) + ((call.tile == 256) != (call.size > 5000))
    )
    study = toy.tune(4)
    study.export(toy.folder / "tuned.h", "header")
    config = TunedConfig.load(study.export(toy.folder / "tuned.json"))
    assert len(config.ranges) == 4
    assert {(one.tiling_key, one.constants["TILE"]) for one in config.ranges} == {(0, 256), (0, 1024)}

    probes = [[rows, columns] for rows in (1, 2, 8, 11, 12, 32, 64, 65) for columns in (512, 1024, 1025, 2048, 2049)]
    socs = ["Ascend910B3", "Ascend910B1", "Ascend310B1"]
    queries = list(itertools.product(socs, ["float16", "float", ODD_TEXT], [*probes, [4, 4, 256], [4096]]))
    calls = "\n".join(
        f"show({literal(soc)}, {literal(dtype)}, {{{str(shape)[1:-1]}}});" for soc, dtype, shape in queries
    )
    (toy.folder / "main.cpp").write_text(
        """#include "tuned.h"
        #include <initializer_list>
        #include <stdio.h>
        static void show(const char* soc, const char* dtype, std::initializer_list<int64_t> shape) {
            const auto c = double_tuned::Lookup(soc, dtype, shape.begin(), shape.size(), 3);
            if (!c.matched) { puts("null"); return; }
            printf("[%d, %u, %d, %d, %g, %d]\\n", c.tuned_here, c.blocks, int(c.tiling_key), int(c.knobs.tile),
                   c.knobs.double_, int(double_tuned::kConstants[c.tiling_key].tile));
        }
        int main() { CALLS }""".replace("CALLS", calls)
    )
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-pedantic"]
    subprocess.run(["c++", *flags, "main.cpp", "-o", "main"], cwd=toy.folder, check=True)
    printed = subprocess.run([toy.folder / "main"], capture_output=True, text=True, check=True).stdout

    choices = [config.select(soc, dtype=dtype, shape=shape, switch=3) for soc, dtype, shape in queries]
    expected = [c and [not c.note, c.blocks, c.tiling_key, c.knobs["tile"], 0.5, c.constants["TILE"]] for c in choices]
    assert list(map(json.loads, printed.splitlines())) == expected
    assert 10 < expected.count(None) < len(expected) - 10
    header = (toy.folder / "tuned.h").read_text()
    assert all(f'"{fact}"' in header for fact in ("910B3", "sim", "simulated", config.source_hash))
