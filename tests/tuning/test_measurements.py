import gzip

import pytest

from workbench.errors import WorkbenchError
from workbench.tuning.sampler.measurements import read_measurements

CLEAN = "tile,mode,time_ms,status\n8,a,2.5,ok\n16,a,1.25,ok\n16,b,,compile_error\n32,b,0.5,wrong\n"
EXPECTED = {(8, "a"): 2.5, (16, "a"): 1.25, (16, "b"): None, (32, "b"): None}


def read(tmp_path, content, name="table.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    table = read_measurements(tmp_path / name, "time_ms")
    return {tuple(table.active(point).values()): cost for point, cost in table.costs.items()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.upper().replace("TIME_MS", "Time ms"),
        "Measured on Monday,,,\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        CLEAN.replace("16,a", '"16.0","a"').replace(",,", ",N/A,"),
        CLEAN + CLEAN,
        CLEAN + "Total,,4.25,\nAverage,,1.42,\nmin,,0.5,\n",
        CLEAN + ",,4.25,\n",
        CLEAN.replace("status\n", "status\nelements,-,ms,-\n"),
        CLEAN.replace("8,a,", '"8" ,"a" ,').replace("time_ms", '"time\nms"'),
        "# tile, time_ms and so on\n" + CLEAN,
        CLEAN.replace("2.5,ok", "\uff12.5,\uff2f\uff2b."),
        ",tile,mode,time_ms\n0,8,a,2.5\n1,16,a,1.25\n2,16,b,NaN\n3,32,b\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header"),
        ("tile,time_ms\n", "no rows"),
        ("time_ms,status\n1,ok\n", "no knob columns"),
        (CLEAN.replace("time_ms", "time_us"), "Did you mean 'time_us'"),
        (CLEAN.replace("mode", "Tile"), "Two columns"),
        (CLEAN.replace("2.5", "2.5 ms"), "Line 2: the time_ms '2.5 ms'"),
        (CLEAN.replace("2.5", "2,5"), "Line 2 has 5 cells"),
        (CLEAN.replace("8,a", '8,"a\n"') + "64\n", "Line 7 has 1 cells"),
        (CLEAN + '64,"a,1\n', "not valid CSV"),
        (CLEAN + "," * 20_000, "Line 6 has 20,001 cells"),
        (CLEAN + "8,a,2.6,ok\n", "Line 6 repeats a config"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(WorkbenchError, match=message):
        read(tmp_path, content)


def test_a_status_that_overrules_a_number_is_mentioned(tmp_path, caplog):
    read(tmp_path, CLEAN)
    assert caplog.messages == ["The status 'wrong' counts as failed, despite a time_ms in 1 of its rows."]


def test_gzip(tmp_path):
    packed = gzip.compress(CLEAN.encode())
    assert read(tmp_path, packed, "table.csv.gz") == EXPECTED
    with pytest.raises(WorkbenchError, match="ended before"):
        read(tmp_path, packed[:-12], "table.csv.gz")


def test_replay_tries_each_row_once_and_repeats_for_a_seed(tmp_path, cli):
    rows = [(x, y, "" if x == y else 1 + x * 10 + y) for x in range(6) for y in range(x + 1)]
    (tmp_path / "t.csv").write_text("x,y,cost\n" + "".join(f"{x},{y},{cost}\n" for x, y, cost in rows))
    command = ("replay", tmp_path / "t.csv", "--objective", "cost", "--seed", 3)
    done = cli(*command, "--trials", 50, "--json").json
    assert (done["history"].count(None), done["exhausted"]) == (6, True)
    assert sorted(filter(None, done["history"])) == [cost for _, _, cost in rows if cost]
    assert cli(*command, "--trials", 14, "--json").json["history"] == done["history"][:14]
    assert "The table's optimum is 11" in cli(*command).out


def test_a_value_may_be_named_like_a_summary(tmp_path):
    text = "cores,mode,time_ms\n8,a,2\n16,a,3\nmax,a,3\ntotal,b,1\nall,,4\n"
    assert read(tmp_path, text) == {(8, "a"): 2, (16, "a"): 3, ("max", "a"): 3, ("total", "b"): 1, ("all", ""): 4}
    assert len(read(tmp_path, "op,tile,time_ms\nprod,8,1\nprod,16,3\nmax,8,3\nmax,16,2\n")) == 4


def test_a_formula_that_was_dragged_across_the_knobs_is_still_a_summary(tmp_path):
    assert read(tmp_path, "a,b,time_ms\n1,2,2\n3,4,4\nAverage,3,3\nSum,6,6\n") == {(1, 2): 2, (3, 4): 4}


def test_a_first_config_that_failed_is_not_a_row_of_units(tmp_path):
    assert read(tmp_path, "mode,time_ms\nfused,inf\nsplit,4\n") == {("fused",): None, ("split",): 4}


def test_a_header_may_have_no_latin_letter(tmp_path):
    (tmp_path / "t.csv").write_text("分块,耗时\n个,毫秒\n128,2\n256,1\n", encoding="utf-8")
    assert read_measurements(tmp_path / "t.csv", "耗时").costs == {(0,): 2, (1,): 1}
