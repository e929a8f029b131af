import json
from pathlib import Path

import jsonschema
import pytest

import workbench as wb
from workbench.export import config as config_module
from workbench.export.config import TunedConfig

SAMPLES = Path(__file__).parent / "samples"
SCHEMA = json.loads(Path(config_module.__file__).with_name("tuned-config.schema.json").read_text())


@pytest.fixture
def config():
    return TunedConfig.load(SAMPLES / "format1.json")


def test_the_published_schema_is_the_models():
    assert {"$schema": "https://json-schema.org/draft/2020-12/schema", **TunedConfig.model_json_schema()} == SCHEMA


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.json")), ids=lambda path: path.name)
def test_every_sample_is_valid_and_opens(sample):
    jsonschema.validate(json.loads(sample.read_text()), SCHEMA)
    assert TunedConfig.load(sample).knobs["tile"] == 1024


def test_only_format_2_says_how_its_kernels_were_built(config):
    (build,) = TunedConfig.load(SAMPLES / "format2.json").select(size=4096).kernels
    assert (build.file, build.entry, build.tiling_key, build.constants) == ("double.cpp", "twice", None, {"TILE": 1024})
    assert (config.format, config.select(size=4096).kernels) == (1, ())


def test_a_shape_gets_its_ranges_config_or_none(config):
    blocks = [
        (choice := config.select(size=size)) and choice.blocks for size in (1031, 1032, 16384, 16385, 65536, 65537)
    ]
    assert blocks == [None, 1, 1, 32, 32, None]
    with pytest.raises(wb.WorkbenchError, match="chosen by size"):
        config.select(length=4096)


def test_another_chip_is_checked_for_capacity_and_told_where_the_timing_came_from(config):
    assert config.select("Ascend910B3", size=65536).note == ""
    assert "tuned on 910B3, where its times were simulated" in config.select("910B1", size=65536).note
    assert config.select(wb.chip("910B1", vector_cores=16), size=65536) is None
    assert config.select(wb.chip("910B1", ub_bytes=4096, ub_bytes_with_select=4096), size=65536) is None
    assert config.select("950PR", size=65536) is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 3', "format 3"),
        ('"ranges"', '"range"', "Did you mean 'ranges'"),
        ('"tile": 1024', '"tile": 1024, "tile": 256', "'tile' appears twice"),
        ('"size": 1032', '"size": 99999', "`low` the lesser"),
        ("}", "", "Cannot read"),
        ('"tile": 1024', '"tile": null', "`knobs.tile`: it must be a boolean or .* text, not None"),
        ('"tile": 1024', '"tile":\u00a01024', r"""That line has '"tile":\\xa01024"""),
        ('"format": 1', '"format": "1"', "without quotes"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "c.json").write_text((SAMPLES / "format1.json").read_text().replace(old, new))
    with pytest.raises(wb.WorkbenchError, match=message):
        TunedConfig.load(tmp_path / "c.json")
