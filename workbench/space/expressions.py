"""Arithmetic over knobs and the chip. Expressions are interpreted node by node, never handed to `eval`."""

import ast
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Number
from operator import itemgetter, mod, mul
from types import SimpleNamespace
from typing import Any

import simpleeval

from workbench.errors import WorkbenchError, unknown_name
from workbench.formats.documents import MAX_BITS

FUNCTIONS = {"min": min, "max": max, "abs": abs, "ceil": math.ceil, "floor": math.floor}
BOOLEANS = {"true": True, "false": False}
RESERVED_NAMES = frozenset({"chip", *FUNCTIONS, *BOOLEANS})
MOST_REMEMBERED = 100_000
MAX_CHARACTERS = 1000
MAX_DEPTH = 200

_SYNTAX = (
    *(ast.Name, ast.Constant, ast.Attribute, ast.Call, ast.List, ast.Tuple, ast.IfExp),
    *(ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare),
    *(ast.operator, ast.boolop, ast.unaryop, ast.cmpop, ast.Load),
)


def _power(base: float, exponent: float) -> Any:
    if abs(base) > 1 and exponent * math.log2(abs(base)) > MAX_BITS:
        raise OverflowError(f"the power is above 2 ** {MAX_BITS}")
    return base**exponent


def _on_numbers(operator: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Python would also repeat and format text and lists, and grow an integer, to any size."""

    def bounded(left: Any, right: Any) -> Any:
        if not (isinstance(left, Number) and isinstance(right, Number)):
            raise TypeError("*, %, ** and << take numbers, not text or lists")
        result = operator(left, right)
        if isinstance(result, int) and abs(result) > 1 << MAX_BITS:
            raise OverflowError(f"the result is above 2 ** {MAX_BITS}")
        return result

    return bounded


_GROWING = {ast.Mult: mul, ast.Mod: mod, ast.Pow: _power, ast.LShift: simpleeval.safe_lshift}
_OPERATORS = simpleeval.DEFAULT_OPERATORS | {kind: _on_numbers(operator) for kind, operator in _GROWING.items()}


class SpaceError(WorkbenchError):
    """A fault of the space or its operator as a whole, which no choice of knobs can fix."""


@dataclass(frozen=True)
class Expression:
    """One parsed expression, bound to a chip's figures."""

    text: str
    knobs: frozenset[str]
    """The knobs that it reads."""
    _chip: SimpleNamespace

    @classmethod
    def parse(cls, text: str, knobs: Iterable[str], chip: Mapping[str, Any]) -> "Expression":
        known, used = list(knobs), set()
        for node in ast.walk(_tree_of(text)):
            if not isinstance(node, _SYNTAX) or _reaches_outside(node):
                allowed = f"knobs, chip.NAME, literals, operators and {', '.join(FUNCTIONS)}"
                raise WorkbenchError(f"The expression {text!r} may only use {allowed}.")
            if isinstance(node, ast.Attribute) and node.attr not in chip:
                raise WorkbenchError(f"In {text!r}: {unknown_name('chip figure', node.attr, chip)}")
            if isinstance(node, ast.Name) and node.id not in RESERVED_NAMES:
                if node.id not in known:
                    raise WorkbenchError(f"In {text!r}: {unknown_name('knob', node.id, known)}")
                used.add(node.id)
        return cls(text, frozenset(used), SimpleNamespace(**chip))

    def __call__(self, knobs: Mapping[str, Any]) -> Any:
        names = {name: knobs[name] for name in self.knobs}
        interpreter = simpleeval.EvalWithCompoundTypes(_OPERATORS, dict(FUNCTIONS), names | self._fixed_names)
        try:
            return interpreter.eval(self.text, previously_parsed=self._tree)
        except (ArithmeticError, TypeError, ValueError, simpleeval.InvalidExpression) as error:
            where = f" with {names}" if names else ""
            raise SpaceError(f"Cannot evaluate {self.text!r}{where}: {error}.") from None

    def holds(self, knobs: Mapping[str, Any]) -> bool:
        """The expression's truth. Listing a space asks about the same few values many times, so it is remembered."""
        key = self._key_of(knobs)
        if (truth := self._truths.get(key)) is None:
            if len(self._truths) >= MOST_REMEMBERED:
                self._truths.clear()
            truth = self._truths[key] = bool(self(knobs))
        return truth

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _tree(self) -> ast.expr:
        return _tree_of(self.text)

    @cached_property
    def _truths(self) -> dict[object, bool]:
        return {}

    @cached_property
    def _key_of(self) -> Callable[[Mapping[str, Any]], object]:
        return itemgetter(*self.knobs) if self.knobs else type

    @property
    def _fixed_names(self) -> dict[str, Any]:
        return {"chip": self._chip, **BOOLEANS}


def _tree_of(text: str) -> ast.expr:
    if len(text) > MAX_CHARACTERS:
        raise WorkbenchError(f"An expression may have {MAX_CHARACTERS} characters; one has {len(text)}.")
    too_deep = WorkbenchError(f"The expression {text[:40]!r}... nests or chains more than {MAX_DEPTH} operations.")
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError):
        hint = "Write it as in Python, with ==, and, or, not."
        raise WorkbenchError(f"Cannot read the expression {text!r}. {hint}") from None
    except (RecursionError, MemoryError):  # The parser's own stack is full.
        raise too_deep from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep
    return tree


def _reaches_outside(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return not (isinstance(node.value, ast.Name) and node.value.id == "chip")
    if isinstance(node, ast.Call):
        return not (isinstance(node.func, ast.Name) and node.func.id in FUNCTIONS)
    return False
