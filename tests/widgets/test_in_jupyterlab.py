import json
import re

import nbformat
import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.widgets.jupyterlab import browser_page, command, run_all, server

CELL = 'import workbench as wb\n\nwb.Workbench("../double.toml", trials=1000, jobs=1, out="../study")'


@pytest.fixture
def home(toy):
    """A project whose search is slow and long enough to be stopped, with the view as its first notebook."""
    toy.space(
        knobs={"tile": {"values": [256, 1024], "constant": "TILE"}, "blocks": {"low": 1, "high": 999}}, constraints=[]
    )
    toy.edit("host.py", '        x = inputs["x"]', '        time.sleep(0.3)\n        x = inputs["x"]')
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (toy.folder / "notebooks").mkdir()
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(notebook, toy.folder / "notebooks/01_first_sweep.ipynb")
    return toy.folder


def drawn_trials(page):
    plot = page.locator(".js-plotly-plot", has_text="Latency against UB use")
    return set(plot.evaluate("plot => plot.data.flatMap(trace => trace.customdata)"))


@pytest.mark.slow
@pytest.mark.needs_chromium
def test_start_watch_stop_open_try_export_and_reload(home):
    with server(home) as address, browser_page(height=1400) as page:
        page.goto(address)
        run_all(page)
        view = page.locator(".wb-workbench")
        shown = view.locator(".wb-panel:visible")

        def open_tab(title):
            view.locator(".lm-TabBar-tab", has_text=title).click()

        view.get_by_role("button", name="Start").click()
        points = view.locator(".js-plotly-plot", has_text="Latency against UB use").locator(".scatterlayer .point")
        expect(points.first).to_be_visible()
        expect(points.nth(points.count() + 1)).to_be_attached()
        expect(view.locator(".wb-header")).to_contain_text(re.compile(r"simulated.*Searching.*left", re.DOTALL))
        assert view.locator(".modebar-btn").count() > 0
        assert view.locator(".modebar-btn[data-title^='Share']").count() == 0

        view.get_by_role("button", name="Stop").click()
        expect(view.locator(".wb-header")).to_contain_text("Stopped")
        study = wb.Study.open(home / "study")
        count = len(study.trials)
        page.wait_for_function(
            "n => document.querySelector('.js-plotly-plot').data.some(trace => trace.customdata.includes(n))",
            arg=count - 1,
        )

        points.first.click(force=True)  # The default: with one block, it lies far from the rest.
        expect(shown).to_contain_text("Trial 0 the default")
        expect(shown).to_contain_text("UB map")
        expect(shown).to_contain_text("Pipe timeline: core")

        open_tab("Try")
        expect(shown).to_contain_text("UB map: 2,048 of")
        shown.locator(".wb-knob", has_text="tile").locator(".noUi-handle").press("ArrowRight")
        expect(shown).to_contain_text("UB map: 8,192 of")

        open_tab("Understand")
        expect(shown.locator(".wb-trials tr[tabindex] th").first).to_have_text(str(study.best.number))
        shown.get_by_role("button", name="Trial", exact=True).click()
        expect(shown.locator(".wb-trials tr[tabindex] th").first).to_have_text("0")
        pages_on, row = divmod(study.best.number, 12)  # On a busy machine, more than a page of trials ran.
        for _ in range(pages_on):
            shown.get_by_role("button", name="Next").click()
        shown.locator(".wb-trials tr[tabindex]").nth(row).click()
        expect(shown).to_contain_text(f"Trial {study.best.number}")

        open_tab("Export")
        expect(shown.locator(".wb-code")).to_contain_text('"knobs"')
        shown.get_by_role("button", name="Save").click()
        expect(shown).to_contain_text(f"Saved trial {study.best.number}")
        assert json.loads((home / "notebooks/results/double.json").read_text())["knobs"] == study.best.knobs

        open_tab("Search")
        command(page, "docmanager:save")
        page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
        page.reload()
        expect(points.first).to_be_visible()
        assert drawn_trials(page) == set(range(count))
        expect(view.get_by_role("button", name="Resume")).to_be_enabled()
