"""The strict pass's second half: what bisheng would refuse in the syntax tree of the code that an entry reaches."""

import re
from collections.abc import Iterator

from workbench.build.syntax_tree import Node
from workbench.chips.hardware import Bisheng

ROOT = "wb_entry"
"""The generated function that names the entry."""

Refusal = tuple[str, str]
"""What is refused, and the fix."""

_FUNCTIONS = ("FunctionDecl", "CXXMethodDecl", "CXXConversionDecl", "CXXConstructorDecl", "CXXDestructorDecl")
# Nothing beneath these runs as part of the function in which they stand.
_NOT_RUN = (
    "ConstantExpr",
    "StaticAssertDecl",
    "UnaryExprOrTypeTraitExpr",
    "CXXRecordDecl",
    "LambdaExpr",
    "TemplateArgument",
)
_WRITTEN_CASTS = ("CStyleCastExpr", "CXXStaticCastExpr", "CXXFunctionalCastExpr")
_HALF, _BFLOAT16 = "_Float16", "__bf16"
_UNSIGNED = ("unsigned int", "unsigned long", "unsigned long long")
_PROMOTED = ("bool", "char", "signed char", "unsigned char", "short", "unsigned short")
_NUMBERS = (*_UNSIGNED, "int", "long", "long long", "float", "double")


def refused_code(tree: Node, bisheng: Bisheng) -> Iterator[tuple[str, str, str, int]]:
    """What is refused, the fix, the file and the line."""
    first: dict[str, str] = {}  # the id of each function's first declaration
    bodies, roots = {}, []
    for node in tree.descendants():
        if node.kind in _FUNCTIONS:
            first[node.id] = first.get(node.earlier_id, node.id)
            if any(child.kind == "CompoundStmt" for child in node.children):
                bodies[first[node.id]] = node
            # The tree does not say which of these an expression calls.
            if ROOT in node.flags or (node.kind in _FUNCTIONS[3:] and "used" in node.flags and node.place):
                roots.append(first[node.id])
        elif node.place and _is_built_with_virtuals(node):
            yield "a class with virtual functions or bases", "Choose the code with a template parameter.", *node.place

    is_open: dict[str, bool] = {}
    # A pure SIMT kernel has no mark: it is one that uses a thread's index, and starts no threads.
    is_pure = not any(map(_is_thread_function, bodies.values())) and any(
        node.kind == "DeclRefExpr" and "'threadIdx'" in node.details for node in tree.descendants()
    )

    def visit(function: str, in_threads: bool) -> Iterator[tuple[str, str, str, int]]:
        is_open[function] = True
        in_threads = in_threads or _is_thread_function(bodies[function])
        for node in _running(bodies[function]):
            refusal = _refusal(node, bisheng, in_threads) if node.place else None
            named = re.findall(r"0x\w+", node.details) if node.kind in ("DeclRefExpr", "MemberExpr") else []
            if (callee := first.get("".join(named[:1]))) in bodies:
                if callee not in is_open:
                    yield from visit(callee, in_threads)
                elif is_open[callee]:
                    refusal = "recursion at run time", "Use a loop, or recurse on a template argument."
            if refusal and node.place:
                yield *refusal, *node.place
        is_open[function] = False

    for root in roots:
        if root in bodies and root not in is_open:
            yield from visit(root, is_pure)


def _is_thread_function(function: Node) -> bool:
    return any(child.kind == "AnnotateAttr" and "wb_threads" in child.details for child in function.children)


def _is_built_with_virtuals(record: Node) -> bool:
    is_built = any(one.kind == "CXXConstructorDecl" and "used" in one.flags for one in record.children)
    return is_built and any(
        "polymorphic" in one.flags if one.kind == "DefinitionData" else one.kind == "virtual" for one in record.children
    )


