"""Runs the built tools as a user does, on any back end.

    def test_something(dist, backend):
        [y] = dist.evaluate(MLIR_TEXT, [x], backend=backend, ranks=4)
        message = dist.run("missing.distprog", status=1).stderr

The back ends are "local", "mpi", "standin" (nccl on the stand-in of test/nccl, in host memory)
and "gpu" (nccl on real GPUs, which ranks share if they must). One that cannot run here skips
the test.
"""

import contextlib
import functools
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import gpurun
import ml_dtypes
import numpy as np
import pytest
from one_host import mpirun_options

ROOT = Path(__file__).resolve().parents[2]
BACKENDS = ["local", "mpi", "standin", "gpu"]
DEADLINE_SECONDS = 300
CRASH_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:|internal error:")


def mpirun(**settings):
    """The launcher's words, up to but not including -n. Tests share the processors."""
    return mpirun_options(crowded=True, **settings)


def launcher(backend, ranks):
    """The words that start a process for each rank. GPUs need no MPI."""
    if backend == "gpu":
        return gpurun.command_for(ranks)
    return [] if backend == "local" else [*mpirun(), "-n", ranks]


@functools.cache
def gpu_count():
    if not shutil.which("nvidia-smi"):
        return 0
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    return len(re.findall(r"^GPU \d+:", listing, re.MULTILINE))


def target_of(backend):
    return "cuda" if backend in ("standin", "gpu") else "cpu"


def wait_until(condition, what, seconds=DEADLINE_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.02)


def process_fields(process):
    """The fields of /proc/PID/stat from the state on."""
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()


def process_status(process, key):
    """A number of /proc/PID/status; sizes are in KiB."""
    return int(re.search(rf"{key}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1])


class Job:
    """A started command, in a process group of its own."""

    def __init__(self, command, folder, env, **popen_options):
        self.command = [str(word) for word in command]
        self.folder = folder
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        self.process = subprocess.Popen(
            self.command, cwd=folder, env=env, start_new_session=True, **pipes | popen_options
        )

    def members(self):
        """The ids of the live processes in the job's session, which mpirun's ranks stay in."""
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError, ValueError):
                state, _, _, session, *_ = process_fields(stat.parent.name)
                if int(session) == self.process.pid and state != "Z":
                    found.append(int(stat.parent.name))
        return found

    def rank_process(self, rank):
        marks = {f"{name}={rank}".encode() for name in ("OMPI_COMM_WORLD_RANK", "RANK")}
        environments = {m: Path(f"/proc/{m}/environ").read_bytes() for m in self.members()}
        [found] = [m for m, text in environments.items() if marks & set(text.split(b"\0"))]
        return found

    def wait_for_steps(self):
        """For a small job with --output-shards=out, which it makes just before it runs."""

        def ticks():
            assert self.process.poll() is None, self.process.communicate()[1]
            return sum(int(n) for member in self.members() for n in process_fields(member)[11:13])

        def begun():
            return (self.folder / "out").exists() or self.process.poll() is not None

        wait_until(begun, "the job to start")
        enough = ticks() + 0.4 * os.sysconf("SC_CLK_TCK")
        wait_until(lambda: ticks() > enough, "the job to work for a while")

    def end(self):
        if self.process.poll() is None and "mpirun" in self.command:
            self.process.terminate()  # so that it removes its shared memory
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.communicate(timeout=10)
        for member in self.members():
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, signal.SIGKILL)
        self.process.wait()

    def finish(self, status=0, stdin=None, seconds=DEADLINE_SECONDS):
        """Waits, and checks the exit status unless that is None. The output comes back as text."""
        try:
            streams = self.process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            self.end()
            pytest.fail(f"{self.command} hung:\n{self.process.communicate()[1]}")
        stdout, stderr = ((stream or b"").decode(errors="replace") for stream in streams)
        code = self.process.returncode
        assert not CRASH_REPORT.search(stderr), stderr
        if gpu_count() and "the nccl back end needs cuBLAS" in stderr:
            pytest.skip("this machine has no cuBLAS")
        assert status in (None, code), f"{' '.join(self.command)} exited with {code}:\n{stderr}"
        return subprocess.CompletedProcess(self.command, code, stdout, stderr)


