import pytest

from workbench.export.probes import probe_shapes
from workbench.export.shapes import Box
from workbench.export.writing import prepare

FAULTS = {
    "a tail of 1": lambda size, tile: size % tile == 1,
    "half a tile": lambda size, tile: size % tile == tile // 2,
    "a tile less one": lambda size, tile: size % tile == tile - 1,
    "two tiles": lambda size, tile: size == 2 * tile,
    "an odd number of tiles": lambda size, tile: size % (2 * tile) == tile,
    "no rule of tiles": lambda size, tile: size > 5000 and size % 7 in (2, 3, 6) and size % 2 == 0,
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_a_winner_that_fails_only_there_is_not_exported(toy, script, fault):
    script.status = lambda call: "wrong_result" if call.tile == 1024 and FAULTS[fault](call.size, 1024) else "ok"
    toy.space(knobs={"tile": {"values": [256, 1024], "constant": "TILE"}}, constraints=[])
    toy.edit("double.toml", "65536", "65534")
    study = toy.tune(2)
    config = prepare(study).config
    assert (study.best.knobs, [one.knobs for one in config.ranges]) == ({"tile": 1024}, [{"tile": 256}])
    assert "wrong_result" in config.notes[0]


def test_every_axis_is_probed_within_the_box_and_the_same_way_each_time():
    box = Box((), (("rows", None), ("columns", None)), (1, 100), (500, 9000), 100_000, ())
    shapes = probe_shapes(box, [64])
    assert shapes == probe_shapes(box, [64])
    assert all(map(box.holds, shapes))
    assert all({shape[axis] % 64 for shape in shapes} > {0, 1, 32, 63} for axis in (0, 1))


def test_the_last_of_many_axes_gets_its_tails_too():
    box = Box((), tuple(("shape", axis) for axis in range(4)), (1,) * 4, (9000,) * 4, 100_000, ())
    assert {shape[-1] for shape in probe_shapes(box, [64, 256, 2560])} >= {65, 96, 127, 64, 192}
