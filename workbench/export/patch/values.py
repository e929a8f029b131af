"""Whether a constant already has a value, however the source spells it. In doubt it has not, and is written."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from workbench.source import Constant, SourceTree, find_constants, override
from workbench.source.overrides import literal, named
from workbench.source.structs import numpy_dtype

_MOST_CHARACTERS = 400
_MOST_BITS = 64


def definitions(tree: SourceTree, name: str) -> list[Constant]:
    return named(find_constants(tree), name)


def has_value(tree: SourceTree, name: str, value: object) -> bool:
    text, found = literal(name, value), definitions(tree, name)
    if override(tree, {name: value}).files == tree.files:
        return True
    if found and all(_squeezed(constant.value) == _squeezed(text) for constant in found):
        return True
    try:
        return bool(_Numbers(tree).of(name) == _Numbers(tree).evaluate(text))
    except (ArithmeticError, LookupError, SyntaxError, TypeError, ValueError):
        return False


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _divide(left: Any, right: Any) -> Any:
    return left // right if isinstance(left, int) and isinstance(right, int) else left / right


_OPERATORS: Mapping[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.Mod: operator.mod,
    ast.LShift: lambda number, bits: number << min(bits, _MOST_BITS),
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
}


class _Numbers:
    """The arithmetic that C++ and Python share. Anything else raises."""

    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._known: dict[str, Any] = {"true": 1, "false": 0}

    def of(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = None  # A definition that reaches itself has no value.
            (self._known[name],) = {_as(one.type, self.evaluate(one.value)) for one in definitions(self._tree, name)}
        return +self._known[name]

    def evaluate(self, text: str) -> Any:
        if len(text) > _MOST_CHARACTERS:
            raise ValueError(text)
        text = re.sub(r"static_cast\s*<\s*(\w+)\s*>", r"\1", text.replace("'", "").strip())
        text = re.sub(r"\b(0x[\da-f]+|\d+)[ul]+\b", r"\1", text, flags=re.IGNORECASE)
        text = re.sub(r"(\d\.\d*|\.\d+|\b\d+e[-+]?\d+)f\b", r"\1", text, flags=re.IGNORECASE)
        return self._value(ast.parse(text, mode="eval").body)

    def _value(self, node: ast.AST) -> Any:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return number
            case ast.Name(id=name):
                return self.of(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self._value(operand)
            case ast.BinOp(left=left, op=op, right=right):
                operands = self._value(left), self._value(right)
                if min(operands) >= 0 and max(operands) < 2**_MOST_BITS:  # Beyond, the two languages differ.
                    return _OPERATORS[type(op)](*operands)
            case ast.Call(func=ast.Name(id="sizeof"), args=[ast.Name(id=name)]) if (
                dtype := numpy_dtype(name)
            ) is not None:
                return dtype.itemsize
            case ast.Call(func=ast.Name(id=name), args=[operand]) if numpy_dtype(name) is not None:
                return _as(name, self._value(operand))
        raise ValueError(node)


def _as(cpp_type: str, number: Any) -> Any:
    dtype = numpy_dtype(cpp_type)
    return number if dtype is None else float(number) if dtype.kind == "f" else dtype.type(int(number)).item()