class Dist:
    """The tools of one build. They run in `folder`, so plain file names do for paths."""

    def __init__(self, build, folder):
        self.build, self.folder, self.bin = build, folder, build / "bin"
        self.jobs = []

    def setting(self, name):
        cache = (self.build / "CMakeCache.txt").read_text()
        return re.search(rf"^{name}:\w+=(.*)", cache, re.MULTILINE)[1]

    @property
    def sanitized(self):
        return bool(self.setting("DIST_SANITIZE"))

    def end_jobs(self):
        for job in self.jobs:
            if job.process.returncode != 0:
                job.end()

    def write(self, name, content):
        """Writes text, bytes or an array (as .npy), and returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray | np.generic):
            with path.open("wb") as file:
                np.save(file, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def load(self, name):
        """Reads a .json or .npy file; two untyped bytes come back as bfloat16."""
        path = self.folder / name
        if path.suffix == ".json":
            return json.loads(path.read_text())
        array = np.load(path)
        return array.view(ml_dtypes.bfloat16) if array.dtype == np.dtype("V2") else array

    def files(self):
        """Everything under the folder, hidden files included."""
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))

    def require(self, backend, ranks=1):
        """Skips the test unless `backend` can run that many ranks here."""
        modules = {"mpi": "mpi", "standin": "nccl", "gpu": "nccl"}
        skip = (
            pytest.fail
            if backend == "standin" and self.setting("DIST_REQUIRE_NCCL") == "ON"
            else pytest.skip
        )
        if backend in ("mpi", "standin") and not shutil.which("mpirun"):
            skip("Open MPI is not installed")
        if backend in modules and not any(self.build.glob(f"lib/**/*{modules[backend]}*.so")):
            skip(f"the {modules[backend]} back end was not built")
        if backend == "standin" and not self.standin.is_dir():
            skip("the NCCL stand-in was not built")
        if backend == "gpu" and not gpu_count():
            pytest.skip("no GPU")

    @property
    def standin(self):
        return self.build / "test" / "standin"

    def environment(self, backend="local"):
        env = dict(os.environ)
        if backend == "standin":
            paths = [str(self.standin), *filter(None, [env.get("LD_LIBRARY_PATH")])]
            env["LD_LIBRARY_PATH"] = ":".join(paths)
        if backend != "local":
            # Open MPI leaks from plug-ins that it has unloaded, which no suppression can name.
            env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        return env

    def start(self, *command, backend="local", env=None, **popen_options):
        """Starts any command in the environment that `backend` needs, plus `env`."""
        env = self.environment(backend) | (env or {})
        if backend == "standin" and self.sanitized:  # Python cannot load it, to count its GPUs
            env["GPURUN_CARDS"] = env.get("STANDIN_DEVICES", "64")
        job = Job(command, self.folder, env, **popen_options)
        self.jobs.append(job)
        return job

    def tool(self, name, *args, status=0, stdin=None, **options):
        """Runs a program of build/bin to its end, and checks its exit status."""
        return self.start(self.bin / name, *args, **options).finish(status, stdin)

    def compile(self, source, *flags, backend="local", name="program"):
        """Compiles MLIR text or a Path, and returns the path of the program file."""
        path = source if isinstance(source, Path) else self.write(f"{name}.mlir", source)
        program = self.folder / f"{name}.distprog"
        self.tool("dist-compile", path, "-o", program, "--target", target_of(backend), *flags)
        return program

    def run_command(self, *args, backend="local"):
        """One process's dist-run command line."""
        name = "nccl" if target_of(backend) == "cuda" else backend
        return [self.bin / "dist-run", *args, *([] if name == "local" else ["--backend", name])]

    def start_run(self, *args, backend="local", ranks=1, **options):
        """Starts dist-run, with `ranks` processes unless the back end is local."""
        self.require(backend, ranks)
        command = self.run_command(*args, backend=backend)
        return self.start(*launcher(backend, ranks), *command, backend=backend, **options)

    def run(self, *args, status=0, stdin=None, **options):
        """Runs dist-run to its end, and checks its exit status."""
        return self.start_run(*args, **options).finish(status, stdin)

    def evaluate(
        self, source, inputs, *compile_flags, results=1, run_flags=(), backend="local", ranks=1
    ):
        """Compiles and runs a program on whole arrays, and returns its first `results` results.

        The counted statistics are left in stats.json, and the predicted ones in report.json.
        """
        self.require(backend, ranks)
        program = self.compile(source, "--report=report.json", *compile_flags, backend=backend)
        flags = [f"--input={self.write(f'input{i}.npy', x)}" for i, x in enumerate(inputs)]
        flags += [f"--output=output{i}.npy" for i in range(results)]
        self.run(program, *flags, "--stats=stats.json", *run_flags, backend=backend, ranks=ranks)
        return [self.load(f"output{i}.npy") for i in range(results)]
