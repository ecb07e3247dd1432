"""The manual: every `sh` block runs, and every link leads somewhere.

A page's blocks run in order, in a scratch copy of the tree whose build/ is this build. A `text`
block directly after one is its output. Commands that need a GPU, a cluster, PyTorch or minutes of
timing are in `console` blocks instead.
"""

import os
import re
import shutil
import sys

import pytest
from harness import ROOT
from one_host import CROWDED_MPI_SETTINGS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHELL_BLOCK = re.compile(r"^```sh\n(.*?)^```(?:\n\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
ANY_BLOCK = re.compile(r"^```.*?^```|`[^`\n]*`", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")


def page_id(page):
    return str(page.relative_to(ROOT))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if SHELL_BLOCK.search(page.read_text())], ids=page_id
)
def test_commands_run(dist, page):
    if dist.sanitized:
        pytest.skip("the manual's commands link programs without the sanitizers")
    tree = dist.folder / "tree"
    shutil.copytree(ROOT, tree, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
    (tree / "build").mkdir()
    for part in ("bin", "lib", "test"):
        (tree / "build" / part).symlink_to(dist.build / part)
    (tree / ".venv").symlink_to(sys.prefix)
    blocks = SHELL_BLOCK.findall(page.read_text())
    groups = [f"{{\n{commands}}} > ../output{i}\n" for i, (commands, _) in enumerate(blocks)]
    script = dist.write("page.sh", "cd tree\n" + "".join(groups))
    env = {
        "PATH": os.pathsep.join([str(dist.bin), f"{sys.prefix}/bin", os.environ["PATH"]]),
        # The manual's mpirun lines are plain; these let them run as root.
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        **{f"OMPI_MCA_{name}": value for name, value in CROWDED_MPI_SETTINGS.items()},
    }
    dist.start("bash", "-euxo", "pipefail", script, env=env).finish()
    for i, (commands, shown) in enumerate(blocks):
        if shown:
            assert (dist.folder / f"output{i}").read_text().rstrip() == shown.rstrip(), commands


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(ANY_BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), f"{path} does not exist"
        assert not anchor or anchor in anchors(target), f"{target.name} has no heading #{anchor}"
