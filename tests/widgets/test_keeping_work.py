"""A person restarts, runs the cell again, and changes their mind. No trial is lost by it."""

import shutil
import threading

import ipywidgets

import workbench as wb
from tests.widgets.driving import answer, search, tab
from workbench.sweep.search import running_searches


def narrow(view):
    setup = tab(view, "Set up")
    setup.knobs["blocks"].slider.index = (1, 3)
    setup.knobs["buffers"].pin.label = "2"
    setup.caps_kib["UB"].value, setup.trials.value = 96, 2
    return setup


def shown(setup):
    return setup.knobs["blocks"].kept, setup.knobs["buffers"].kept, setup.caps_kib["UB"].value, setup.trials.value


NARROWED = ((2, 4, 8), (2,), 96, 2)


def test_a_new_view_takes_the_set_up_and_the_chip_from_disk_and_resumes(script, open_view):
    first = open_view()
    narrow(first).chip.value = "910B4"
    before = search(first)
    again = open_view()
    assert (shown(again._setup), again._setup.chip.value, again._start.description) == (NARROWED, "910B4", "Resume")
    again._setup.trials.value = 3
    assert [trial.knobs for trial in search(again).trials[:2]] == [trial.knobs for trial in before.trials]
    assert (len(again.study.trials), list(before.path.glob("earlier"))) == (3, [])


def test_a_study_from_code_resumes_with_its_gaps_and_objective(toy, script, open_view):
    wb.tune(
        wb.Space.load(toy.file).narrow({"blocks": [2, 16]}, ["tail"], max_regression=0.5, caps_bytes={"L1": 1000}),
        2,
        jobs=1,
    )
    view = open_view(trials=3)
    assert "without 4, 8" in view._setup.knobs["blocks"].children[0].value
    assert len(search(view).trials) == 3


def test_a_value_that_the_file_has_gained_is_not_shown_as_left_out(toy, script, open_view):
    view = open_view(trials=1)
    search(view)
    toy.edit("double.toml", "[256, 1024]", "[256, 512, 1024]")
    assert tab(view, "Set up").knobs["tile"].kept == open_view()._setup.knobs["tile"].kept == (256, 512, 1024)


def test_another_chip_keeps_the_set_up_and_going_back_finds_the_trials(view):
    setup = narrow(view)
    study = search(view)
    setup.chip.value = "910B4"
    assert (shown(setup), view.study) == (NARROWED, None)
    setup.chip.value = "910B3"
    assert (shown(setup), view.study.trials) == (NARROWED, study.trials)


def test_it_asks_before_it_sets_a_study_aside_and_can_reopen_one(view):
    setup = narrow(view)
    first = search(view)
    for label in ("Cancel", "Resume with its own set-up"):
        setup.caps_kib["UB"].value = 0
        search(view)
        assert "UB cap: was 96 KiB; is now none" in view._question.note.value
        assert answer(view, label).trials == first.trials
    assert (shown(setup), list(first.path.glob("earlier"))) == (NARROWED, [])

    setup.caps_kib["UB"].value, setup.trials.value = 0, 1
    search(view)
    assert len(answer(view, "Keep it and start a new study").trials) == 1
    tab(view, "Set up").earlier.reopen.click()
    assert (shown(tab(view, "Set up"))[:3], view.study.trials) == (NARROWED[:3], first.trials)
    assert wb.Study.open(first.path).trials == first.trials
    assert [len(wb.Study.open(kept).trials) for kept in first.path.glob("earlier/*")] == [1]


def test_a_question_about_one_study_cannot_be_answered_for_another(view):
    setup = narrow(view)
    search(view)
    setup.caps_kib["UB"].value = 0
    search(view)
    assert view._question.answers
    setup.chip.value = "910B4"
    assert not view._question.answers


