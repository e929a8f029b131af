"""docs/api.md has every public name as the code has it now, and its examples run."""

import doctest
import inspect
import re
from contextlib import chdir

import pytest

import workbench as wb
from tests.manual import api

TEXT = api.PAGE.read_text(encoding="utf-8")


@pytest.mark.slow
def test_it_is_current():
    assert api.written(TEXT) == TEXT, "run `python -m tests.manual.api`"


def test_it_has_every_public_name():
    public = set()
    for name in wb.__all__:
        thing = getattr(wb, name)
        public |= {f"{name}.{inner}" for inner in thing.__all__} if inspect.ismodule(thing) else {name}
    assert {found[2] for found in api.ENTRY.finditer(TEXT)} == public


@pytest.mark.slow
def test_the_examples_give_what_they_show(tmp_path):
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", TEXT, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(session, {}, "api.md", None, 0)
    with chdir(tmp_path):
        failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted) == (0, TEXT.count("\n>>> "))
