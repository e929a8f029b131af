"""The values of TILING_KEY_IS that an entry has a branch for."""

import re
from functools import lru_cache

from workbench.source.constants import whole_value
from workbench.source.entries import Entry, find_entries
from workbench.source.text import closing
from workbench.source.tree import SourceTree

_TEST = re.compile(r"\bTILING_KEY_(?:IS|LIST)\s*\(([^()]*)\)")


@lru_cache(maxsize=256)
def tiling_keys(tree: SourceTree, entry: Entry) -> tuple[tuple[int, ...], bool]:
    """The keys that it tests, and whether it is sure to do nothing with any other."""
    code = entry.body
    if not _TEST.search(code) and len(find_entries(tree)) == 1:
        code = "\n".join(text.code for _, text in tree.texts())
    tests = list(_TEST.finditer(code))
    keys = [whole_value(tree, word) for test in tests for word in test[1].split(",")]
    is_closed = bool(tests) and None not in keys and not any(_has_fallback(code, test) for test in tests)
    return tuple(sorted({key for key in keys if key is not None})), is_closed


def _has_fallback(code: str, test: re.Match[str]) -> bool:
    """Anything but a plain `if (TEST) statement` with no `else` of its own."""
    opening = re.search(
        r"\bif\s*(?:constexpr\s*)?\((?:[^;{}!]*\|\|)?\s*$", code[max(0, test.start() - 200) : test.start()]
    )
    body = re.compile(r"[^;{]*([;{])").match(code, test.end())
    if not opening or not body:
        return True
    end = closing(code, body.start(1)) + 1 if body[1] == "{" else body.end()
    return bool(re.compile(r"\s*else\b(?!\s*if\b[^;{]*TILING_KEY_)").match(code, end))
