from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.views import studies
from workbench.views.report import report_html

MARKUP = "</script><img src=x onerror=alert(1)><!--"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    @property
    def figures(self):
        return sum(attributes.get("class") == "figure" for _, attributes in self.tags)


def test_one_file_that_refers_to_no_other(toy, script, cli):
    toy.tune(6)
    done = cli("report", toy.out, "--json")
    assert done.json == {"path": str(toy.out / "report.html"), "measured": False}
    text = Path(done.json["path"]).read_text()
    page = Page(text)
    assert page.figures == 10
    assert not [tag for tag, attributes in page.tags if {"src", "href"} & attributes.keys()]
    assert "Every latency on this page is <b>simulated</b>" in text


def test_a_stale_study_is_reported_without_running_it(toy, script):
    study = toy.tune(2)
    toy.edit("double.h", "2.0f", "2.f")
    script.calls.clear()
    assert "double.h was edited" in report_html(study)
    assert not script.calls


@pytest.mark.parametrize("count", [0, 2])
def test_users_text_stays_text(count):
    space = studies.space(
        description=MARKUP, knobs={"spare": [MARKUP, "b"]}, constraints=[], workloads=[{"name": MARKUP}]
    )
    trials = [studies.trial(n, {"spare": MARKUP}, status="compile_error", reason=MARKUP) for n in range(count)]
    page = Page(report_html(studies.study(trials, space), rerun=False))
    assert page.figures == 7
    assert "img" not in dict(page.tags)


def test_bad_input(toy, script, cli):
    assert cli("report", toy.folder).code == 2
    toy.tune(1)
    refused = cli("report", toy.out, "--out", toy.out / "study.json")
    assert (refused.code, "ends in .html" in refused.err) == (2, True)
