"""The package's CUDA path, as far as it goes with no GPU."""

import distrt
import pytest
import standin
import torch
from distrt._dlpack import DLTensor, _open
from distrt.torch import Group, Piece, Transfer, _groups, redistribute
from ranks import mesh_of, numbers, on_ranks, same_bits
from torch.distributed.tensor import DTensor, Partial, Shard

pytestmark = pytest.mark.skipif(not standin.LIBRARY.exists(), reason="the stand-in is not built")


def sync_twice(gpu, rank, group):
    """Ranks 0 and 1 hold columns in f32. Rank 2 wants rows in bf16, transposed. Rank 3 is idle."""
    whole = numbers(6, 10)
    mine = gpu.copy_of(whole[:, 5 * rank :][:, :5] if rank < 2 else torch.zeros(10, 4).bfloat16())
    source = {"w": Piece(mine, (6, 10), (0, 5 * rank))} if rank < 2 else {}
    target = {"w": Piece(mine.T, (6, 10), (1, 0))} if rank == 2 else {}
    with Transfer(source, target, group) as sync:
        for step in (1, 2, 4):
            sync.run()
            if rank == 2:
                same_bits(mine.T, step * whole[1:5].bfloat16())
                assert sync.stats["received_bytes"] == 80
            mine *= 2
            earlier, gpu.stream = gpu.stream, gpu.new_stream()
        sync.run()
        assert gpu.stream.waited == [earlier]


@on_ranks(4, joined=False)
def test_a_transfer_meets_through_a_store(rank, store, tmp_path, monkeypatch):
    sync_twice(standin.Gpu(rank, tmp_path, monkeypatch), rank, Group(store, rank, 4))


@on_ranks(4, joined=False)
def test_transfers_share_a_split_of_the_borrowed_communicator(rank, store, tmp_path, monkeypatch):
    monkeypatch.setenv("STANDIN_LOG", str(tmp_path / f"log{rank}"))
    gpu, group = standin.Gpu(rank, tmp_path, monkeypatch), Group(store, rank, 4)
    comm = gpu.communicator(store, rank, 4)
    monkeypatch.setattr(group, "_borrow_communicator", lambda: comm)
    for _ in range(3):
        sync_twice(gpu, rank, group)
    log = "".join(path.read_text() for path in tmp_path.glob(f"log{rank}*"))
    assert (log.count("ncclCommInitRank"), log.count("ncclCommSplit")) == (1, 1)


@on_ranks(2)
def test_redistribute(rank, tmp_path, monkeypatch):
    gpu, mesh = standin.Gpu(rank, tmp_path, monkeypatch), mesh_of([0, 1])
    connect, cuda = _groups.connect, torch.device("cuda", rank)
    monkeypatch.setattr(_groups, "connect", lambda group, _: connect(group, cuda))
    monkeypatch.setattr(_groups._ProcessGroup, "_borrow_communicator", lambda _: None)
    monkeypatch.setattr(torch.Tensor, "new_empty", lambda _, shape: gpu.copy_of(torch.empty(shape)))
    monkeypatch.setattr(torch.Tensor, "data_ptr", standin.Gpu.device_address)
    terms = numbers(2, 5, 3)
    x = DTensor.from_local(gpu.copy_of(terms[rank]), mesh, [Partial()])
    for wait in (True, False):
        y = redistribute(x, mesh, [Shard(0)], wait=wait)
        torch.cuda.synchronize()
        same_bits(y.to_local(), terms.sum(0).chunk(2)[rank])


class OnGpu:
    """Another framework's CUDA tensor."""

    def __init__(self, tensor):
        self.tensor = tensor

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream):
        capsule = self.tensor.__dlpack__()
        DLTensor.from_address(_open(capsule, b"dltensor")).data |= standin.DEVICE_BIT
        return capsule


@on_ranks(2, joined=False)
def test_a_program(rank, store, tmp_path, monkeypatch):
    gpu, whole = standin.Gpu(rank, tmp_path, monkeypatch), numbers(4, 3)
    text = """
      #mesh = #dist.mesh<[x = 2]>
      func.func @main(%x: tensor<4x3xf32> {dist.layout = #dist.layout<#mesh, [shard(0)]>})
          -> (tensor<4x3xf32> {dist.layout = #dist.layout<#mesh, [replicate]>}) {
        return %x : tensor<4x3xf32>
      }"""
    x, y = gpu.copy_of(whole.chunk(2)[rank]), gpu.copy_of(torch.zeros(4, 3))
    with distrt.Program(distrt.compile(text, "--target=cuda"), Group(store, rank, 2)) as program:
        program.run(OnGpu(x), out=[OnGpu(y)])
        same_bits(y, whole)
        with pytest.raises(ValueError, match="not in CUDA memory"):
            program.run(x)
