"""The source keeps to the order of folders in docs/architecture.md."""

import re
from collections import Counter
from pathlib import PurePath

from harness import ROOT

TOPS = ("core", "dialect", "include", "passes", "planner", "runtime", "tools")
SOURCES = {
    PurePath(path.relative_to(ROOT)): path.read_text()
    for top in TOPS
    for path in (ROOT / top).rglob("*")
    if path.suffix in (".c", ".h", ".cpp", ".hpp", ".cu", ".cuh")
}
INCLUDES = [
    (path, PurePath(included))
    for path, text in SOURCES.items()
    for included in re.findall(r'^\s*#\s*include [<"](.*?)[>"]', text, re.MULTILINE)
]


def folder(path):
    return "/".join(path.parent.parts[:2])


def documented_folders():
    table = (ROOT / "docs/architecture.md").read_text().split("| Folder |")[1].split("\n\n")[0]
    folders = []
    for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE):
        first, *others = re.findall("`(.*?)`", cell)
        folders += [first, *(str(PurePath(first).with_name(name)) for name in others)]
    return folders


def test_the_table_has_every_folder():
    assert sorted(documented_folders()) == sorted({folder(path) for path in SOURCES})


def test_no_folder_includes_one_above_it():
    order = documented_folders()
    ours = [(path, included) for path, included in INCLUDES if included.parts[0] in TOPS]
    assert ours
    for path, included in ours:
        assert order.index(folder(included)) >= order.index(folder(path)), f"{path}: {included}"


def test_includes_are_spelled_from_the_root():
    assert not [(path, included) for path, included in INCLUDES if ".." in included.parts]


def test_the_compiler_uses_only_the_runtimes_format():
    for path, included in INCLUDES:
        if path.parts[0] not in ("runtime", "tools") and included.parts[0] == "runtime":
            assert folder(included) == "runtime/format", f"{path}: {included}"


def test_the_planner_and_the_runtime_know_nothing_of_mlir():
    plain = ("core/", "include/", "planner/", "runtime/")
    for path, included in INCLUDES:
        if str(path).startswith(plain):
            assert not str(included).startswith(("mlir", "llvm")), f"{path}: {included}"
            if included.parts[0] in TOPS:
                assert str(included).startswith(plain), f"{path}: {included}"


def test_no_two_headers_define_one_name():
    names = Counter(
        name
        for path, text in SOURCES.items()
        if path.suffix == ".h"
        for name in re.findall(r"^typedef (?:struct|enum) (Dist\w+) {", text, re.MULTILINE)
    )
    assert names
    assert [name for name, count in names.items() if count > 1] == []


def test_no_pass_calls_another():
    passes = re.findall(
        r"^DistPass (\w+);", SOURCES[PurePath("passes/common/passes.h")], re.MULTILINE
    )
    code = "".join(
        text
        for path, text in SOURCES.items()
        if folder(path) not in ("passes/common", "passes/driver")
    )
    assert passes
    for name in passes:
        assert len(re.findall(rf"\b{name}\b", code)) == 1, f"{name} is named beyond its definition"
