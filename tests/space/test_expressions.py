import pickle

import pytest

from workbench.errors import WorkbenchError
from workbench.space.expressions import Expression

KNOBS = {"tile": 48, "variant": "fast", "prefetch": True}


def value_of(text):
    return Expression.parse(text, KNOBS, {"vector_cores": 40, "family": "A2"})(KNOBS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("8 <= tile <= chip.vector_cores", False),
        ("ceil(tile / 32) * 32 + 2 ** 3 - (1 << 2)", 68),
        ("variant in ['fast', 'faster'] and prefetch == true", True),
        ("  min(tile, 8) if chip.family != 'A2'\n else max(tile, 8)", 48),
    ],
)
def test_values(text, expected):
    assert value_of(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tiel > 1", "Did you mean 'tile'"),
        ("chip.vector_core", "Did you mean 'vector_cores'"),
        ("tile > 1 && tile < 9", "and, or, not"),
        ("print(tile)", "may only use"),
        ("variant.upper", "may only use"),
        ("[x for x in [1]]", "may only use"),
        ("1 / (tile - 48)", "division by zero"),
        ("variant < 3", "'variant': 'fast'"),
        ("tile ** 999999", "above 2 \\*\\* 256"),
        ("1+" * 600 + "1", "1000 characters"),
        ("1+" * 499 + "1", "more than 200 operations"),
        ("-" * 998 + "1", "more than 200 operations"),
        ("1 if 1 else " * 80 + "not " * 9 + "tiel", "Did you mean 'tile'"),
        ("'%999999999d' % 1", "take numbers"),
        ("[[[0] * 99999] * 99999] * 99999 == []", "take numbers"),
        ("1 << 9999 << 9999", "above 2 \\*\\* 256"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(WorkbenchError, match=message):
        value_of(text)


def test_the_deepest_expression_reaches_a_worker():
    expression = Expression.parse("1+" * 198 + "tile", KNOBS, {})
    assert expression.holds(KNOBS)
    assert pickle.loads(pickle.dumps(expression))(KNOBS) == 246
