"""A kernel may define its tiling struct itself, under the name that its host gives BEGIN_TILING_DATA_DEF."""

from pathlib import Path

import pytest

from workbench.hosts.project.staging import KernelSources
from workbench.hosts.project.structs import TilingStructs

DEFINED, REGISTERED = "struct alignas(8) Data { int n; };\n", "REGISTER_TILING_DEFAULT(Data);\n"


@pytest.mark.parametrize(
    ("code", "is_generated"),
    [
        (DEFINED + REGISTERED, False),
        (f"#ifdef A\n#endif\n{DEFINED}{REGISTERED}", False),
        (REGISTERED, True),
        (f"#if __NPU_ARCH__ == 3510\n{DEFINED}{REGISTERED}#endif\n", True),
        (f"{DEFINED}#if A\n{REGISTERED}#else\n{REGISTERED}#endif\n", False),
        (f"{DEFINED}#if A\n{REGISTERED}#elif B\n#else\n{REGISTERED}#endif\n", True),
    ],
)
def test_the_hosts_struct_is_declared_only_for_a_kernel_that_needs_it(code, is_generated):
    sources = KernelSources(Path("k.cpp"), None, {Path("k.cpp"): code.encode()}, (), {}, 0)
    structs = TilingStructs("Op", {"Op": {"name": "Data", "fields": [("n", "int32", 0, 0)]}})
    assert ("Data {" in structs.declarations(without=sources.own_tiling_structs())) == is_generated
