"""Respelling what bisheng takes and our newer clang does not. No line moves, and no meaning changes."""

import re
from functools import lru_cache

_BRACKETED = re.compile(rb"\[[ \t]*(host[ \t]*,[ \t]*)?aicore[ \t]*\](?=[ \t]*(?:[\w\\\r\n]|//|/\*|\Z))")
_REDEFINED = re.compile(rb"#[ \t]*define[ \t]+__aicore__[ \t]+\[[ \t]*aicore[ \t]*\]")  # to what it is on the device
# A specialisation for `Sequence<T, values...>` that declares the values as size_t, and not as T. Since version 20,
# clang cannot rank two of those.
_LOOSE_PACK = re.compile(
    rb"(template\s*<\s*(?:typename|class)\s+(\w+)\s*,[^<>;]*?)\b(?:std::)?size_t"
    rb"(?=\s*\.\.\.\s*(\w+)\s*>\s*struct\s+\w+\s*<\s*\w+\s*<\s*\2\s*,\s*\3\s*\.\.\.\s*>)"
)

# A specialisation for `T<U>`, where T is declared with a pack of ints that is left empty. Our clang cannot rank that
# against one for a named template, and matches the same types without the pack.
_EMPTY_PACK = re.compile(
    rb"(template[ ]*<[ ]*(?:typename|class))[ ]*,[ ]*int[ ]*\.\.\."
    rb"(?=\s*>\s*(?:typename|class)\s+(\w+)\s*>\s*struct\s+\w+\s*<\s*\2\s*<\s*\w+\s*>\s*>)"
)


@lru_cache(maxsize=1024)
def for_our_clang(data: bytes) -> bytes:
    """`[aicore]` and `[host, aicore]` become the macros that stand for them."""
    data = _REDEFINED.sub(b"", data)
    data = _BRACKETED.sub(lambda found: b" __host_aicore__ " if found[1] else b" __aicore__ ", data)
    return _EMPTY_PACK.sub(rb"\1", _LOOSE_PACK.sub(rb"\1\2", data))
