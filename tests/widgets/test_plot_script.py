"""plot.js on a bare page, with a stand-in for plotly and a clock that the test moves."""

import pytest

from tests.widgets.jupyterlab import browser_page
from workbench.widgets.drawn import script

pytestmark = [pytest.mark.slow, pytest.mark.needs_chromium]
MOUNT = """async source => {
  const { render } = (await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })))).default;
  const listeners = [];
  let text = "";
  const feed = { get: () => text, on: (_, listener) => listeners.push(listener), off() {} };
  const model = { get: () => false, widget_manager: { get_model: async () => feed } };
  globalThis.workbenchPlotly = {
    purge() {},
    react(canvas, _, { title, font }) {
      Object.assign(canvas, { textContent: `${title} in ${font.color}`, on() {}, removeAllListeners() {} });
    },
  };
  globalThis.timers = [];
  globalThis.setTimeout = (callback) => timers.push(callback);
  globalThis.fireTimers = async () => {
    await null;
    timers.splice(0).forEach((callback) => callback());
    for (let turn = 0; turn < 20; turn++) await null;
  };
  globalThis.settle = async () => {
    for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame).then(fireTimers);
  };
  globalThis.show = (title) => {
    text = JSON.stringify({ data: [], layout: { title } });
    listeners.forEach((listener) => listener());
  };
  globalThis.theme = (ink) => {
    document.body.style.setProperty("--jp-ui-font-color1", ink);
    document.body.dataset.jpThemeName = ink;
  };
  globalThis.el = document.body.appendChild(document.createElement("div"));
  globalThis.remove = await render({ model, el });
  theme("black");
  show("first");
  await settle();
}"""


@pytest.fixture
def page():
    with browser_page() as page:
        page.evaluate(MOUNT, script("plot.js"))
        assert page.evaluate("el.textContent") == "first in rgb(0, 0, 0)"
        yield page


@pytest.mark.parametrize(
    ("change", "drawn"), [("theme('white')", "first in rgb(255, 255, 255)"), ("show('next')", "next in rgb(0, 0, 0)")]
)
def test_a_change_is_drawn_though_the_page_was_hidden_between_two_frames(page, change, drawn):
    page.evaluate(
        f"async () => {{ el.hidden = true; {change}; await fireTimers(); el.hidden = false; await settle() }}"
    )
    assert page.evaluate("el.textContent") == drawn


def test_a_hidden_plot_rests_until_it_is_shown(page):
    page.evaluate("el.hidden = true; show('next'); settle()")
    assert page.evaluate("[el.textContent, timers.length]") == ["first in rgb(0, 0, 0)", 0]
    page.evaluate("el.hidden = false; settle()")
    assert page.evaluate("el.textContent") == "next in rgb(0, 0, 0)"


def test_a_removed_plot_rests(page):
    page.evaluate("show('next'); remove(); el.remove(); settle()")
    assert page.evaluate("timers.length") == 0
