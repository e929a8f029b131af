"""Which cores run one block of an entry: its kernel type."""

import re
from dataclasses import dataclass
from functools import lru_cache

from workbench.errors import WorkbenchError
from workbench.source.entries import Entry, find_entries
from workbench.source.keys import selected_kernel_type
from workbench.source.reading import Reading
from workbench.source.text import calls, split_commas
from workbench.source.tree import SourceTree

_CUBE_CALL = re.compile(r"\b(?:Mmad\w*|Fixpipe|LoadData\w*|REGIST_MATMUL_OBJ|MatmulImpl|__DAV_(?:C220_)?CUBE__)\b")


@dataclass(frozen=True)
class KernelType:
    cube_cores: int
    vector_cores: int
    has_scheduler: bool = True
    """Whether its cores can signal each other."""
    is_stated: bool = True

    @property
    def name(self) -> str:
        """What follows KERNEL_TYPE_ in the source."""
        if not self.cube_cores:
            return "AIV_ONLY"
        return f"MIX_AIC_1_{self.vector_cores}" if self.has_scheduler else "AIC_ONLY"


VECTOR = KernelType(0, 1)
# KERNEL_TYPE_AIV_ONLY keeps its scheduler: the npu backend builds it as MIX_AIV_1_0 where it has a barrier.
_BY_NAME = {
    "AIC_ONLY": KernelType(1, 0, has_scheduler=False),
    "MIX_AIC_1_0": KernelType(1, 0),
    "MIX_AIC_1_1": KernelType(1, 1),
    "MIX_AIC_1_2": KernelType(1, 2),
}
_OF_310P = ("AICORE", "VECTORCORE", "MIX_VECTOR_CORE")  # CANN passes over these on a chip with cube cores.
_SELECTED = {1: "AIC_ONLY", 5: "MIX_AIC_1_0", 6: "MIX_AIC_1_1", 7: "MIX_AIC_1_2"}  # ASCENDC_TPL_AIC_ONLY and its kin


def mentions_cube(tree: SourceTree) -> bool:
    return any(_CUBE_CALL.search(text.masked) for _, text in tree.texts())


@lru_cache(maxsize=256)
def kernel_type(reading: Reading, entry: Entry, tree: SourceTree, key: int) -> KernelType:
    """`tree` is the code that the entry reaches. With cube calls there and no stated type, it is the compiler's 1:2."""
    if entry.qualifier in ("__vector__", "__cube__"):
        is_cube = entry.qualifier == "__cube__"
        return KernelType(int(is_cube), int(not is_cube), has_scheduler=False)
    if entry.qualifier:
        cube, vector = (*reading.values(entry.qualifier.partition("(")[2].rstrip(")").split(",")), None, None)[:2]
        if cube is None or vector is None or (cube, vector) not in ((0, 1), (1, 0), (1, 1), (1, 2)):
            raise WorkbenchError(f"{entry.name} is {entry.qualifier}, which must be (0, 1), (1, 0), (1, 1) or (1, 2).")
        return KernelType(cube, vector)

    everything = re.sub(r"(?m)^\s*#.*", "", reading.expanded.text.code)
    code = everything if "KERNEL_TASK_TYPE" not in entry.body and len(find_entries(reading)) == 1 else entry.body
    for_keys = [words for _, words in calls(code, "KERNEL_TASK_TYPE") if len(words) == 2]
    keys = reading.values([words[0] for words in for_keys]) if for_keys else []
    names = [words[1] for words, one in zip(for_keys, keys, strict=True) if one == key]
    arguments = split_commas(entry.expression.partition("<")[2].removesuffix(">"))
    if (selected := selected_kernel_type(reading, arguments)) is not None:
        names.append(_SELECTED.get(selected, ""))
    names += [words[0] for _, words in calls(code, "KERNEL_TASK_TYPE_DEFAULT") if words]
    names = [name.rpartition("KERNEL_TYPE_")[2] for name in names]
    if names := [name for name in names if name not in _OF_310P]:
        return _BY_NAME.get(names[0], VECTOR)
    return KernelType(1, 2, is_stated=False) if mentions_cube(tree) else VECTOR
