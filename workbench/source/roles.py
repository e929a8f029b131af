"""What an entry does with each of its pointers, as far as the text shows."""

import re
from dataclasses import dataclass

from workbench.source.entries import Entry
from workbench.source.structs import numpy_dtype
from workbench.source.text import NAME, closing, split_commas
from workbench.source.tree import SourceTree


@dataclass(frozen=True)
class PointerUse:
    element_type: str  # empty where it is a template parameter or a macro, or never stated
    is_written: bool


def pointer_uses(tree: SourceTree, entry: Entry) -> dict[str, PointerUse]:
    others = "\n".join(text.code for _, text in tree.texts())
    lists = [
        (match[1], _arguments(others, match)) for match in re.finditer(r"(\w+)\s*\((?=[^();]*(GM_ADDR|__gm__))", others)
    ]
    helpers = [items for name, items in lists if name != entry.name and all(" " in item for item in items)]
    calls = [_arguments(entry.body, match) for match in re.finditer(r"\(", entry.body)]
    uses = {}
    for parameter in entry.parameters:
        if parameter.is_pointer and parameter.name:
            # The name that it has in the helper which it is handed to, usually the kernel class's Init.
            aliases = {parameter.name} | {
                NAME.findall(declared)[-1]
                for arguments in calls
                for helper in helpers
                if len(helper) == len(arguments)
                for declared, given in zip(helper, arguments, strict=True)
                if given == parameter.name and re.search("GM_ADDR|__gm__", declared)
            }
            uses[parameter.name] = _use(others, parameter.type, "|".join(sorted(aliases)))
    return uses


def _arguments(code: str, opening: re.Match[str]) -> list[str]:
    return split_commas(code[opening.end() : closing(code, opening.end() - 1)])


def _use(code: str, declared: str, aliases: str) -> PointerUse:
    types = re.findall(rf"__gm__\s+(\w+)\s*\*\s*[>)][\s(]*(?:{aliases})\b", code)
    types += [word for word in NAME.findall(declared) if word != "uint8_t"]
    tensors = re.findall(rf"(\w+)\s*\.\s*SetGlobalBuffer\s*\([^;,]*\b(?:{aliases})\b", code)
    types += [
        found for tensor in tensors for found in re.findall(rf"GlobalTensor\s*<\s*(\w+)\s*>[\w\s,]*\b{tensor}\b", code)
    ]
    is_written = any(
        re.search(rf"\b(?:DataCopy\w*|InitOutput|InitGlobalMemory)\s*(?:<[^(;]*>)?\(\s*(?:this->)?{tensor}\b", code)
        or re.search(rf"\b{tensor}\s*\.\s*SetValue\b", code)
        for tensor in tensors
    )
    return PointerUse(next((one for one in types if numpy_dtype(one) is not None), ""), is_written)
