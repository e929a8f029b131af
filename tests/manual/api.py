"""Writes the signatures and docstrings into docs/api.md: `python -m tests.manual.api`.

The page says what goes where: `<!-- wb.Study: open best -->` stands for that class, with those members.
"""

import ast
import inspect
import itertools
import re
import textwrap
from functools import cache, cached_property
from operator import attrgetter
from pathlib import Path

import workbench as wb

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
ENTRY = re.compile(r"(<!-- wb\.([\w.]+)(?:: ([\w\s]+?))? -->\n).*?(?=<!-- end -->)", re.DOTALL)
WIDTH = 88


def parameters(function):
    """Names and defaults. The types would make a signature too long to read."""
    signature = inspect.signature(function)
    bare = [one.replace(annotation=one.empty) for one in signature.parameters.values() if one.name != "self"]
    return str(inspect.Signature(bare))


@cache
def fields(cls):
    """The type and the docstring of each annotated attribute, which only the source has."""
    found = {}
    for base in reversed([base for base in cls.__mro__ if base.__module__.startswith("workbench.")]):
        body = ast.parse(inspect.getsource(base)).body[0].body
        for node, after in itertools.pairwise([*body, None]):
            if isinstance(node, ast.AnnAssign):
                found[node.target.id] = ast.unparse(node.annotation), after.value.value if is_text(after) else ""
    return found


def is_text(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def member(cls, name):
    if name in fields(cls):
        kind, text = fields(cls)[name]
        label = f"{name}: {kind}"
    else:
        value = getattr(cls, name)
        label = name if isinstance(value, property | cached_property) else name + parameters(value)
        text = inspect.getdoc(value)
        assert text, f"{cls.__name__}.{name} needs a docstring"
    return f"- `{label}`" + (f"<br>{' '.join(text.split())}" if text else "")


def entry(name, members):
    thing = attrgetter(name)(wb)
    text = inspect.cleandoc(thing.__doc__ or "")
    # A dataclass with no docstring is given its signature as one.
    assert text and not text.startswith(f"{thing.__name__}("), f"wb.{name} needs a docstring"
    parts = [f"### `wb.{name}`"]
    if "init" in members or not inspect.isclass(thing):
        call = textwrap.fill(f"wb.{name}{parameters(thing)}", WIDTH, subsequent_indent="    ")
        parts.append(f"```text\n{call}\n```")
    listed = "\n".join(member(thing, one) for one in members if one != "init")
    return "\n\n".join(filter(None, [*parts, text, listed]))


def written(page):
    return ENTRY.sub(lambda found: f"{found[1]}\n{entry(found[2], (found[3] or '').split())}\n\n", page)


if __name__ == "__main__":
    PAGE.write_text(written(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
