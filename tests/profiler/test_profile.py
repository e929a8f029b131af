"""The files here are our own, in each published layout. WORKBENCH_TEST_PROFILES names a folder of real ones too."""

import os
from pathlib import Path

import pytest

DETAILS = """Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Dim
1,scale,N/A,N/A,1700000000000000.100\t,10.5,0,40
1,scale,N/A,N/A,"1700000000000020.100\t",12.5,0,40
1,scale,N/A,N/A,1700000000000040.100\t,100,0,40
1,add,N/A,N/A,1700000000000200.100\t,2,0,0
"""
SUMMARY = """Op Name,OP Type,Task Start Time(us),Task Duration(us),Block Num,Input Shapes,aiv_vec_ratio,aiv_mte2_ratio
scale,Scale,5.0,20,8,\"\"\"4,8;2\"\"\",0.25,0.5
scale,Scale,9.0,N/A,8,N/A,N/A,N/A
"""
STATISTIC = """Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)
0,scale,AI_VECTOR_CORE,4,48,11,12,13,100
"""
BASIC = """Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq,
scale,vector,7.25,8,NA,0,12,1800,1800,
"""
PIPES = """block_id,sub_block_id,aic_time(us),aiv_time(us),aiv_vec_ratio,aiv_scalar_ratio,
0,vector0,NA,3.5,0.1,0.2,
1,vector0,NA,4.5,0.7,0.2,
"""


@pytest.fixture
def profile(cli, tmp_path):
    def call(*texts, as_json=True):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("profile", *(tmp_path / f"{number}.csv" for number in range(len(texts))), *["--json"] * as_json)

    return call


