"""A real JupyterLab, started by `workbench lab`, in headless Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 180_000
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
    # Otherwise cells out of sight are not in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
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
        "PYTHONPATH": str(Path(__file__).parents[2]),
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


def run_all(page):
    page.wait_for_function(
        "globalThis.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    command(page, "notebook:run-all-cells")
