"""Filling in the templates of `new`."""

import json
import keyword
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import tomli_w

# Names that the operator's template uses for itself.
_TAKEN = {"np", "wb", "ml_dtypes", "todo", "self", "inputs", "config", "chip", "kernel", "blocks", "rng", "size"}
_TAKEN |= {"threads", "ub_bytes"}


def render(template: str, values: Mapping[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "literal": lambda value: json.dumps(value, ensure_ascii=False),
        "variable": lambda name: f"{name}_" if keyword.iskeyword(name) or name in _TAKEN else name,
        "numpy": numpy_name,
        "toml": _on_one_line,
    }
    return environment.get_template(template).render(values)


def numpy_name(dtype: np.dtype[Any]) -> str:
    return f"{'ml_dtypes' if dtype.type.__module__ == 'ml_dtypes' else 'np'}.{dtype.name}"


def _on_one_line(value: Any) -> str:
    """As TOML. tomli_w would spread a list or a table over many lines."""
    if isinstance(value, Mapping):
        keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _on_one_line(key) for key in value)
        return (
            "{ "
            + ", ".join(f"{key} = {_on_one_line(one)}" for key, one in zip(keys, value.values(), strict=True))
            + " }"
        )
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_on_one_line, value))}]"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").rstrip("\n")
