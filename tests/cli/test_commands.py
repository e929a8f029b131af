import pytest


def test_list_names_the_bundled_spaces(cli):
    assert "graph_softmax" in cli("list", "--json").json["spaces"]
    assert "graph_softmax" in cli("list").out


def test_run_prints_one_object_even_if_the_operator_prints(cli, toy):
    toy.edit("host.py", '        x = inputs["x"]', '        print("planning"); x = inputs["x"]')
    done = cli("run", toy.file, "--set", "buffers=2", "--json")
    assert (done.code, done.json["measured"]) == (0, False)
    assert [(run["workload"], run["status"], run["ub_bytes"]) for run in done.json["runs"]] == [
        (name, "ok", 4096) for name in ("small", "large", "tail")
    ]


def test_run_exits_with_1_and_says_why_when_the_kernel_fails(cli, toy):
    toy.edit("host.py", "return 2 *", "return 3 *")
    toy.edit("double.toml", '"tail"', '"[bold]tail"')
    done = cli("run", toy.file, "--workload", "[bold]tail")
    assert done.code == 1
    for expected in ("(simulated)", "[bold]tail   wrong_result", "elements differ"):
        assert expected in done.out


@pytest.mark.slow
def test_tune_resumes_and_export_writes_the_winner(cli, toy, script):
    command = ("tune", toy.file, "--seed", 1, "--jobs", 1, "--out", toy.out)
    first, second = (cli(*command, "--trials", trials, "--json").json for trials in (3, 8))
    assert [(done["trials"], done["reused"], done["measured"]) for done in (first, second)] == [
        (3, 0, False),
        (8, 3, False),
    ]
    assert second["default"]["knobs"] == {"tile": 256, "blocks": 2, "buffers": 1}
    assert second["speedup"] == pytest.approx(second["default"]["latency_us"] / second["best"]["latency_us"])
    text = cli(*command, "--trials", 99).out
    for expected in ("22 trials, 8 reused", "exhausted", "Best, us (simulated)"):
        assert expected in text
    target = toy.folder / "double.json"
    assert cli("export", toy.out, "--format", "json", "--out", target, "--json").json["path"] == str(target)
    assert '"tile": 1024' in target.read_text()


def test_tune_narrows_knobs_and_workloads(cli, toy, script):
    done = cli(
        "tune", toy.file, "--out", toy.out, "--set", "blocks=4,8", "--set", "tile=256", "--workload", "tail", "--json"
    )
    assert (done.json["trials"], list(done.json["speedups"])) == (4, ["tail"])


def test_a_search_with_no_winner_exits_with_1(cli, toy, script):
    script.status = lambda call: "crash"
    done = cli("tune", toy.file, "--trials", 2, "--out", toy.out, "--json")
    assert (done.code, done.json["best"], done.json["speedup"]) == (1, None, None)
    assert cli("export", toy.out, "--out", toy.folder / "double.json").code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run graph_sofmax", "Did you mean 'graph_softmax'"),
        ("run missing.toml", "no space file missing.toml"),
        ("run double.toml --set tiel=256", "Did you mean 'tile'"),
        ("run double.toml --set tile=7", "Choose from: 256, 1024"),
        ("run double.toml --set tile", "NAME=VALUE"),
        ("run double.toml --workload smal", "Did you mean 'small'"),
        ("run double.toml --chip 910B33", "Did you mean '910B3'"),
        ("run double.toml --backend simm", "Did you mean 'sim'"),
        ("tune double.toml --trials 0", "at least 1"),
        ("tune double.toml --trials many", "--trials"),
        ("tune double.toml --out host.py", "Cannot make the study folder"),
        ("export .", "is not a study"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, toy, monkeypatch, arguments, message):
    monkeypatch.chdir(toy.folder)
    done = cli(*arguments.split())
    assert (done.code, done.out, done.err.count("Error: ")) == (2, "", 1)
    assert message in done.err
