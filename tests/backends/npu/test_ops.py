import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stand_in.fixtures import FOLDER

pytestmark = pytest.mark.slow


def run_script(*names, **environment):
    path = os.pathsep.join([str(FOLDER / "site"), *sys.path])
    command = [sys.executable, Path(__file__).with_name("ops_on_card.py"), *names]
    return subprocess.run(
        command, env={**os.environ, "PYTHONPATH": path, **environment}, capture_output=True, text=True
    )


def test_npu_tensors_run_on_the_card_and_only_what_the_plan_reads_leaves_it(card):
    done = run_script("add", "graph_softmax")
    assert done.returncode == 0, done.stderr
    log = [json.loads(line) for line in (card.folder / "log").read_text().splitlines()]
    assert sum("name" in entry for entry in log) == 2
    sum_bytes, src_bytes, index_bytes = 4 * 4 * 4 * 32 * 4, 50 * 8 * 4, 50 * 8
    assert [entry["download"] for entry in log if "download" in entry] == [sum_bytes, src_bytes, index_bytes, src_bytes]


@pytest.mark.parametrize(("cann", "products"), [("9.0.0", "batch_matmul"), ("8.2.RC1", "matmul")])
def test_attention_multiplies_on_the_cube_or_where_that_cannot_be_built_by_torch(card, cann, products):
    card.behave(cann=cann)
    done = run_script("attention_core")
    assert done.returncode == 0, done.stderr
    log = [json.loads(line) for line in (card.folder / "log").read_text().splitlines()]
    ran = [name for entry in log if (name := entry.get("name") or entry.get("by_torch"))]
    assert ran == [products, "fused_bias_softmax", products]
    assert sum("download" in entry for entry in log) == 1


def test_a_missing_compiler_is_an_error_and_not_a_quiet_formula(card):
    assert "WORKBENCH_BISHENG is 'absent'" in run_script("add", WORKBENCH_BISHENG="absent").stderr