def test_a_changed_chip_profile_is_told_by_its_figures(toy, script):
    before = toy.tune(1).manifest
    name, origin = next(iter(before.chip["origins"].items()))
    chip = before.chip | {"origins": before.chip["origins"] | {name: origin | {"source": "another"}}}
    assert before.changes(before.model_copy(update={"chip": chip})) == [
        "the chip profile gives other sources for its figures"
    ]
    (change,) = before.changes(before.model_copy(update={"chip": chip | {name: 12345}}))
    assert change.startswith(f"the chip profile's {name} was")


def test_a_replaced_view_leaves_no_widgets_for_a_reload_to_fetch(script, open_view, monkeypatch):
    made = []
    monkeypatch.setattr(ipywidgets.Widget, "_widget_construction_callback", made.append)
    first = open_view()
    own = [one for one in made if not hasattr(one, "gzipped")]
    first._on_shown(False)
    assert all(one.comm for one in own)  # Its output was cleared, and it may be shown again.
    second = open_view()
    second._on_shown(True)
    assert [one for one in own if one.comm] == []
    assert second.comm


def test_a_new_view_takes_over_a_running_search(script, open_view):
    reached, may_go_on = threading.Event(), threading.Event()
    first = open_view(on_trial=lambda _trial: (reached.set(), may_go_on.wait()))
    narrow(first).trials.value = 6
    first.start()
    reached.wait()
    try:
        second = open_view()
        assert (second._start.disabled, second._stop.disabled, second._setup.trials.value) == (True, False, 6)
        first._on_shown(False)  # As its page says when the cell runs again.
        first.close()  # As ipywidgets does when it is collected.
        assert not running_searches()[second._state.folder]._stop.is_set()
        second._stop.click()
    finally:
        may_go_on.set()
    assert len(second.wait().trials) == 1
    assert second._bar._label.value.startswith("Stopped")

    assert "need more than the cap" in tab(second, "Search").summary.value
    second._confirm.click()
    assert [trial.confirmed for trial in second.wait().trials] == [True]


def test_the_button_does_not_say_resume_if_it_starts_a_new_study(script, open_view):
    search(open_view(trials=1))
    view = open_view(fresh=True)
    assert view._start.description == "Start"
    view._setup.fresh.value = False
    assert view._start.description == "Resume"


def test_confirming_the_leader_keeps_the_budget(script, open_view):
    first = open_view(on_trial=lambda _trial: first.stop())
    first._setup.trials.value = 9
    search(first)
    again = open_view()
    again._confirm.click()
    assert [trial.confirmed for trial in again.wait().trials] == [True]
    assert (tab(again, "Set up").trials.value, open_view()._setup.trials.value) == (9, 9)


def test_a_new_view_takes_over_the_search_of_a_space_that_was_chosen_in_the_old_one(toy, script, open_view):
    other = shutil.copytree(toy.folder, toy.folder.with_name("other"))
    reached, may_go_on = threading.Event(), threading.Event()
    first = open_view(on_trial=lambda _trial: (reached.set(), may_go_on.wait()))
    first._setup.open_space((other / "double.toml").rename(other / "mine.toml"))
    narrow(first)
    first.start()
    reached.wait()
    try:
        second = open_view()
        assert (second._setup.space_menu.label, shown(second._setup)) == ("mine", NARROWED)
        assert not second._stop.disabled
        second._stop.click()
    finally:
        may_go_on.set()
    assert len(second.wait().trials) == 1


def test_two_spaces_of_one_name_are_told_apart(toy, script, open_view):
    shutil.copytree(toy.folder, toy.folder / "search_spaces")
    view = open_view(trials=1)
    search(view)
    tab(view, "Set up").space_menu.label = "search_spaces/double.toml"
    assert view._state.space.path == toy.folder / "search_spaces/double.toml"
    assert "of another space" in view._edits.value
    view._setup.caps_kib["UB"].value = 96
    search(view)
    assert list(view._question.answers) == ["Keep it and start a new study", "Cancel"]
    view._setup.space_menu.label = "double.toml"
    assert (view._state.space.path, view._edits.value) == (toy.file, "")
