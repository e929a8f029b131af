"""The tiling structs that host code defines with BEGIN_TILING_DATA_DEF, as the kernel and as Python see them."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.launch.arguments import CPP_TYPES, TilingBytes

Described = Mapping[str, Any]


@dataclass(frozen=True)
class TilingStructs:
    operator: str
    registered: Mapping[str, Described]
    """By the first argument of REGISTER_TILING_DATA_CLASS."""

    def for_key(self, key: int | None) -> Described | None:
        """None where the struct is plain C++ that the kernel includes."""
        return self.registered.get(f"{self.operator}_{key}") or self.registered.get(self.operator)

    @property
    def own(self) -> list[Described]:
        """The operator's struct, and that of each key which has its own."""
        return [
            struct
            for user, struct in self.registered.items()
            if user == self.operator or user.removeprefix(f"{self.operator}_").isdecimal()
        ]

    def declarations(self, without: Container[str]) -> str:
        """C++ for the kernel, which the operator build generates too. The high-level calls' structs are Ascend C's."""
        lines: dict[str, str] = {}

        def declare(struct: Described) -> str:
            name: str = struct["name"]
            if f"{name}OpApi" not in self.registered and name not in lines:
                members, after_struct = [], False
                for field, kind, _, count in struct["fields"]:
                    is_struct = not isinstance(kind, str)
                    # On the host, an inner struct starts and ends on 8 bytes.
                    alignment = "alignas(8) " if is_struct or after_struct else ""
                    cpp_type = declare(kind) if is_struct else CPP_TYPES[np.dtype(kind)]
                    members.append(f"{alignment}{cpp_type} {field}{f'[{count}]' if count else ''};")
                    after_struct = is_struct
                lines[name] = f"struct alignas(8) {name} {{ {' '.join(members)} }};"
            return name

        for struct in self.own:
            if struct["name"] not in without:
                declare(struct)
        return "\n".join(lines.values())

    def argument(self, key: int, data: bytes) -> TilingBytes:
        """The framework's buffer has room for the largest of the structs, whichever the tiling wrote."""
        room = max((struct["size_bytes"] for struct in self.own), default=0)
        return TilingBytes((self.for_key(key) or {}).get("name", ""), data.ljust(room, b"\0"))

    def fields(self, key: int, data: bytes) -> dict[str, Any]:
        """The values by name, with inner structs as dicts and arrays as lists."""
        if (struct := self.for_key(key)) is None or len(data) != struct["size_bytes"] or not data:
            return {}
        values: dict[str, Any] = _plain(np.frombuffer(data, _dtype(struct))[0])
        return values


def _dtype(kind: str | Described) -> np.dtype[Any]:
    if isinstance(kind, str):
        return np.dtype(kind)
    fields = kind["fields"]
    return np.dtype(
        {
            "names": [name for name, _, _, _ in fields],
            "formats": [(_dtype(inner), (count,) if count else ()) for _, inner, _, count in fields],
            "offsets": [offset for _, _, offset, _ in fields],
            "itemsize": kind["size_bytes"],
        }
    )


def _plain(value: Any) -> Any:
    names = value.dtype.names
    return value.tolist() if names is None else {name: _plain(value[name]) for name in names}
