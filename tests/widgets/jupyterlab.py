"""A real JupyterLab, started by `workbench lab`, in headless Chromium."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 400_000
"""One step may have to build the simulator on a loaded machine. Only a failing test waits this long."""
OFFLINE_JUPYTER = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
]
OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
}


@contextmanager
def server(home):
    """Yields the address that `workbench lab` would open, token included."""
    private = home / ".jupyter"
    for name, settings in SETTINGS.items():
        file = private / f"config/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(private / "config"),
        "JUPYTER_DATA_DIR": str(private / "data"),
        "JUPYTER_RUNTIME_DIR": str(private / "runtime"),
        "IPYTHONDIR": str(private / "ipython"),
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]).rstrip(
            os.pathsep
        ),
    }
    options = ["--no-browser", "--LabApp.expose_app_in_browser=True", *OFFLINE_JUPYTER]
    command = [sys.executable, "-m", "workbench", "lab", str(home), "--", *options]
    log = private / "log.txt"
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while "Use Control-C" not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield next(word for word in log.read_text().split() if word.startswith("http://127.0.0.1"))
        finally:
            process.terminate()


@contextmanager
def browser_page(width=1280, height=1000):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE_CHROMIUM)
        try:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_default_timeout(PATIENCE_MS)
            expect.set_options(timeout=PATIENCE_MS)
            yield page
        finally:
            browser.close()


def command(page, name, **arguments):
    page.evaluate("([name, args]) => { jupyterapp.commands.execute(name, args) }", [name, arguments])


def wait_until_idle(page):
    page.wait_for_function(
        "globalThis.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )


def run_all(page):
    wait_until_idle(page)
    command(page, "notebook:run-all-cells")


def write_notebook(home, *cells):
    """As the first notebook, which `workbench lab` opens."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (home / "notebooks").mkdir(exist_ok=True)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
    nbformat.write(notebook, home / "notebooks/01_first_sweep.ipynb")


class View:
    """The workbench view on a page."""

    def __init__(self, page):
        self.page, self.whole = page, page.locator(".wb-workbench")
        self.header, self.panel = self.whole.locator(".wb-header"), self.whole.locator(".wb-panel:visible")

    def open_tab(self, title):
        self.whole.locator(".lm-TabBar-tab", has_text=title).click()

    def button(self, name):
        return self.whole.get_by_role("button", name=re.compile(rf"^\W*{name}$"))

    def type(self, label, text):
        box = self.panel.get_by_label(label, exact=True)
        box.fill(text)
        box.press("Tab")

    def run_cell_again(self):
        self.whole.evaluate("view => view.classList.add('before')")
        command(self.page, "notebook:run-all-cells")
        expect(self.page.locator(".wb-workbench:not(.before) .wb-header")).to_be_visible()

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        wait_until_idle(self.page)

    def reload(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        self.page.reload()


def set_theme(page, name):
    command(page, "apputils:change-theme", theme=f"JupyterLab {name}")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
