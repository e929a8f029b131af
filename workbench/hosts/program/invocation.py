"""What a workload of a program says: its `args`, `cwd`, `defines` and `expect`."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, StrictStr, ValidationError

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.config import Value, spell
from workbench.hosts.workload import Workload
from workbench.launch.program import define_text


def _words(given: object) -> object:
    if isinstance(given, list):
        return [spell(word) if isinstance(word, Value) else word for word in given]
    return shlex.split(given) if isinstance(given, str) else given


class Invocation(BaseModel):
    model_config = ConfigDict(frozen=True)

    args: Annotated[tuple[StrictStr, ...], BeforeValidator(_words)] = ()
    cwd: Path = Path()
    defines: Mapping[str, Value] = {}
    expect: str = ""
    """Text that a right run prints."""

    @classmethod
    def of(cls, workload: Workload, space_folder: Path, program: Path) -> Self:
        """`cwd` is named from the space's folder, and is the program's own unless it is given."""
        try:
            for key in workload.keys() - cls.model_fields.keys():
                raise unknown_name("key", key, cls.model_fields)
            read = cls.model_validate({"cwd": program.parent, **workload})
            folder = Path(os.path.normpath(space_folder / read.cwd.expanduser()))
            defines = {name: define_text(name, value) for name, value in read.defines.items()}
            if any("\0" in word for word in read.args):
                raise WorkbenchError("`args` cannot hold a null character.")
        except ValidationError as error:
            first = error.errors()[0]
            raise WorkbenchError(f"In the workload {workload.name!r}, `{first['loc'][0]}`: {first['msg']}.") from None
        except WorkbenchError as error:
            raise WorkbenchError(f"In the workload {workload.name!r}: {error}") from None
        return read.model_copy(update={"cwd": folder, "defines": defines})

    @property
    def macros(self) -> dict[str, str]:
        return {name: str(value) for name, value in self.defines.items()}