@pytest.mark.parametrize(
    ("text", "rows", "total_us", "first"),
    [
        (DETAILS, 4, 125, {"name": "scale", "launches": 3, "median_us": 12.5, "mean_us": 41, "blocks": [40]}),
        (SUMMARY, 2, 20, {"launches": 1, "pipe_shares": {"V": 0.25, "MTE2": 0.5}}),
        (STATISTIC, 1, 48, {"launches": 4, "mean_us": 12, "median_us": None}),
        (STATISTIC.replace("scale", ""), 1, 48, {"name": ""}),
        (BASIC, 1, 7.25, {"name": "scale", "blocks": [8]}),
        (PIPES, 1, 4.5, {"blocks": [2], "pipe_shares": {"V": 0.7, "S": 0.2}}),
    ],
)
def test_each_layout(profile, text, rows, total_us, first):
    found = profile(text).json
    assert (found["rows"], found["total_us"]) == (rows, total_us)
    assert found["kernels"][0].items() >= first.items()
    assert "(measured)" in profile(text, as_json=False).out


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DETAILS.replace("\n", "\r\n"),
        DETAILS.replace(",", ";").replace(".", ","),
        DETAILS.replace("\t", "").replace(",", "\t"),
        "Run of Tuesday, card 0\n\n" + DETAILS.replace("\n", "\n,,,\n\n"),
        DETAILS.replace("Duration(us)", " DURATION (us) "),
        DETAILS.replace("Dim\n", "Dim\n,,,,us,,us,\n"),
        DETAILS + "Total,,,,,125,,\n",
        DETAILS + ",Grand Total,,,22,125,0,120\n,Average,,,,31.3,,\n,Max,,,,100,,\n",
        DETAILS + "4,All kernels,,,6800000000000260.4,125,0,120\n",
        DETAILS + ",,,,22,125,,\n",
        DETAILS + "合计,4,,,,125,,\n",
        DETAILS.replace("Dim\n", "Dim\n,TOTAL:,-,-,0,125,0,0\n"),
        DETAILS.replace("Dim\n", "Dim\nunit,,,,[1e-6 s],[us],[us],\n"),
        DETAILS.replace("1,add", ",scale Total,,,,123,,\n1,add"),
        'A 12" wafer\n"Open, quote\n' + DETAILS,
        DETAILS + DETAILS.splitlines()[0],
    ],
)
def test_a_file_as_people_save_it_reads_the_same(profile, text):
    assert profile(text).json == profile(DETAILS).json


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not an Ascend profiler CSV"),
        ("a,b\n1,2\n", "not an Ascend profiler CSV"),
        (DETAILS.replace("12.5", "fast"), "line 3: Duration(us) is 'fast'"),
        (DETAILS.replace("12.5", "-1"), "line 3"),
        (DETAILS.replace("12.5", '"1,250"'), "line 3"),
        (DETAILS.replace("12.5", "12,5"), "more cells"),
        (DETAILS + "1,add,N/A", "line 6: it has too few cells"),
        (DETAILS.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(profile, text, words):
    done = profile(text)
    assert done.code == 2
    assert words in done.err


@pytest.mark.parametrize(("time_us", "is_regression"), [(5, False), (21, False), (21.1, True)])
def test_a_regression_is_more_than_five_percent_slower(profile, time_us, is_regression):
    slower = SUMMARY.replace(",20,", f",{time_us},")
    found = profile(SUMMARY, slower).json
    for record in (found, found["changes"][0]):
        assert (record["speedup"], record["regression"]) == (pytest.approx(20 / time_us), is_regression)
    assert ("REGRESSION" in profile(SUMMARY, slower, as_json=False).out) == is_regression


def test_a_kernel_on_one_side_only_has_no_speedup(profile):
    changes = {change["name"]: change["speedup"] for change in profile(DETAILS, STATISTIC).json["changes"]}
    assert changes == {"scale": pytest.approx(41 / 12), "add": None}


def test_a_folder_is_read_by_its_most_detailed_kind_of_file(cli, tmp_path):
    assert cli("profile", tmp_path).code == cli("profile", tmp_path / "absent.csv").code == 2
    for launch in "01":
        (tmp_path / launch).mkdir()
        (tmp_path / launch / "OpBasicInfo_1.csv").write_text(BASIC)
        (tmp_path / launch / "PipeUtilization_1.csv").write_text(PIPES)
    assert cli("profile", tmp_path, "--json").json["total_us"] == 14.5


if folder := os.environ.get("WORKBENCH_TEST_PROFILES"):

    @pytest.mark.parametrize("path", sorted(Path(folder).glob("*.csv")), ids=lambda path: path.name)
    def test_a_real_file_agrees_with_pandas(cli, path):
        import pandas as pd

        times = pd.read_csv(path).filter(regex=r"^(Task Duration|Duration|Total Time)\(us\)").iloc[:, 0]
        found = cli("profile", path, "--json").json
        assert (found["rows"], found["total_us"]) == (len(times), pytest.approx(times.sum()))


def test_a_kernel_may_be_named_like_a_summary(profile):
    text = "Name,Type,Duration(us)\nAdd,Add,10\nRelu,Relu,5\nSum,ReduceSum,15\nMax,Max,10\nTotal,Total,3\n"
    assert profile(text).json["total_us"] == 43
    assert profile("Name,Duration(us)\nAdd,10\nRelu,5\nBoth,15\nMean,3\n").json["total_us"] == 33
    assert profile("Name,Duration(us)\nAdd,10\nRelu,5\nSum,15\n").json["total_us"] == 15


@pytest.mark.parametrize(
    ("text", "total_us"),
    [
        ("Name,Type,Accelerator Core,Duration(us)\nAdd,Add,AIV,10\nRelu,Relu,AIV,5\nMax,Max,AIV,10\n", 25),
        ("OP Type,Core Type,Total Time(us)\nAdd,AIV,10\nRelu,AIV,5\nSum,AIV,15\n", 30),
        ("Name,Type,Duration(us)\nAdd,Add,10\nSubtotal,-,10\nRelu,Relu,5\n", 15),
        ("Name,Type,Duration(us)\nAdd,Add,10\nSum,,10\n", 10),
        ("Name,Duration(us)\nAdd,10\nRelu,5\n总计\uff1a,15\n", 15),
    ],
)
def test_a_summary_is_told_from_a_kernel_by_its_other_cells(profile, text, total_us):
    assert profile(text).json["total_us"] == total_us


def test_a_name_keeps_its_spelling(profile):
    assert (
        profile("Name,Duration(\u00b5s)\nm\u00b2,\uff15\n").json["kernels"][0].items()
        >= {"name": "m\u00b2", "total_us": 5}.items()
    )
