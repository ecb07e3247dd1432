"""How the examples, the benchmarks and the tests start a job whose ranks are all on this host."""

import os

# Shared memory only, and nothing probes the network.
MPI_SETTINGS = {"pml": "ob1", "btl": "self,vader", "oob_tcp_if_include": "lo", "plm": "isolated"}
# With more processes than processors, a rank that waits must give way.
CROWDED_MPI_SETTINGS = MPI_SETTINGS | {"mpi_yield_when_idle": "1"}

# PyTorch and JAX allocate their results. These settings make malloc keep freed memory, which
# spares them page faults that would slow them several times.
FAIR_MALLOC = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TRIM_THRESHOLD_": "4294967296",
}


def mpirun_options(crowded: bool, **settings: str) -> list[str]:
    """The launcher's words, up to but not including -n. `settings` are MCA parameters."""
    words = ["mpirun", "--use-hwthread-cpus"]
    if crowded:
        words += ["--oversubscribe", "--bind-to", "none"]
    for name, value in ((CROWDED_MPI_SETTINGS if crowded else MPI_SETTINGS) | settings).items():
        words += ["--mca", name, value]
    return words + (["--allow-run-as-root"] if os.geteuid() == 0 else [])


def mpirun(ranks: int) -> list[str]:
    """The launcher for `ranks` processes. If there is a processor for each, they are bound."""
    return [*mpirun_options(crowded=ranks > len(os.sched_getaffinity(0))), "-n", str(ranks)]
