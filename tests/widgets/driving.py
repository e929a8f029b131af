"""Using the view through its widgets, with no browser."""

import json


def tab(view, title):
    """Bring it to the front, and wait until it shows the files as they are."""
    view._show(title)
    panel = view._panels[title]
    panel.refresh()
    panel.worker.wait()
    return panel


def search(view):
    view._start.click()
    return view.wait()


def answer(view, label):
    view._question.answers[label].click()
    return view.wait()


def traces(plot):
    return json.loads(plot.feed.text)["data"]
