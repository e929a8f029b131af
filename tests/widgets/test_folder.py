"""The form that makes a space from an operator's folder."""

import pytest

import workbench as wb
from tests.hosts.projects import write
from tests.hosts.test_matmul_tiling import HOST, KERNEL
from tests.widgets.driving import tab


def press(form, button):
    button.click()
    form.worker.wait()
    return form.note.value


def steps_shown(form):
    return 1 + sum(step.layout.display != "none" for step in (form._shapes, form._knobs))


@pytest.mark.slow
def test_it_saves_only_what_it_shows(toy, open_view):
    write(toy.folder / "linear", {"op_host/linear.cpp": HOST, "op_kernel/linear.cpp": KERNEL})
    setup = tab(open_view(), "Set up")
    form = setup.folder_form
    form.folder.value = "linear"
    assert press(form, form.read) == ""
    form.inputs["a"].value, form.inputs["b"].value = "float16[64,1024]", "float16[1024,32]"
    assert (press(form, form.find), steps_shown(form)) == ("", 3)

    form.inputs["b"].value = "float16[1024,64]"
    assert steps_shown(form) == 2
    form.folder.value = "./linear"
    assert steps_shown(form) == 1
    assert (press(form, form.read), press(form, form.find), form.tilings.layout.display) == ("", "", None)

    setup.chip.value = "910B4"
    assert "are for the 910B3" in press(form, form.save)
    setup.chip.value = "910B3"
    saved = toy.folder / "search_spaces/linear.toml"
    for has_tilings in (True, False):
        saved.unlink(missing_ok=True)
        form.tilings.value = has_tilings
        assert "Saved" in press(form, form.save)
        space = wb.Space.load(saved)
        assert ("mm_base_k" in setup.knobs, bool(space.file.constraints)) == (has_tilings, has_tilings)
        assert ("cores" in space.knobs, space.workloads[0]["inputs"]["b"]) == (True, "float16[1024,64]")
