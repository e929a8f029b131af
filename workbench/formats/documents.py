"""TOML and JSON, within limits that every later step can rely on. The caller names the file in an error."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError

MAX_TOML_BYTES = 1 << 20
MAX_JSON_BYTES = 256 << 20
MAX_DEPTH = 100
MAX_BITS = 256
_TOO_DEEP = f"It nests keys or lists more than {MAX_DEPTH} deep."
# tomllib's time and memory grow with the square of a key's length, so a long key is refused before it is parsed.
_DEEP_KEY = re.compile(
    rf"""(?<![\w\\.-])(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}"""
)


def read_toml(path: Path) -> dict[str, Any]:
    text = _text(path, MAX_TOML_BYTES)
    if _DEEP_KEY.search(text):
        raise WorkbenchError(_TOO_DEEP)
    document: dict[str, Any] = _parsed("TOML", text, lambda: tomllib.loads(text))
    return document


def read_json(path: Path, object_pairs_hook: Callable[[list[tuple[str, Any]]], Any] | None = None) -> Any:
    text = _text(path, MAX_JSON_BYTES)
    return _parsed("JSON", text, lambda: json.loads(text, object_pairs_hook=object_pairs_hook))


def _text(path: Path, most_bytes: int) -> str:
    if (size := path.stat().st_size) > most_bytes:
        raise WorkbenchError(f"Too many bytes: {size:,}. The limit is {most_bytes:,}.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WorkbenchError("It is not UTF-8 text. Save it as UTF-8.") from None


def _culprit(text: str, error: ValueError) -> str:
    """The text around the place that a parser names, with invisible characters spelt out."""
    if not text.strip():
        return " It is empty."
    if not (place := re.search(r"line (\d+),? column (\d+)[^:]*$", str(error))):
        return ""
    line, column = text.split("\n", int(place[1]))[int(place[1]) - 1], int(place[2])
    return f" That line has {line[max(column - 40, 0) : column + 40].strip(' ')!r}."


def _parsed(language: str, text: str, parse: Callable[[], Any]) -> Any:
    try:
        document = parse()
    except RecursionError:
        raise WorkbenchError(_TOO_DEEP) from None
    except WorkbenchError:
        raise
    except ValueError as error:
        raise WorkbenchError(f"It is not valid {language}: {error}.{_culprit(text, error)}") from None
    level = [document]
    for _ in range(MAX_DEPTH):
        if any(isinstance(item, int) and item.bit_length() > MAX_BITS for item in level):
            raise WorkbenchError(f"It holds a number above 2 ** {MAX_BITS}.")
        containers = (item for item in level if isinstance(item, dict | list))
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    if level:
        raise WorkbenchError(_TOO_DEEP)
    return document
