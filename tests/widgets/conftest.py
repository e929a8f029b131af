import pytest

from tests.toy.fixtures import *  # noqa: F403
from workbench.widgets.workbench import Workbench


@pytest.fixture
def open_view(toy, monkeypatch):
    """Runs the view's cell, as often as a test likes."""
    monkeypatch.chdir(toy.folder)
    views = []

    def opened(space=toy.file, **settings):
        views.append(Workbench(space, **{"jobs": 1, **settings}))
        return views[-1]

    yield opened
    for view in views:
        view.close()
        view.wait()
        for panel in view._panels.values():
            panel.worker.wait()


@pytest.fixture
def view(script, open_view):
    return open_view(trials=8)
