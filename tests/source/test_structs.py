import pytest

from workbench.errors import WorkbenchError
from workbench.source.structs import Field, find_struct

FIELDS = (Field("total", "unsigned int"), Field("tail", "unsigned int"), Field("shape", "long", 4))
MEMBERS = "uint32_t total = 0, tail{1}; int64_t shape[4] = {1, 2};"


@pytest.mark.parametrize(
    "source",
    [
        "struct T; struct T { @ };",
        "#pragma pack(push, 1)\nstruct __attribute__((packed)) alignas(8) T { @ } __attribute__((aligned(8)));",
        "class T final { public: T() : total{0} {} static constexpr int N = 1; @ int f() const { return 1; } };",
        "typedef struct { @ } T;",
        "typedef struct T { @ } Other;",
        "struct Base { @ }; struct T : public Base {};",
        "struct Base { @ }; using T = Base;",
        "using A = uint32_t; typedef A B; template <class N> struct S { B total; A tail; N shape[2][2]; };"
        "using T = S<int64_t>;",
        "#define FIELD(name) uint32_t name;\nstruct T { FIELD(total) union { FIELD(tail) };\n#if 1 > 2\nint old;\n"
        "#endif\nlong shape[4]; };",
        "BEGIN_TILING_DATA_DEF(T)\nTILING_DATA_FIELD_DEF(uint32_t, total)\nTILING_DATA_FIELD_DEF(uint32_t, tail);\n"
        "TILING_DATA_FIELD_DEF_ARR(int64_t, 4, shape);\nEND_TILING_DATA_DEF\n"
        "BEGIN_TILING_DATA_DEF(U)\nTILING_DATA_FIELD_DEF(int, other);\nEND_TILING_DATA_DEF;",
    ],
)
def test_fields_are_read(read, source):
    reading = read('#include "t.h"\n', t="namespace optiling {\n" + source.replace("@", MEMBERS) + "\n}")
    struct = find_struct(reading, "T")
    assert (struct.name, struct.fields) == ("optiling::T", FIELDS)
    assert find_struct(reading, "optiling::T") == struct


def test_absent_and_ambiguous_structs(read):
    reading = read("struct U; // struct U { int a; };\nnamespace a { struct T {}; } namespace b { struct T {}; }")
    assert find_struct(reading, "U") is None
    with pytest.raises(WorkbenchError, match="a::T, b::T"):
        find_struct(reading, "T")
