import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.stand_in.fixtures import machine  # noqa: F401
from tests.widgets.jupyterlab import View, browser_page, command, run_all, server, set_theme, write_notebook

pytestmark = [pytest.mark.slow, pytest.mark.needs_chromium]
IMPORT = "import time\n\nimport workbench as wb\n\n"
SLOWLY = "jobs=1, on_trial=lambda trial: time.sleep(1)"


@pytest.fixture
def home(toy):
    """A project whose search is long enough to be stopped."""
    toy.space(
        knobs={"tile": {"values": [256, 1024], "constant": "TILE"}, "blocks": {"low": 1, "high": 999}}, constraints=[]
    )
    return toy.folder


def drawn_trials(page):
    plot = page.locator(".js-plotly-plot", has_text="Latency against UB use")
    return set(plot.evaluate("plot => plot.data.flatMap(trace => trace.customdata)"))


def test_start_watch_stop_open_try_export_and_reload(home):
    write_notebook(home, IMPORT + f'wb.Workbench("../double.toml", trials=1000, out="../study", {SLOWLY})')
    with server(home) as address, browser_page(height=1400) as page:
        page.goto(address)
        run_all(page)
        lab = View(page)
        view, shown, open_tab = lab.whole, lab.panel, lab.open_tab
        lab.button("Start").click()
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
        lab.reload()
        expect(points.first).to_be_visible()
        assert drawn_trials(page) == set(range(count))
        expect(view.get_by_role("button", name="Resume")).to_be_enabled()


def test_work_outlasts_a_second_run_a_reload_a_restart_and_edits(home, toy):
    write_notebook(home, IMPORT + f'wb.Workbench("../double.toml", {SLOWLY})')
    folder = home / "notebooks/studies/double-910B3-sim"
    with server(home) as address, browser_page(height=1400) as page:
        page.goto(address)
        run_all(page)
        view = View(page)
        view.panel.locator(".wb-knob", has_text="tile").locator("select").select_option(label="256 (default)")
        view.type("UB cap (KiB)", "96")
        view.type("Trials", "900")
        view.button("Start").click()
        expect(view.header).to_contain_text(re.compile("Searching.*best"))

        view.run_cell_again()
        expect(view.button("Stop")).to_be_enabled()
        view.reload()
        expect(view.header).to_contain_text("Searching")
        command(page, "notebook:interrupt-kernel")
        expect(view.header).to_contain_text("Stopped")
        before = wb.Study.open(folder).trials

        view.restart_kernel()
        view.run_cell_again()
        expect(view.header).to_contain_text(f"{len(before)} trials on disk")
        view.button("Resume").click()
        expect(view.header).to_contain_text(re.compile(rf"Searching · (?!{len(before)} )\d+ of 900"))
        view.button("Stop").click()
        expect(view.header).to_contain_text("Stopped")
        study = wb.Study.open(folder)
        assert (study.space.objective.ub_cap_bytes, study.space.knobs["tile"].values) == (96 * 1024, (256,))
        assert len(study.trials) > len(before)
        assert not (folder / "earlier").exists()

        view.open_tab("Try")
        lines = view.panel.locator(".js-plotly-plot", has_text="Time by source line")
        expect(lines).to_contain_text("double.cpp")
        expect(view.panel).to_contain_text("Pipe timeline: core")
        toy.edit("double.h", "2.0f", "two")
        expect(view.panel).to_contain_text("compile_error")
        expect(lines).to_be_hidden()
        view.button("Resume").click()
        expect(view.button("Keep it and start a new study")).to_be_visible()
        view.button("Cancel").click()
        view.open_tab("Export")
        expect(view.panel).to_contain_text("stale")
        toy.edit("double.h", "two", "2.0f")
        expect(view.button("Save")).to_be_enabled()


