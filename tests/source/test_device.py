from workbench.source.device import device_only, without_other_entries

# Lines that end in `// host` must lose their code, and the others must stay as they are.
MIXED = """\
#include "kernel_operator.h"
#include <cstdint>
#include <algorithm>
#include <iostream> // host
#include "acl/acl.h" // host
#include "data_utils.h" // host
#include "register/tilingdata_base.h" // host
#define DEVICE __aicore__ inline
#define CHECK(x) if ((x) != ACL_SUCCESS) {}
namespace optiling {
BEGIN_TILING_DATA_DEF(AddTiling)
TILING_DATA_FIELD_DEF(uint32_t, total);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Add, AddTiling)
static ge::graphStatus Tile(gert::TilingContext* context) { return 0; } // host
}
struct Plain { int fill; };
constexpr int Twice(int n) { return 2 * n; }
int unmarked(int n) { return std::min(n, 1); }
DEVICE int helper() { return unmarked(1); }
struct Case { std::vector<int> shape; }; // host
struct Cases { Case first; }; // host
const Cases CASES{}; // host
using std::vector; // host
using op::fp16_t; // host
constexpr int PER_LINE = 512 / sizeof(fp16_t); // host
static int calls = 0; // host
int fill(float* x) { return ++calls; } // host
class Op : public OpDef { Op() : a{1}, b{2} {} }; // host
OP_ADD(Op); // host
__global__ __vector__ void add(GM_ADDR x) { printf("main() <<< } aclInit"); }
void add(float* x) { add<<<8, nullptr, stream>>>(x); } // host
PYBIND11_MODULE(ops, m) { m.def("add", &add); } // host
int main() { // host
#ifdef DEBUG
    puts("}"); // host
#endif
} // host
"""


def test_host_code_is_blanked_and_the_rest_is_untouched(load):
    tree = load(MIXED.replace("// host", "").replace("\n", "\r\n"))
    result = device_only(tree).files[tree.main].decode()
    assert len(result) == len(tree.files[tree.main])
    expected = ["" if line.endswith("// host") else line for line in MIXED.split("\n")]
    assert [line.rstrip() for line in result.split("\r\n")] == expected


def test_a_local_host_header_is_emptied(load):
    tree = load('#include "data_utils.h"\n', data_utils="#include <fstream>\nbool Read(const std::string& path) {}\n")
    assert [data.strip() for data in device_only(tree).files.values()] == [b'#include "data_utils.h"', b""]


def test_the_mark_and_a_gbk_backslash_do_not_reach_the_compiler(load):
    tree = load(b"\xef\xbb\xbf#define A 1\n" + "// 乗\r\nconstexpr int B = 2;".encode("gbk"))
    assert device_only(tree).files[tree.main] == b"   #define A 1\n     \r\nconstexpr int B = 2;"


def test_a_comment_that_starts_on_a_directive_in_host_code_is_not_cut_in_two(load):
    tree = load("int main() {\n#if A /* one\n two */\n#endif\n}\n")
    assert device_only(tree).files[tree.main].split() == [b"#if", b"A", b"#endif"]


def test_other_entries_go_with_what_only_they_reach(load):
    lines = [
        "__aicore__ void shared() {}",
        "struct Data { __aicore__ int get(); };",
        "class B { __aicore__ void Init(BTiling* t, Data d); }; // other",
        "__aicore__ void B::Init(BTiling* t, Data d) { shared(); } // other",
        "__global__ void a() { shared(); }",
        "__global__ void b() { B op; } // other",
    ]
    tree = load("\n".join(lines).replace("// other", ""))
    result = without_other_entries(tree, tree.main, 5, ("Data",)).files[tree.main].decode()
    assert [line.strip() for line in result.split("\n")] == ["" if "// other" in line else line for line in lines]


def test_a_specialisation_with_parentheses_in_its_head_is_a_type(load):
    code = """template <int N, class = void> struct Count;
    template <int N> struct Count<N, REQUIRES(N > 0)> { using type = int; };
    template <int N> struct Twice : Count<sizeof(int) * N> {};
    __global__ void k(Twice<1>::type n) {}"""
    tree = load(code)
    assert device_only(tree).files[tree.main].decode() == code


def test_a_class_of_the_host_keeps_only_the_types_and_constants_that_it_holds(load):
    source = """\
class Table {
public:
    struct Bucket { int key; };
    static constexpr int WIDTH = 4;
    Table(aclrtStream stream); // host
    int size() const { return count; } // host
private:
    std::vector<Bucket> buckets; // host
    int count = 0; // host
};
Table::Table(aclrtStream stream) {} // host
__global__ void find(Table::Bucket* buckets) {}"""
    tree = load(source.replace(" // host", ""))
    lines = device_only(tree).files[tree.main].decode().split("\n")
    assert [line.rstrip() for line in lines] == ["" if line.endswith("host") else line for line in source.split("\n")]
