from pathlib import Path

import pytest

import workbench as wb
from workbench.hosts.project.platform_edits import with_fewer_cores, with_less_ub

FILE = Path("tiling.cpp")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "  p.GetCoreMemSize(platform_ascendc::CoreMemType::UB, info->ub);\r\n",
            "  p.GetCoreMemSize(platform_ascendc::CoreMemType::UB, info->ub);\r\n"
            "  info->ub = info->ub * 3 / 8 / 256 * 256;  // tuned: plan for a part of UB\r\n",
        ),
        (
            "{ p->GetLocalMemSize(\n fe::LocalMemType::UB, n); use(n); } // p.GetCoreMemSize(UB, n);",
            "{ p->GetLocalMemSize(\n fe::LocalMemType::UB, n); n = n * 3 / 8 / 256 * 256; use(n); }"
            " // p.GetCoreMemSize(UB, n);",
        ),
        ("n = Ops::Base::GetUbSize(context) - 8;", "n = (Ops::Base::GetUbSize(context) * 3 / 8 / 256 * 256) - 8;"),
    ],
)
def test_less_ub(before, after):
    assert with_less_ub({FILE: before.encode()}, 0.375) == {FILE: after.encode()}


@pytest.mark.parametrize("read", ["p.GetCoreNumAiv()", "a::Platform(context->GetPlatformInfo()).GetCoreNum()"])
def test_fewer_cores(read):
    text = f'// \xb0\n#include "a.h"\nint GetCoreNum() {{ log("GetCoreNumAiv()"); return {read}; }}'
    wanted = text.replace("#include", "#include <algorithm>\n#include").replace(read, f"std::min<uint32_t>({read}, 8)")
    assert with_fewer_cores({FILE: text.encode("latin-1")}, 8) == {FILE: wanted.encode("latin-1")}


def test_the_projects_own_functions_of_those_names_are_left_alone():
    own = b"#include <algorithm>\nvoid GetCoreNum(); void A::GetCoreNum() { while (GetUbSize(rows_) > ub_) {} }\n"
    text = own + b"GetCoreNum(); a = GetUbSize(ctx); b = p->\n  GetCoreNumAiv(); c = GetAivCoreNum(tilingContext_);"
    assert with_fewer_cores(with_less_ub({FILE: text}, 0.5), 8)[FILE] == own + (
        b"GetCoreNum(); a = (GetUbSize(ctx) / 2 / 256 * 256); b = std::min<uint32_t>(p->\n  GetCoreNumAiv(), 8);"
        b" c = std::min<uint32_t>(GetAivCoreNum(tilingContext_), 8);"
    )


def test_a_figure_that_is_not_read_has_no_patch():
    with pytest.raises(wb.WorkbenchError, match="do not read the size of UB"):
        with_less_ub({FILE: b"p.GetCoreMemSize(CoreMemType::L1, n); /* p.GetCoreMemSize(UB, n); */"}, 0.5)