def _running(function: Node) -> Iterator[Node]:
    pending = [child for child in reversed(function.children) if child.kind != "ParmVarDecl"]
    while pending:
        yield (node := pending.pop())
        if node.kind not in _NOT_RUN and not (node.kind == "VarDecl" and "constexpr" in node.flags):
            pending += node.children[::-1]


def _refusal(node: Node, bisheng: Bisheng, in_threads: bool) -> Refusal | None:
    if node.kind == "LambdaExpr" and not _is_marked(node):
        return "a lambda that is not marked __aicore__", "Make it an __aicore__ inline function."
    if node.kind == "CXXNewExpr" and "void *(__size_t, void *)" not in node.details.replace(
        "unsigned long", "__size_t"
    ):
        return "memory from the heap", "Use a local array, or a buffer in UB."
    if node.kind == "CallExpr":
        return _refused_call(node)
    is_operator = node.kind in ("BinaryOperator", "CompoundAssignOperator")
    if not (is_operator or node.kind.endswith("CastExpr")) or not node.children or _is_constant(node):
        return None
    operand, types = node.children[0], {node.type, *(child.type for child in node.children)}
    symbol = "".join(re.findall(r" '([-+*/<>=!]+)'", node.details)[:1]) if is_operator else ""
    is_conversion = bool(re.search(r"<(Floating\w+|IntegralToFloating)>", node.details))
    if "double" in types and (is_conversion or symbol not in ("", "=")):
        return "double at run time", "Use float, and give literals an f suffix."
    if in_threads:  # They have all of the following (the guide's table of SIMT operators).
        return None
    if symbol not in ("", "=") and all(child.type == _HALF for child in node.children):
        return f"scalar `{symbol}` on half", "Cast the operands to float."
    if is_conversion and _BFLOAT16 in types and len(types) > 1 and not bisheng.casts_bfloat:
        return "a scalar cast between bfloat16 and float", "Use ToFloat or ToBfloat16."
    # Huawei's kernels mix unsigned and float operands freely, so only a written cast of a plain variable counts.
    source = _bare(operand)
    ends = {node.type, source.type}
    if (
        node.kind in _WRITTEN_CASTS
        and source.kind in ("DeclRefExpr", "MemberExpr")
        and "float" in ends
        and ends & {*_UNSIGNED}
    ):
        return "a cast between an unsigned integer and float", "Cast through int32_t."
    return None


def _refused_call(call: Node) -> Refusal | None:
    name = "".join(re.findall(r" Function 0x\w+ '(\w+)'", _bare(call.children[0]).details))
    if name == "malloc":
        return "memory from the heap", "Use a local array, or a buffer in UB."
    types = ["int" if one.type in _PROMOTED else one.type for one in call.children[1:]]
    # bisheng has one of each for every type, and none is the best for two (tile-ai/tilelang-ascend, issue 475).
    is_ours = "common_type" in call.children[0].details or "common_type" in call.details
    if name in ("min", "max") and is_ours and len(set(types)) == 2 and set(types) <= {*_NUMBERS}:
        return f"{name} of {' and '.join(types)}, which is ambiguous", "Cast both to one type."
    return None


def _is_marked(lambda_: Node) -> bool:
    """Clang gives an unmarked lambda the attribute itself, and says so."""
    call = next(node for node in lambda_.descendants() if node.kind == "CXXMethodDecl")
    return any(child.kind == "CUDADeviceAttr" and "Implicit" not in child.flags for child in call.children)


def _bare(node: Node) -> Node:
    while node.kind in ("ImplicitCastExpr", "ParenExpr"):
        node = node.children[0]
    return node


def _is_constant(expression: Node) -> bool:
    """Whether the compiler works it out, so that no instruction is needed."""
    return not any(
        node.kind in ("CXXThisExpr", "RecoveryExpr")
        or node.kind.endswith("CallExpr")
        or (node.kind == "DeclRefExpr" and not re.search("non_odr_use|EnumConstant", node.details))
        for node in expression.descendants()
    )
