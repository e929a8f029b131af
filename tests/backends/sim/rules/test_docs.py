"""docs/findings.md lists every status and kind. Run this file as a script to write its tables again."""

import re
from pathlib import Path
from typing import get_args

from workbench.launch.findings import KINDS
from workbench.launch.run import Status

PAGE = Path(__file__).parents[4] / "docs" / "findings.md"
TABLES = re.compile(r"(?<=<!-- begin generated -->\n).*(?=<!-- end generated -->)", re.DOTALL)


def quoted(text):
    """Markdown would take `<PIPE_ALL>` for a tag, and `__name__` for bold."""
    return re.sub(r"`[^`]*`|(\w+<\w+>(?:\(\))?|__\w+__)", lambda found: f"`{found[1]}`" if found[1] else found[0], text)


def tables():
    def table(title, severity):
        is_error = severity == "error"
        rows = [["Kind", *["Status"] * is_error, "Meaning", "Fix"], ["---"] * (3 + is_error)]
        for name, kind in KINDS.items():
            if kind.severity == severity:
                label = f"`{name}`" + ("" if kind.is_waivable else " †")
                rows.append([label, *[f"`{kind.status}`"] * is_error, quoted(kind.meaning), quoted(kind.fix)])
        return f"\n### {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)

    return table("Errors", "error") + table("Warnings", "warning") + table("Advice", "advice") + "\n"


def test_the_tables_of_kinds_are_current():
    assert TABLES.search(PAGE.read_text(encoding="utf-8"))[0] == tables(), f"run `python {__file__}`"


def test_every_status_is_explained():
    by_hand = TABLES.sub("", PAGE.read_text(encoding="utf-8"))
    assert [status for status in get_args(Status) if f"\n| `{status}` |" not in by_hand] == []


if __name__ == "__main__":
    PAGE.write_text(TABLES.sub(lambda _: tables(), PAGE.read_text(encoding="utf-8")), encoding="utf-8")
