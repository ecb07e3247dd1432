#!/usr/bin/env python3
"""Makes a fuzz target's seeds and runs the target on them.

  CC=clang CXX=clang++ cmake -B build-fuzz -DDIST_SANITIZE=address,undefined,fuzzer-no-link
  cmake --build build-fuzz --target fuzzers
  test/fuzz/fuzz.py npy --build build-fuzz --runs 10000000 --seed 7

An input that fails is left in the current directory. Once its fault is fixed, keep it in
test/fuzz/found/TARGET/, and every build's tests replay it.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.numpy

HERE = Path(__file__).resolve().parent
ARRAYS = [
    np.arange(24, dtype="<f4").reshape(2, 3, 4),
    np.arange(12, dtype=">i2").reshape(3, 4).T,
    np.array(True),
    np.zeros((0, 3)),
]
WORDS = {
    "npy": "'descr' 'shape' 'fortran_order' True False '|V2' '>f8' 4294967296",
    "safetensors": "dtype shape data_offsets __metadata__ BF16 BOOL F64 4294967296",
    "program": "",
    "attribute": "#dist.mesh< #dist.layout< #dist.route< ranks replicate shard( order partial( "
    "sum avg max any 1048576 4294967296 9223372036854775807",
}
MESHES = ["#dist.mesh<[a = 2, b = 2]>", "#dist.mesh<[a = 3, b = 1], ranks = [2, 0, 1]>"]
LAYOUTS = [
    f"#dist.layout<{MESHES[0]}, [partial(sum), shard(0)]>",
    f"#dist.layout<{MESHES[0]}, [replicate, shard(0)]>",
    f"#dist.layout<{MESHES[0]}, [shard(0, order = 1), shard(0)]>",
    f"#dist.layout<{MESHES[0]}, [replicate, shard(2)]>",
    f"#dist.layout<{MESHES[1]}, [partial(max), replicate]>",
    f"#dist.layout<{MESHES[1]}, [shard(2), replicate]>",
]
ROUTES = [
    "#dist.route<size [?, 4], read 0 at [0, 4], to [1]>",
    "#dist.route<size [8], part [0, 1] of 2, read 0 at [0], from [1], reduce sum, write 0 at [0]>",
]


def npy_seeds(build: Path) -> Iterator[bytes]:
    for number, array in enumerate(ARRAYS):
        stream = io.BytesIO()
        np.lib.format.write_array(stream, array, (1 + number % 3, 0))
        yield stream.getvalue()


def safetensors_seeds(build: Path) -> Iterator[bytes]:
    yield safetensors.numpy.save({"a": ARRAYS[0]})
    yield safetensors.numpy.save({"a": ARRAYS[2], "b": ARRAYS[3]}, {"format": "pt"})
    boxes = [{"offset": [i, 0, 0], "size": [1, 3, 4], "at": [1 - i, 0, 0]} for i in (0, 1)]
    partial = {"reduce": "sum", "term": 0, "terms": 1, "divisor": 1}
    tensors = {"a": {"shape": [2, 3, 4], "boxes": boxes, "partial": partial}}
    shard = {"version": 1, "file": 0, "files": 1, "digest": "0", "tensors": tensors}
    yield safetensors.numpy.save({"a": ARRAYS[0]}, {"dist.shards": json.dumps(shard)})
    for save in (np.savez, np.savez_compressed):
        stream = io.BytesIO()
        save(stream, a=ARRAYS[0], b=ARRAYS[1])
        yield stream.getvalue()


def program_seeds(build: Path) -> Iterator[bytes]:
    """None has kernels: native code is trusted, and changing it at random proves nothing."""
    for number, source in enumerate(LAYOUTS):
        for step, tensor in [(1, "tensor<4x3x6xf32>"), (3, "tensor<5x?x3xbf16>")]:
            destination = LAYOUTS[(number + step) % len(LAYOUTS)]
            text = f"""func.func @main(%x: {tensor} {{dist.layout = {source}}}) -> {tensor} {{
                         %0 = dist.reshard %x : {tensor} to {destination}
                         return %0 : {tensor} }}"""
            command = [str(build / "bin/dist-compile"), "-", "-o", "-"]
            yield subprocess.check_output(command, input=text.encode())


def attribute_seeds(build: Path) -> Iterator[bytes]:
    return (text.encode() for text in [*MESHES, *LAYOUTS, *ROUTES])


SEEDS = {
    "npy": npy_seeds,
    "safetensors": safetensors_seeds,
    "program": program_seeds,
    "attribute": attribute_seeds,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("target", choices=SEEDS)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build-fuzz")
    parser.add_argument("--runs", type=int, default=1_000_000, help="0 only replays the seeds")
    parser.add_argument("--seed", type=int, default=1)
    options, libfuzzer_flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as folder:
        corpus, dictionary = Path(folder, "corpus"), Path(folder, "dictionary")
        corpus.mkdir()
        found = [path.read_bytes() for path in sorted(HERE.glob(f"found/{options.target}/*"))]
        for number, seed in enumerate([*SEEDS[options.target](options.build), *found]):
            (corpus / str(number)).write_bytes(seed)
        command = [str(options.build / f"test/bin/fuzz_{options.target}")]
        if options.runs:
            command += [f"-runs={options.runs}", f"-seed={options.seed}", "-timeout=30"]
            command += ["-verbosity=0", "-print_final_stats=1", *libfuzzer_flags, str(corpus)]
        else:
            command += sorted(map(str, corpus.iterdir()))
        if options.runs and (words := WORDS[options.target].split()):
            dictionary.write_text("".join(f'"{word}"\n' for word in words))
            command.append(f"-dict={dictionary}")
        # A program may ask for any amount of memory, and is then to be refused.
        settings = "allocator_may_return_null=1:max_allocation_size_mb=256"
        return int(subprocess.call(command, env=os.environ | {"ASAN_OPTIONS": settings}) != 0)


if __name__ == "__main__":
    sys.exit(main())
