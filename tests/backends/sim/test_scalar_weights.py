import re

import pytest

from workbench.build.scalar_weights import count_blocks

READ = "tail call noundef i64 @_ZN5wbsim7ub_readENS_8LocalRefEjNS_4SiteE(i64 {}, i32 noundef 2)".format
WRITE = "tail call void @_ZN5wbsim8ub_writeENS_8LocalRefEjmNS_4SiteE(i64 %0, i32 noundef 2, i64 noundef {})".format


def counted(*lines, name="f"):
    body = "".join(f"  {line}\n" for line in (*lines, "ret void"))
    return count_blocks(f"define void @{name}(i64 %0, float %1) {{\n{body}}}\n")


def work(*lines, name="f"):
    """Cycles, load waits and divisions."""
    added = re.findall(r"fadd double %wb\.\d+\.(\d), (\S+)", counted(*lines, name=name))
    return [sum(float(amount) for field, amount in added if field == wanted) for wanted in "012"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([f"%a{i} = add i64 %0, {i}" for i in range(4)], [2, 0, 0]),
        (["%a = add i64 %0, 1", "%b = xor i64 %a, 1", "%c = shl i64 %b, 1", "%d = sub i64 %c, %0"], [4, 0, 0]),
        (["%a = fmul float %1, %1", "%b = fsub float %a, %1"], [8, 0, 0]),
        (["%a = fmul float %1, %1", "%b = fsub float %1, %1"], [4, 0, 0]),
        (["%a = call float @_ZN5wbsim10widen_halfEt(i16 %0)"], [2, 0, 0]),
        (["%a = udiv i64 7, %0", "%b = fdiv float %1, 3.0"], [1, 0, 2]),
        (["%a = udiv i64 %0, 7"], [4, 0, 0]),
        ([f"%a = {READ('%0')}", WRITE("%a")], [0, 1, 0]),
        ([f"%a = {READ('%0')}", f"%b = {READ('%a')}", WRITE("%b")], [0, 2, 0]),
        ([*(f"%a{i} = {READ('%0')}" for i in range(5)), *(WRITE(f"%a{i}") for i in range(5))], [0, 0, 0]),
    ],
    ids=[
        "two a cycle",
        "a chain",
        "dependent floats",
        "independent floats",
        "a conversion",
        "divisions",
        "a constant divisor",
        "a load",
        "a load of a load",
        "loads hide each other",
    ],
)
def test_blocks_take_the_time_of_an_in_order_pipe(lines, expected):
    assert work(*lines) == expected


def test_a_choice_of_loads_waits_twice_unless_they_have_other_uses():
    loads = [f"%{name} = {READ('%0')}" for name in "cab"]
    choice = ["%d = select i1 %t, i64 %a, i64 %b", WRITE("%d")]
    assert work(*loads, "%t = icmp eq i64 %c, 0", *choice)[1] == pytest.approx(2, abs=0.25)
    assert work(*loads, "%t = icmp ult i64 %a, %b", *choice)[1] == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize(("source", "waits"), [("@_ZN5wbsim13local_pointerENS_9LocalSpanE", 1), ("@elsewhere", 0)])
def test_a_raw_pointer_into_ub_waits_as_get_value_does(source, waits):
    pointer = [f"%p = call ptr {source}(i64 %0)", "%q = getelementptr float, ptr %p, i64 %0"]
    assert work(*pointer, "%a = load float, ptr %q, align 4", "store float %a, ptr %p, align 4")[1] == waits


def test_work_after_a_call_is_not_charged_before_it():
    before, after = counted("%a = call i64 @engine()", "%b = fdiv float 1.0, %1").split("@engine")
    assert ("wb_scalar_work" in before, "wb_scalar_work" in after) == (False, True)


def test_what_only_the_host_does_is_free():
    glue = [
        "%a = alloca i64",
        "%b = zext i32 %0 to i64",
        "%c = shl nuw i64 %b, 32, !dbg !7",
        "%d = or disjoint i64 %c, %b",
        "%e = insertvalue [2 x i64] poison, i64 %d, 0",
        "%f = getelementptr inbounds nuw i8, ptr %a, i64 4",
        "store i64 %d, ptr %f",
    ]
    assert work(*glue) == [0, 0, 0]
    assert work("%a = fadd float %1, 0.5", name="_ZN5wbsim13float_to_halfEf") == [0, 0, 0]
