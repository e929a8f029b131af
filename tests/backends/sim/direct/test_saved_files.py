"""Direct-launch files, from the disk to their outputs."""

import struct
from pathlib import Path

import numpy as np
import pytest

import workbench as wb

SAVED = Path(__file__).with_name("saved.asc")
PACKED = wb.Tiling("Packed", flag=1, big=20 << 32, grid=[[0, 0], [0, 300]], inner=wb.Tiling("Inner", scale=0.5))
HOST = wb.Tiling("HostTilingData", total=4, shape=[5, 6])


def filled(kernel, *args, dtype=np.float32):
    run = kernel.run(wb.Out(8, dtype), *args)
    assert run.status == "ok", run.findings
    (value,) = set(run.outputs[0].tolist())
    return value


@pytest.mark.parametrize("entry", ["by_value", "by_pointer", "registered"])
def test_a_packed_struct_arrives_whole(entry):
    assert filled(wb.Kernel(SAVED, entry), PACKED) == 321.5


def test_a_registered_struct_may_come_as_bytes():
    data = np.frombuffer(struct.pack("<BQ4hf", 1, 20 << 32, 0, 0, 0, 300, 0.5), np.uint8)
    assert filled(wb.Kernel(SAVED, "registered"), data) == 321.5


@pytest.mark.parametrize(("key", "value"), [(1, 4), (16, 6)])
def test_tiling_keys_pick_a_branch_that_reads_the_hosts_struct(key, value):
    assert filled(wb.Kernel(SAVED, "keyed", tiling_key=key), HOST, dtype=np.int32) == value


@pytest.mark.parametrize(("entry", "key"), [("templated<int32_t, 9>", None), ("templated", 3 | 1 << 8)])
def test_templated_entries(entry, key):
    assert filled(wb.Kernel(SAVED, entry, tiling_key=key), dtype=np.int32) == 9


@pytest.mark.parametrize(("encoding", "name"), [("utf-8-sig", "my kernel.cpp"), ("gbk", "核 1.asc")])
def test_a_file_saved_on_windows_runs_and_is_blamed_at_its_own_line(tmp_path, encoding, name):
    folder = tmp_path / "my ops"
    folder.mkdir()
    for source, target in ((SAVED, name), (SAVED.with_name("saved tiling.h"), "saved tiling.h")):
        (folder / target).write_text(source.read_text("utf-8"), encoding, newline="\r\n")
    run = wb.Kernel(folder / name, "pooled", constants={"COUNT": 8}).run(wb.Out(8, np.float32))
    line = next(number for number, text in enumerate(SAVED.read_bytes().splitlines(), 1) if b"the fault" in text)
    assert ("truncated_copy", str(folder / name), line) in [(f.kind, f.file, f.line) for f in run.findings]
    assert run.outputs[0].tolist() == [2.5] * 8
    assert "block 0 of pooled" in run.log
    assert run.log.count("2.5") == 8


@pytest.mark.parametrize(
    ("entry", "tiling", "message"),
    [
        ("keyed", HOST, "no branch for tiling key 0. Give tiling_key= one of: 1, 2, 16"),
        ("by_value", HOST, r'takes a struct by value. Pass wb.Tiling\("Packed"'),
        ("by_value", np.zeros(21, np.uint8), "takes a struct by value"),
        ("by_value", wb.Tiling("Packed", grid=1), "grid of Packed takes an array"),
        ("by_value", wb.Tiling("Packed", flag=[1, 2]), "flag of Packed takes one number"),
        ("by_value", wb.Tiling("Packed", flags=1), "Did you mean 'flag'"),
    ],
)
def test_misuse_is_named_before_any_build(entry, tiling, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Kernel(SAVED, entry).run(wb.Out(8, np.float32), tiling)
