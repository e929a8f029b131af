import json
import subprocess

import pytest

MULS = "        Muls(out, in, fault"
OLD_FAULT = "        Adds(out, in[TILE], 0.0f, 8);\n"


def git(toy, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], cwd=toy.folder, check=True, capture_output=True).stdout


@pytest.fixture
def repository(toy):
    """Only the kernel is committed, with a fault that it has always had."""
    toy.edit("double.cpp", MULS, OLD_FAULT + MULS)
    toy.space(workloads=[{"name": "small [a](b)", "size": 16384}])
    git(toy, "init", "-q")
    git(toy, "add", "double.cpp", "double.h")
    git(toy, "commit", "-qm", "base")
    return toy


@pytest.fixture
def compare(repository, cli):
    return lambda *options: cli("compare", repository.file, "--base", "HEAD", *options)


def places(findings):
    return [(one["kind"], one["line"]) for one in findings]


def test_an_old_fault_is_not_new_when_its_line_moves_or_is_reworded(repository, compare):
    repository.edit("double.cpp", "using namespace", "\n\nusing namespace")
    repository.edit("double.cpp", "0.0f, 8)", "1.0f, 8)")
    before = git(repository, "status", "--porcelain")
    done = compare("--json")
    assert (done.code, done.json["new_findings"], done.json["speedup"]) == (0, [], pytest.approx(1, abs=0.005))
    assert places(done.json["old_findings"]) == [("ub_read_out_of_bounds", 37), ("uninitialised_read", 37)]
    assert git(repository, "status", "--porcelain") == before


def test_a_new_error_fails_and_is_marked_at_its_line(repository, compare, tmp_path):
    repository.edit("double.cpp", OLD_FAULT, "")
    repository.edit(
        "double.cpp", "        loaded.EnQue(in);", "        DataCopy(in, source[total], 8);\n        loaded.EnQue(in);"
    )
    done = compare("--json", "--sarif", tmp_path / "reports/out.sarif")
    assert done.code == 1
    assert ("gm_read_out_of_bounds", 32) in places(done.json["new_findings"])
    assert places(done.json["fixed_findings"]) == [("ub_read_out_of_bounds", 35), ("uninitialised_read", 35)]
    results = json.loads((tmp_path / "reports/out.sarif").read_text())["runs"][0]["results"]
    (marked,) = [one for one in results if one["ruleId"] == "gm_read_out_of_bounds"]
    assert marked["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "double.cpp"}, "region": {"startLine": 32}}}
    ]
    assert r"(on small \[a\](b)). Fix: " in marked["message"]["text"]


def test_a_changed_result_fails_even_when_the_reference_changes_with_it(repository, compare):
    git(repository, "add", "host.py")
    git(repository, "commit", "-qm", "host")
    repository.edit("double.h", "2.0f", "4.0f")
    repository.edit("host.py", "return 2 *", "return 4 *")
    done = compare()
    assert done.code == 1
    assert "Failed: 1 changed result." in done.out


def test_a_regression_names_its_line(repository, compare):
    repository.edit("double.cpp", MULS, "        for (int i = 0; i < 30; ++i) Exp(out, in, count);\n" + MULS)
    repository.edit("double.cpp", "doubled, buffers, TILE", "doubled, buffers, 2 * TILE")
    done = compare("--json")
    lines = {one["line"]: one for one in done.json["workloads"][0]["lines"]}
    assert (done.code, done.json["failures"], next(iter(lines))) == (1, ["1 regression"], 36)
    assert (lines[27]["base_ub_bytes"], lines[27]["ub_bytes"]) == (1024, 2048)
    allowed = compare("--max-regression", 100)
    assert allowed.code == 0
    assert "double.cpp:36" in allowed.out


def test_what_cannot_be_compared_is_refused(repository, cli, compare):
    assert "is not a revision" in cli("compare", repository.file, "--base=--all").err
    repository.edit("host.py", 'Path(__file__).with_name("double.cpp")', repr(str(repository.folder / "double.cpp")))
    assert "absolute path" in compare().err
    (repository.folder / ".git").rename(repository.folder / "was_git")
    assert "must be in a git repository" in compare().err
