"""Handing the engine a kernel's integer divisions, since one by zero would stop an x86 host and pass unseen on Arm."""

import re

from workbench.build.raw_pointers import Places

DIVISION = re.compile(
    r"^  (?P<result>%[\w.$-]+) = (?P<sign>[us])(?P<part>div|rem) (?:exact )?(?P<type>i(?:8|16|32|64)) "
    r"(?P<dividend>[%\w.$-]+), (?P<divisor>%[\w.$-]+)(?:, !dbg !(?P<place>\d+))?.*",
    re.MULTILINE,
)
_DECLARATION = "\ndeclare i64 @wb_divide(i64, i64, i32, i32, ptr, i32)\n"


def with_checks(code: str) -> str:
    """`code` was compiled with raw_pointers.FLAGS."""
    places = Places(code, "wb.division.file")

    def at_its_line(division: re.Match[str]) -> str:
        place = division["place"] and places.arguments(division["place"])
        return checked(division, place) if place else division[0]

    return DIVISION.sub(at_its_line, code) + _DECLARATION + "".join(places.definitions())


def checked(division: re.Match[str], place: str) -> str:
    name, narrow, is_signed = f"%wb.division.{division['result'][1:]}", division["type"], division["sign"] == "s"
    widen, shorten = ("bitcast", "bitcast") if narrow == "i64" else ("sext" if is_signed else "zext", "trunc")
    how = f"i32 {is_signed:d}, i32 {division['part'] == 'rem':d}"
    return (
        f"  {name}.a = {widen} {narrow} {division['dividend']} to i64\n"
        f"  {name}.b = {widen} {narrow} {division['divisor']} to i64\n"
        f"  {name} = call i64 @wb_divide(i64 {name}.a, i64 {name}.b, {how}, {place})\n"
        f"  {division['result']} = {shorten} i64 {name} to {narrow}"
    )
