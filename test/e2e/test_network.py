"""The mpi back end over TCP, between two hosts that are network namespaces of this test's own.

Two cables join them: one for mpirun's control messages and one for data. Nothing here touches the
real host's network.
"""

import re
import shutil

import numpy as np
import pytest
from harness import mpirun, wait_until
from programs import allreduce, rows_to_columns

SUBNETS = {"control": "192.0.2", "data": "198.51.100"}  # reserved for documentation
TIMEOUT = 3


class Cluster:
    def __init__(self, dist):
        self.dist = dist
        self.hosts = [self.make_host(name) for name in ("near", "far")]
        for link, subnet in SUBNETS.items():
            self.ip(0, f"link add {link} type veth peer name {link} netns {self.hosts[1]}")
            for host in (0, 1):
                self.ip(host, f"address add {subnet}.{host + 1}/24 dev {link}")
                self.ip(host, f"link set {link} up")

    def make_host(self, name):
        """Returns the id of a process that holds the namespaces until its input closes."""
        script = f"echo {name} > /proc/sys/kernel/hostname && ip link set lo up && echo up && cat"
        holder = self.dist.start("unshare", "--net", "--uts", "sh", "-c", script).process
        if holder.stdout.readline() != b"up\n":
            pytest.skip("making network namespaces needs privileges")
        return holder.pid

    def enter(self, host):
        return ["nsenter", f"--target={self.hosts[host]}", "--net", "--uts"]

    def ip(self, host, words):
        return self.dist.start(*self.enter(host), "ip", *words.split()).finish().stdout

    def start_run(self, *args):
        """Starts rank 0 on the near host and rank 1 on the far one."""
        ssh = self.dist.write(
            "agent", f'#!/bin/sh\nshift\nexec {" ".join(self.enter(1))} sh -c "$*"\n'
        )
        ssh.chmod(0o755)
        launcher = mpirun(
            plm="rsh",
            plm_rsh_agent=str(ssh),
            btl="self,tcp",
            btl_tcp_if_include="data",
            oob_tcp_if_include="control",
        )
        # Addresses, so that no name is looked up; a daemon in the foreground stays in the job.
        launcher += ["--host", ",".join(f"{SUBNETS['control']}.{n}" for n in (1, 2)), "-n", 2]
        launcher += ["--leave-session-attached"]
        command = self.dist.run_command(*args, backend="mpi")
        return self.dist.start(*self.enter(0), *launcher, *command, backend="mpi")


@pytest.fixture
def cluster(dist):
    dist.require("mpi")
    if not shutil.which("ip"):
        pytest.skip("iproute2 is not installed")
    return Cluster(dist)


def test_a_reshard_crosses_the_cable(dist, cluster):
    x = np.random.default_rng(0).random((1000, 1001), np.float32)
    program = dist.compile(rows_to_columns(x.shape))
    cluster.start_run(program, "--input", dist.write("x.npy", x), "--output=y.npy").finish()
    np.testing.assert_array_equal(dist.load("y.npy"), x)
    sent = re.search(r"TX:.*\n\s*(\d+)", cluster.ip(0, "-statistics link show data"))
    assert int(sent[1]) > x.nbytes // 5


@pytest.mark.parametrize("shape", [(32, 32), (1024, 1024)])
def test_a_cut_cable_ends_the_job(dist, cluster, shape):
    flags = ["--random-inputs", "--steps=2000000000", "--output-shards=out", f"--timeout={TIMEOUT}"]
    job = cluster.start_run(dist.compile(allreduce(2, shape)), *flags)
    job.wait_for_steps()
    cluster.ip(1, "link set data down")
    message = job.finish(status=1, seconds=60).stderr
    waited = rf"rank \d waited {TIMEOUT} s for rank \d in dist\.allreduce_sum \(.*program\.mlir:3"
    assert re.search(waited, message), message
    wait_until(lambda: not job.members(), "the job's processes to end", 60)
    assert not list(dist.folder.glob("out/*"))
