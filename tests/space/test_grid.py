import itertools
import random
from dataclasses import replace

import pytest

from workbench.errors import WorkbenchError
from workbench.space.expressions import Expression
from workbench.space.grid import Grid
from workbench.space.knobs import Knob


def grid(knobs, constraints=(), **when):
    conditions = {name: Expression.parse(text, knobs, {}) for name, text in when.items()}
    return Grid(
        {name: Knob(name, tuple(values), values[0], when=conditions.get(name)) for name, values in knobs.items()},
        tuple(Expression.parse(text, knobs, {}) for text in constraints),
    )


@pytest.fixture
def small():
    knobs = {"depth": [1, 2, 3], "variant": ["plain", "queued"], "tile": [8, 16, 32]}
    return grid(knobs, ["depth * tile <= 32"], depth="variant == 'queued'")


def test_the_listing_is_every_distinct_legal_config(small):
    every = itertools.product(*(knob.values for knob in small.knobs.values()))
    configs = {small.config(dict(zip(small.knobs, values, strict=True))) for values in every}
    assert sorted(small.points) == sorted(small.point(config.active) for config in configs if small.is_legal(config))
    assert len(small.points) == 3 + 6


def test_a_knob_that_does_not_apply_holds_its_default(small):
    config = small.config({"depth": 3})
    assert (config["depth"], config.active) == (1, {"variant": "plain", "tile": 8})
    assert config == small.config({})


def test_constants_are_those_of_the_knobs_that_apply(small):
    built = Grid({**small.knobs, "depth": replace(small.knobs["depth"], constants=("DEPTH",))})
    assert (built.config({}).constants, built.config({"variant": "queued"}).constants) == ({}, {"DEPTH": 1})


def test_values_may_be_typed_as_text(small):
    assert small.config({"variant": " Queued", "depth": "2", "tile": "16.0"}) == {
        "depth": 2,
        "variant": "queued",
        "tile": 16,
    }
    with pytest.raises(WorkbenchError, match=r"'tile' has no value '7'. Choose from: 8, 16, 32"):
        small.config({"tile": "7"})


def test_narrowing_keeps_the_default_where_it_can(small):
    narrowed = small.narrow({"tile": [32, 16], "variant": "queued", "depth": range(1, 3)})
    assert narrowed.config({}) == {"depth": 1, "variant": "queued", "tile": 16}
    assert len(narrowed.points) == 3


def test_drawing_finds_the_last_point_and_then_none(small):
    left = set(small.points)
    for point in small.draws(random.Random(0), left.__contains__, 100, 10_000, 0):
        left.remove(point)
    assert not left


def test_a_space_too_large_to_list_can_be_drawn_from():
    huge = grid({f"k{n}": range(30) for n in range(12)}, ["k0 + k1 == 29", "k2 < k11 - 25"])
    assert huge.points is None
    drawn = set(itertools.islice(huge.draws(random.Random(0), lambda _: True, 1000, 200_000, 0), 5))
    assert len(drawn) == 5
    assert all(huge.is_legal(huge.config(huge.active(point))) for point in drawn)


def test_circular_conditions_are_refused():
    with pytest.raises(WorkbenchError, match="circle"):
        grid({"a": [0, 1], "b": [0, 1]}, a="b == 1", b="a == 1").config({})
