import shutil

import optuna
import pytest

import workbench as wb


@pytest.fixture
def tuned(toy, script):
    return toy.tune(3)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("double.cpp", "unlucky", "lucky", "double.cpp was edited"),
        ("double.h", "2.0f", "2.5f", "double.h was edited"),
        ("host.py", "return 2 *", "return 2.0 *", "host.py was edited"),
        ("double.toml", "size = 4096", "size = 2048", "workloads.small.size was 4096 and is now 2048"),
        ("double.toml", "[1, 2]", "[1, 2, 3]", r"knobs.buffers.values was \[1, 2\] and is now \[1, 2, 3\]"),
        ("double.toml", "format = 1", 'l2 = "warm"', 'l2 was "cold" and is now "warm"'),
        ("double.toml", "910B3", "910B4", "chip was 910B3 and is now 910B4"),
    ],
)
def test_a_change_is_named_and_nothing_stale_is_served(toy, tuned, file, old, new, message):
    toy.edit(file, old, new)
    with pytest.raises(wb.WorkbenchError, match=message):
        toy.tune(3)
    toy.edit(file, new, old)
    assert toy.tune(3).trials == tuned.trials


def test_a_changed_profile_or_engine_is_named(toy, tuned, monkeypatch):
    monkeypatch.setattr("workbench.tuning.workers.local.LocalWorkers.versions", lambda _: {"engine": "another"})
    with pytest.raises(wb.WorkbenchError, match=r'(?s)clock_mhz was .* is now 1234.*version of engine .* "another"'):
        wb.tune(wb.Space.load(toy.file, chip=wb.chip("910B3", clock_mhz=1234)), 3, out=toy.out)


def test_an_edit_during_the_search_ends_it(toy, script):
    with pytest.raises(wb.WorkbenchError, match=r"double.h was edited during the search"):
        toy.tune(5, on_trial=lambda trial: toy.edit("double.h", "2.0f", "2.00f"))
    assert len(wb.Study.open(toy.out).trials) == 1


def test_comments_and_moving_the_project_change_nothing(toy, tuned, script):
    toy.edit("double.toml", "format = 1", '# Reworded.\ndescription = "Twice x"')
    toy.folder = shutil.move(toy.folder, toy.folder.with_name("moved? 100% 项目"))
    assert wb.Study.open(toy.out).rerun().status == "ok"
    script.calls.clear()
    assert (toy.tune(3).trials, script.calls) == (tuned.trials, [])


def test_starting_afresh_keeps_the_earlier_study(toy, tuned):
    assert len(toy.tune(2, fresh=True).trials) == 2
    assert wb.Study.open(toy.out / "earlier/1").trials == tuned.trials


def test_the_default_folder_starts_afresh_by_itself_and_says_why(toy, script, monkeypatch, caplog):
    monkeypatch.chdir(toy.folder)
    toy.tune(3, out=None)
    toy.edit("double.h", "2.0f", "2.00f")
    study = toy.tune(2, out=None)
    assert (study.path, len(study.trials)) == (toy.folder / "studies/double-910B3-sim", 2)
    assert "double.h was edited" in caplog.text


def test_a_second_coordinator_is_refused(toy, script):
    def start_another(trial):
        with pytest.raises(wb.WorkbenchError, match="already running"):
            toy.tune(5, fresh=True)

    assert len(toy.tune(2, on_trial=start_another).trials) == 2


def test_the_folder_is_an_optuna_study_with_copies_of_the_sources(toy, tuned):
    stored = optuna.load_study(study_name=None, storage=f"sqlite:///{toy.out}/study.db")
    assert (stored.best_params, stored.best_value) == (tuned.best.knobs, tuned.best.latency_us)
    assert stored.metric_names == ["latency_us (simulated)"]
    copies = {path.name: path.read_bytes() for path in toy.out.glob("sources/*/*")}
    assert copies == {name: (toy.folder / name).read_bytes() for name in ("double.cpp", "double.h", "host.py")}
    assert set(tuned.manifest.versions) >= {"engine", "compiler"}


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("study.json", '{"format": 2}', "format 2"),
        ("study.json", "{", "Cannot read .*study.json"),
        ("study.json", None, "study.json"),
        ("study.db", "not a database at all", "Cannot read .*study.db"),
        ("study.db", None, "lost its study.db"),
    ],
)
def test_a_damaged_study_is_refused_and_left_alone(toy, tuned, file, content, message):
    (toy.out / file).unlink()
    if content:
        (toy.out / file).write_text(content)
    before = {path: path.read_bytes() for path in toy.out.glob("study.[jd]*")}
    for attempt in (lambda: wb.Study.open(toy.out), lambda: toy.tune(3)):
        with pytest.raises(wb.WorkbenchError, match=message):
            attempt()
    assert {path: path.read_bytes() for path in toy.out.glob("study.[jd]*")} == before
