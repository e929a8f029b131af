"""The export as a C++ header, for an `op_host` tiling function."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import jinja2

from workbench import chips
from workbench.export.config import KernelBuild, ShapeRange, TunedConfig
from workbench.export.verifier import NotVerified
from workbench.hosts.config import Value, spell
from workbench.space.knobs import Knob
from workbench.space.space import Space

_TAKEN = re.compile(
    r"align(as|of)|and(_eq)?|asm|auto|bit(and|or)|bool|break|case|catch|char|class|co_\w+|compl|concept|continue|"
    r"const(_cast|eval|expr|init)?|decltype|default|delete|do|double|dynamic_cast|else|enum|explicit|export|extern|"
    r"false|float|for|friend|goto|if|inline|int|linux|long|mutable|namespace|new|noexcept|not(_eq)?|nullptr|operator|"
    r"or(_eq)?|private|protected|public|register|reinterpret_cast|requires|return|short|signed|sizeof|soc|struct|"
    r"static(_assert|_cast)?|switch|template|this|thread_local|throw|true|try|type(def|id|name)|union|unix|unsigned|"
    r"using|virtual|void|volatile|while|xor(_eq)?|\w+_t|[A-Z_0-9]{2,}|detail"
)
"""Keywords, the header's own names, and names that are likely to be types or macros."""


def with_build_note(config: TunedConfig) -> TunedConfig:
    """A host picks a kernel's binary by its key alone, so it has to be told where that is not enough."""
    builds = {(one.tiling_key, repr((one.constants, [k.defines for k in one.kernels]))) for one in config.ranges}
    shared = [key for key, count in sorted(Counter(key for key, _ in builds).items()) if count > 1]
    notes = [
        f"Ranges with the tiling key {key} were verified with different constants or flags, so SetTilingKey alone "
        "does not select the right build. Give each of their `kernels` a build of its own."
        for key in shared
    ]
    return config.model_copy(update={"notes": [*config.notes, *notes]})


def render_header(config: TunedConfig, space: Space) -> str:
    if not config.ranges:
        raise NotVerified(" ".join(["No range of shapes is verified, so there is no header.", *config.notes]))
    first = config.ranges[0]
    knobs = [space.knobs[name] for name in space.knobs if any(name in one.knobs for one in config.ranges)]
    compiled = [knob for knob in knobs if knob.constant]
    row_of = [tuple(_constant(knob, one) for knob in compiled) for one in config.ranges]
    rows = list(dict.fromkeys(row_of))
    rows_by_key = sorted({(one.tiling_key, rows.index(row)) for one, row in zip(config.ranges, row_of, strict=True)})
    parameters = [f"{_type([value])} {identifier(name)}" for name, value in first.exact.items()]
    for name, bound in first.low.items():
        plain = identifier(name)
        parameters.append(
            f"const int64_t* {plain}, size_t {plain}_rank" if isinstance(bound, list) else f"int64_t {plain}"
        )

    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(literal=literal, identifier=identifier)
    template = environment.from_string(Path(__file__).with_name("header.h.jinja").read_text(encoding="utf-8"))
    return template.render(
        config=config,
        namespace=identifier(f"{config.space}_tuned"),
        parameters=parameters,
        knob_fields=[(_type(knob.values), knob) for knob in knobs],
        constant_fields=[(_type(knob.codes.get(value, value) for value in knob.values), knob) for knob in compiled],
        constant_rows=rows,
        rows_by_key=rows_by_key,
        keys_are_rows=all(key == row for key, row in rows_by_key),
        keys_are_shared=len(dict(rows_by_key)) < len(rows_by_key),
        tuned_socs=[config.chip, *config.soc_names],
        ranges=[
            {
                "range": one,
                "row": rows.index(row),
                "kernels": list(map(_kernel, one.kernels)),
                "tests": _tests(one),
                "other_socs": _other_socs(config, one),
                "knobs": [_field(one.knobs.get(knob.name, knob.default), knob.values) for knob in knobs],
            }
            for one, row in zip(config.ranges, row_of, strict=True)
        ],
    )


def identifier(name: str) -> str:
    plain = re.sub(r"\W", lambda odd: "_" if odd[0].isascii() else f"u{ord(odd[0]):x}", name, flags=re.ASCII)
    plain = f"n{plain}" if not plain or plain[0].isdigit() else plain
    return f"{plain}_" if _TAKEN.fullmatch(plain) else plain


def literal(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        safe = (
            chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}" for byte in value.encode()
        )
        return f'"{"".join(safe)}"'
    return repr(value)


def _type(values: Iterable[Value]) -> str:
    kinds = set(map(type, values))
    if str in kinds:
        return "const char*"
    return "double" if float in kinds else "int64_t" if int in kinds else "bool"


def _field(value: Value, among: Iterable[Value]) -> str:
    return literal({"const char*": str, "double": float, "int64_t": int, "bool": bool}[_type(among)](value))


def _constant(knob: Knob, one: ShapeRange) -> str:
    value = one.knobs.get(knob.name, knob.default)
    return _field(knob.codes.get(value, value), knob.codes.values() or knob.values)


def _kernel(build: KernelBuild) -> list[str]:
    constants = "; ".join(f"{name}={spell(value)}" for name, value in build.constants.items())
    flags = shlex.join(f"-D{name}={value}" for name, value in build.defines.items())
    return [literal(build.file), literal(build.entry), f"{build.tiling_key or 0}u", literal(constants), literal(flags)]


def _tests(one: ShapeRange) -> list[str]:
    tests, extents = [], []
    for name, value in one.exact.items():
        plain, wanted = identifier(name), literal(value)
        tests.append(f"detail::Same({plain}, {wanted})" if isinstance(value, str) else f"{plain} == {wanted}")
    for name, low in one.low.items():
        plain, high = identifier(name), one.high[name]
        if isinstance(low, list) and isinstance(high, list):
            tests.append(f"{plain} != nullptr && {plain}_rank == {len(low)}")
            bounds = [(f"{plain}[{axis}]", *ends) for axis, ends in enumerate(zip(low, high, strict=True))]
        else:
            bounds = [(plain, low, high)]  # type: ignore[list-item]
        tests += [f"{extent} >= {least} && {extent} <= {most}" for extent, least, most in bounds]
        extents += [extent for extent, _, _ in bounds]
    if len(extents) > 1:
        tests.append(f"detail::ProductAtMost({one.max_elements}, {', '.join(extents)})")
    return tests


def _other_socs(config: TunedConfig, one: ShapeRange) -> list[str]:
    others = (chips.chip(name) for name in chips.names() if name != config.chip)
    fitting = (chip for chip in others if chip.family == config.family and one.fits(chip))
    return [name for chip in fitting for name in chip.soc_names]
