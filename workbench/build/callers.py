"""Giving a call that is made through a function pointer the line that made it. See ascendc/addresses.h."""

import re

from workbench.build.raw_pointers import Places

_ASKED = re.compile(r"(?:tail )?call [\w ]*@wb_caller_(?P<part>file|line)\(.*(?P<place>, !dbg !(?P<node>\d+))")


def with_lines(code: str) -> str:
    """`code` was compiled with raw_pointers.FLAGS."""
    places = Places(code, "wb.caller.file")

    def answer(asked: re.Match[str]) -> str:
        if not (place := places.arguments(asked["node"])):
            return asked[0]
        file, line = place.split(", ")
        return (f"bitcast {file} to ptr" if asked["part"] == "file" else f"bitcast {line} to i32") + asked["place"]

    return _ASKED.sub(answer, code) + "".join(places.definitions())
