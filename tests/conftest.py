"""Markers for tests that need an optional tool: skipped with a reason on a user's machine, failed in CI."""

import os
from importlib.util import find_spec
from shutil import which

import pytest

TOOLS = {
    "needs_torch": ("PyTorch", lambda: find_spec("torch")),
    "needs_aarch64": (
        "qemu-user or g++-aarch64-linux-gnu",
        lambda: which("qemu-aarch64") and which("aarch64-linux-gnu-g++"),
    ),
    "needs_gdb": ("gdb", lambda: which("gdb")),
    "needs_chromium": ("chromium", lambda: which("chromium")),
}


def pytest_configure(config):
    for marker, (tool, _) in TOOLS.items():
        config.addinivalue_line("markers", f"{marker}: needs {tool}")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker, (tool, find) in TOOLS.items():
        if item.get_closest_marker(marker) and not find():
            if os.environ.get("CI") == "true":
                pytest.fail(f"{tool} is not installed, and CI skips nothing", pytrace=False)
            pytest.skip(f"{tool} is not installed")
