"""Dist as others consume it: installed, packaged, or built within their own project."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, mpirun

EXAMPLES = ROOT / "docs" / "examples"
GATHERED = "its last row is 20 21 22 23"
SYNCED = "rank 3 received 96 bytes; its rows start with 20 30 110"
LIT_CONFIG = """import lit.formats
config.name = "mine"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.substitutions.append(("%rules", "{rules}"))
"""


@pytest.fixture(autouse=True)
def plain_build_only(dist):
    if dist.sanitized:
        pytest.skip("a user's program is not linked with the sanitizers")


def call(dist, *command, **options):
    return dist.start(*command, **options).finish(seconds=900).stdout


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    """An installed tree that has since been moved."""
    folder = tmp_path_factory.mktemp("prefix")
    install = ["cmake", "--install", build_dir, "--prefix", folder / "first"]
    subprocess.run(install, check=True, capture_output=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def client(dist):
    folder = dist.folder / "client"
    examples = [EXAMPLES / name for name in ("runtime", "plan", "rule")]
    for source in (Path(__file__).parent / "client", *examples):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    return folder


def build_client(dist, client, *flags):
    call(dist, "cmake", "-S", client, "-B", "out", *flags)
    call(dist, "cmake", "--build", "out", "--parallel", 2)
    return dist.folder / "out"


def test_find_package_and_a_users_lit_suite(dist, prefix, client):
    out = build_client(dist, client, f"-DCMAKE_PREFIX_PATH={prefix}")
    call(dist, prefix / "bin/dist-compile", client / "gather.mlir", "-o", "gather.distprog")
    assert GATHERED in call(dist, out / "gather")
    assert SYNCED in call(dist, out / "sync")

    checks = (
        "// RUN: dist-opt %s --dist-lower=cur-rank=1 | FileCheck %s\n// CHECK: dist.allgather\n"
    )
    dist.write("client/gather.mlir", checks + (client / "gather.mlir").read_text())
    dist.write("client/lit.cfg.py", LIT_CONFIG.format(rules=out / "libmy-rules.so"))
    llvm = call(dist, "llvm-config-22", "--bindir").strip()
    path = os.pathsep.join(map(str, [out, prefix / "bin", llvm, "/usr/bin", "/bin"]))
    assert "Passed: 2" in call(dist, "lit", "-v", client, env={"PATH": path})

    program = client / "gather_and_slice.mlir"
    assert "dist.allgather" in call(dist, out / "my-opt", program, "--dist-lower=cur-rank=1")
    rules = ["--rules", out / "libmy-rules.so", "--explain"]
    assert "rule     gather_and_slice" in call(dist, prefix / "bin/dist-compile", program, *rules)


def test_pkg_config_and_back_end_modules(dist, prefix, client):
    library = next(prefix.rglob("libdistrt.so.1")).parent
    env = {"PKG_CONFIG_PATH": str(library / "pkgconfig"), "LD_LIBRARY_PATH": str(library)}
    flags = call(dist, "pkg-config", "--cflags", "--libs", "distrt", env=env).split()
    call(dist, "cc", client / "gather.c", *flags, "-o", "gather")
    program = dist.compile(client / "gather.mlir")
    dist.require("mpi")
    assert call(dist, *mpirun(), "-n", 2, "./gather", program, "mpi", env=env).count(GATHERED) == 2


def test_pkg_config_gives_the_planner_without_mlir(dist, prefix, client):
    library = next(prefix.rglob("libdistplan.so.1"))
    env = {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}
    flags = call(dist, "pkg-config", "--cflags", "--libs", "distplan", env=env).split()
    call(dist, "cc", client / "sync.c", *flags, f"-Wl,-rpath,{library.parent}", "-o", "sync")
    assert SYNCED in call(dist, "./sync")
    needed = call(dist, "ldd", library)
    assert not [word for word in ("LLVM", "MLIR", "not found", str(dist.build)) if word in needed]
    dist.require("mpi")
    assert SYNCED in call(dist, *mpirun(), "-n", 4, "./sync", "mpi")


def test_installed_tools_run_a_model_without_the_build_tree(dist, prefix):
    call(dist, prefix / "bin/dist-run", EXAMPLES / "mlp/mlp.mlir", "--random-inputs")
    for tool in ("dist-opt", "dist-compile", "dist-run", "dist-lsp-server"):
        libraries = call(dist, "ldd", prefix / "bin" / tool)
        assert str(dist.build) not in libraries
        assert "not found" not in libraries
    assert "LLVM" not in call(dist, "ldd", prefix / "bin/dist-run")


def test_fetch_content_builds_the_libraries_without_mlir(dist, client):
    repository = dist.folder / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    call(dist, *git, "init", "--initial-branch=main")
    call(dist, *git, "add", ".")
    call(dist, *git, "commit", "--message=Dist")
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MLIR", "LLVM", "CUDAToolkit")]
    out = build_client(dist, client, f"-DDIST_GIT_URL={repository.as_uri()}", *hidden)
    assert GATHERED in call(dist, out / "gather", dist.compile(client / "gather.mlir"))
    assert SYNCED in call(dist, out / "sync")


def test_debian_package(dist):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("dpkg-dev is not installed")
    call(dist, "cpack", "--config", dist.build / "CPackConfig.cmake", "-B", "package")
    [package] = (dist.folder / "package").glob("dist-mlir_*.deb")
    depends = call(dist, "dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libmlir-22", "libprotobuf-c", "libopenblas0"))
    call(dist, "dpkg-deb", "--extract", package, "root")
    files = {path.name for path in (dist.folder / "root").rglob("*")}
    assert files >= {"dist-lsp-server", "distrt.h", "rule.h", "distrt.pc", "DistConfig.cmake"}
    assert files >= {"distplan.h", "distplan.pc", "libdistplan.so.1"}
    call(dist, "root/usr/bin/dist-run", EXAMPLES / "runtime/gather.mlir", "--random-inputs")