def test_a_live_plot_stays_in_sight_and_an_interrupt_stops_it(home):
    live = IMPORT + f'wb.tune_live("../double.toml", trials=1000, {SLOWLY})'
    write_notebook(home, "!workbench list", live, *["# A later cell" + "\n#" * 12] * 8)
    with server(home) as address, browser_page(height=800) as page:
        page.goto(address)
        run_all(page)
        expect(page.locator(".js-plotly-plot")).to_be_in_viewport(ratio=0.9)
        command(page, "notebook:interrupt-kernel")
        notebook = page.locator(".jp-Notebook")
        expect(notebook).to_contain_text("Run the cell again to resume")
        expect(notebook.locator(".widget-label", has_text="Stopped")).to_be_attached()
        expect(notebook).not_to_contain_text("Traceback")
        expect(notebook).to_contain_text("graph_softmax")


def test_an_operator_folder_is_measured_and_patched_in_both_themes(tmp_path, machine, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "stand_in/site"))
    write_notebook(tmp_path, IMPORT + "wb.Workbench(jobs=1)")
    with server(tmp_path) as address, browser_page(height=1500) as page:
        page.goto(address)
        run_all(page)
        view = View(page)
        view.panel.get_by_text("Open an operator folder").click()
        view.type("Folder", "../examples/scaled_add_rms_norm")
        view.button("Open").click()
        for name, shape in {"x1": "float16[64,512]", "x2": "float16[64,512]", "gamma": "float16[512]"}.items():
            view.type(name, shape)
        view.button("Find the knobs").click()
        expect(view.panel.get_by_role("checkbox", name="buffer_num")).to_be_checked()
        view.panel.get_by_role("checkbox", name="ub_budget").uncheck()
        view.button("Save the space").click()
        expect(view.header).to_contain_text("scaled_add_rms_norm")
        knobs = wb.Space.load(tmp_path / "notebooks/search_spaces/scaled_add_rms_norm.toml").knobs
        assert ("buffer_num" in knobs, "ub_budget" in knobs) == (True, False)

        view.panel.get_by_label("Backend").select_option("npu")
        expect(view.header).to_contain_text("measured")
        view.type("Trials", "3")
        view.button("Start").click()
        expect(view.header).to_contain_text(re.compile(r"Done.*\(measured"))
        assert machine.launches("scaled_add_rms_norm")
        title = view.panel.locator(".gtitle", has_text="Latency against UB use")
        for theme, ink in (("Light", "rgb(0, 0, 0)"), ("Dark", "rgb(255, 255, 255)")):
            set_theme(page, theme)
            expect(title).to_have_css("fill", ink)
            expect(view.panel).to_contain_text("Latency (µs, measured)")
        view.open_tab("Export")
        expect(view.panel.locator(".wb-diff .added").first).to_be_visible()


# As on a busy machine: JupyterLab's wait for an output's widget sleeps until all widgets are there, and its time is up.
OVERSLEEP = """{
  const [sleep, now] = [setTimeout, Date.now];
  globalThis.setTimeout = (wake, ms, ...rest) => {
    if (ms !== 100 || !new Error().stack.includes("get_model")) return sleep(wake, ms, ...rest);
    globalThis.setTimeout = sleep;
    const [output] = jupyterapp.shell.currentWidget.content.widgets[0].outputArea.widgets;
    const late = () => sleep(() => ((Date.now = () => now() + 2000), wake()));
    output.widgets[1]._manager.promise.then((manager) => manager.restored.connect(late));
  };
}"""


def test_a_view_comes_back_though_jupyterlab_has_given_up_on_it(home):
    write_notebook(home, IMPORT + 'wb.Workbench("../double.toml")')
    with server(home) as address, browser_page() as page:
        page.goto(address)
        run_all(page)
        view = View(page)
        expect(view.button("Start")).to_be_enabled()
        page.add_init_script(OVERSLEEP)
        view.reload()
        expect(view.button("Start")).to_be_enabled()
        expect(view.whole).to_have_count(1)
