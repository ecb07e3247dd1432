"""dist-run's command line, and bad input: each gets a message with its cause and leaves no file."""

import io
import os
import pty
import re
import shutil
import signal

import numpy as np
import pytest
import safetensors.numpy
from oracle import reshard_program
from programs import COLUMNS, ROWS, allreduce, rows_to_columns, state_dict, training

MATRIX = np.arange(24, dtype=np.float32).reshape(6, 4)
NAMED = rows_to_columns().replace("%x0: tensor<6x4xf32>", '%x0: tensor<6x4xf32> {dist.name = "w"}')


def refusal(dist, *args, **options):
    """Runs with every kind of output, expecting failure. Returns the message."""
    dist.write("y.npy", "precious")
    before = dist.files()
    outputs = ["--output=y.npy", "--output-shards=new/out", "--stats=s.json", "--trace=t.json"]
    # mpirun would give a failed job's processes a second or two to end.
    impatient = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    message = dist.run(*args, *outputs, status=1, env=impatient, **options).stderr
    assert dist.files() == before
    assert (dist.folder / "y.npy").read_text() == "precious"
    return message


def saved(save, *args, **options):
    stream = io.BytesIO()
    save(stream, *args, **options)
    return stream.getvalue()


def test_help_and_version(dist):
    text = dist.run("--help").stdout
    assert all(word in text for word in ("usage: dist-run", "--input-shards DIR", "--max-scratch"))
    assert max(map(len, text.splitlines())) <= 100
    assert dist.run("--version").stdout.startswith("dist-run 0.")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "no program"),
        ("a.mlir b.mlir", "'a.mlir' and 'b.mlir'"),
        ("a.mlir --ouput y", "did you mean --output?"),
        ("a.mlir --param w", "did you mean --params?"),
        ("a.mlir -output y", "unknown option '-output'"),
        ("a.mlir --input= x", "--input needs a value"),
        ("a.mlir -- --print", "'a.mlir' and '--print'"),
        ("a.distprog --mlir-timing", "compiled already"),
        ("a.mlir --input", "--input needs a value"),
        ("a.mlir --stats --print", "--stats needs a value"),
        ("a.mlir --print=1", "takes no value"),
        ("a.mlir --backend gloo", "local|mpi|nccl, not 'gloo'"),
        ("a.mlir --repeat 0", "not '0'"),
        ("a.mlir --steps 2x", "not '2x'"),
        ("a.mlir --timeout nan", "not 'nan'"),
        ("a.mlir --timeout -1", "not '-1'"),
        ("a.mlir --max-scratch 9999999999T", "a size in bytes"),
        ("a.mlir --balance 3,,2", "not '3,,2'"),
        ("a.mlir --rendezvous file", "for --backend nccl"),
        ("a.distprog --chunks 2", "compiled already"),
    ],
)
def test_bad_usage(dist, words, message):
    dist.write("a.distprog", "")
    done = dist.run(*words.split(), status=2)
    assert message in done.stderr and "--help" in done.stderr and not done.stdout


@pytest.mark.parametrize("compiled", [False, True])
def test_a_program_comes_from_standard_input_or_any_name(dist, compiled):
    text = rows_to_columns()
    content = dist.compile(text).read_bytes() if compiled else text.encode()
    dist.write("-odd näme", content)
    for number, program in enumerate(["-", "/dev/stdin", "-odd näme"]):
        flags = ["--input", dist.write("x.npy", MATRIX), f"--output={number}.npy"]
        dist.run(*flags, "--", program, stdin=content)
        np.testing.assert_array_equal(dist.load(f"{number}.npy"), MATRIX)


def test_compile_options_reach_the_compiler(dist):
    program = dist.write("p.mlir", allreduce(2, (512, 512)).replace("@main", "@other"))
    flags = ["--entry", "other", "--max-scratch=8KiB", "--explain", "--explain-html=page.html"]
    done = dist.run(program, "--random-inputs", "--stats=s.json", *flags, backend="mpi", ranks=2)
    assert done.stdout.count("p.mlir:3") == 1
    assert all(row["scratch_bytes"] <= 8192 for row in dist.load("s.json")["ranks"])
    assert "<html" in (dist.folder / "page.html").read_text()


def test_every_compile_option_is_taken(dist):
    def options(tool):
        return set(re.findall(r"^ +(--[\w-]+)", dist.tool(tool, "--help").stdout, re.MULTILINE))

    assert {"--listing", "--entry"} <= options("dist-compile") <= options("dist-run")
    program = dist.write("p.mlir", allreduce(2))
    listing = dist.tool("dist-compile", program, "--listing").stdout
    done = dist.run(program, "--random-inputs", "--listing", "--output=y.npy")
    assert "dist.allreduce" in listing and done.stdout == listing
    done = dist.run(program, "--mlir-print-ir-after=dist-to-dense", "--random-inputs")
    assert "IR Dump After" in done.stderr


def test_a_run_with_no_outputs_says_how_long_it_took(dist):
    done = dist.run(dist.write("p.mlir", allreduce(2)), "--random-inputs", "--repeat=3")
    assert done.stdout.startswith("2 ranks on local: ") and not done.stderr


def test_progress_shows_on_a_terminal(dist):
    ours, theirs = pty.openpty()
    flags = ["--random-inputs", "--steps=2000000000"]
    job = dist.start_run(dist.compile(allreduce(2)), *flags, stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    assert b"\rdist-run: " in os.read(ours, 1000)
    job.process.send_signal(signal.SIGTERM)
    job.finish(status=1)
    os.close(ours)


BAD_INPUTS = {
    "f64": (MATRIX.astype(float), "tensor<6x4xf32>, but x.npy holds tensor<6x4xf64>; convert"),
    "transposed": (MATRIX.T, "must be tensor<6x4xf32>, but x.npy holds tensor<4x6xf32>"),
    "flat": (MATRIX.ravel(), "holds tensor<24xf32>"),
    "complex": (MATRIX.astype(np.complex64), "holds tensor<6x4xcomplex<f32>>"),
    "strings": (MATRIX.astype("S3"), "holds tensor<6x4x'|S3'>"),
    "objects": (MATRIX.astype(object), "'|O'"),
    "records": (np.zeros(3, "f4,i4"), "records with fields"),
    "truncated": (saved(np.save, MATRIX)[:-1], "x.npy is truncated"),
    "cut header": (saved(np.save, MATRIX)[:30], "x.npy is truncated"),
    "empty": (b"", "not a .npy file: it is empty"),
    "npz": (saved(np.savez, MATRIX), "zip archive"),
    "text": ("1,2,3\n4,5,6\n", "not a .npy file; write one with numpy.save"),
    "safetensors": (safetensors.numpy.save({"w": MATRIX}), "it is a safetensors file"),
}


@pytest.mark.parametrize("name", BAD_INPUTS)
def test_bad_input(dist, name):
    content, message = BAD_INPUTS[name]
    dist.write("x.npy", content)
    program = dist.write("p.mlir", rows_to_columns())
    assert message in refusal(dist, program, "--input=x.npy", "--report=r.json")


BAD_PARAMS = {
    "type": ({"w": MATRIX.astype(np.float64)}, 'argument 0 ("w") must be tensor<6x4xf32>'),
    "other type": ({"w": MATRIX.astype(np.uint32)}, "holds tensor<6x4xui32>"),
    "shape": ({"w": MATRIX[:5]}, "w.st holds tensor<5x4xf32>"),
    "name": ({"v": MATRIX}, 'w.st has no tensor for argument 0 ("w")'),
    "truncated": (safetensors.numpy.save({"w": MATRIX})[:-1], "the file is truncated"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
}


@pytest.mark.parametrize("name", BAD_PARAMS)
def test_bad_params(dist, name):
    content, message = BAD_PARAMS[name]
    dist.write("w.st", safetensors.numpy.save(content) if isinstance(content, dict) else content)
    program = dist.write("p.mlir", NAMED)
    assert message in refusal(dist, program, "--params=w.st", "--random-inputs")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "argument 0, tensor<6x4xf32>, has no value"),
        ("--input=none.npy", "cannot read none.npy: No such file"),
        ("--input=.", "cannot read .: Is a directory"),
        ("--input=/dev/zero", "it is a device"),
        ("--input=x.npy --input=x.npy", "2 --input files, but the program has 1 argument"),
        ("--input=x.npy --output=z.npy", "2 --output files, but the program has 1 result"),
        ("--input-shards=none", "none is not a directory"),
        ("--input-shards=.", "there is no ./arg0.rank0.npy"),
        ("--random-inputs --save-params=w.st", "nothing to save"),
        ("--random-inputs --save-shards=new/s", "--save-shards has nothing to save"),
    ],
)
def test_wrong_set_of_files(dist, words, message):
    dist.write("x.npy", MATRIX)
    assert message in refusal(dist, dist.compile(rows_to_columns()), *words.split())


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--output=none/y.npy", "cannot write none/y.npy: No such file"),
        ("--stats=.", "Is a directory"),
        ("--output-shards=program.mlir/out", "Not a directory"),
        ("--stats=t.json", "two outputs are both named t.json"),
        ("--output=./t.json", "two outputs are both named t.json"),
        ("--output=link", "two outputs are both named t.json"),
        ("--output=out/result0.rank1.npy", "two outputs are both named out/result0.rank1.npy"),
        ("--output=program.distprog", "the output program.distprog would replace the program"),
        ("--stats=./x.npy", "the output ./x.npy would replace an input"),
    ],
)
def test_unwritable_outputs_are_refused_before_the_run(dist, flag, message):
    dist.write("x.npy", MATRIX)
    (dist.folder / "link").symlink_to("t.json")
    flags = ["--input=x.npy", "--steps=2000000000", "--trace=t.json", "--output-shards=out", flag]
    assert message in dist.run(dist.compile(rows_to_columns()), *flags, status=1).stderr


@pytest.mark.parametrize(
    ("words", "backend"),
    [
        ("--output=in/arg0.rank1.npy", "local"),
        ("--output=in/arg0.rank1.npy", "mpi"),
        ("--output=elsewhere.npy", "local"),
        ("--stats=in/../in/arg0.rank0.npy", "local"),
        ("--save-params=in/arg0.rank0.npy", "local"),
        ("--output-shards=out", "mpi"),
        ("--input=in/result0.rank0.npy --output-shards=in", "local"),
    ],
)
def test_shards_neither_replace_inputs_nor_are_replaced(dist, words, backend):
    dist.write("in/arg0.rank0.npy", MATRIX[:3])
    dist.write("elsewhere.npy", MATRIX[3:])
    dist.write("in/result0.rank0.npy", MATRIX)
    (dist.folder / "out").mkdir()
    for link in ("in/arg0.rank1.npy", "out/result0.rank1.npy"):
        (dist.folder / link).symlink_to("../elsewhere.npy")
    program = dist.compile(state_dict({"w": MATRIX}, ROWS))
    flags = ["--input-shards=in", *words.split()]
    done = dist.run(program, *flags, status=1, backend=backend, ranks=2)
    assert done.stderr.count("would replace an input") == 1


def test_a_report_is_an_output_too(dist):
    source = dist.write("in.mlir", rows_to_columns())
    assert "two outputs" in refusal(dist, source, "--random-inputs", "--report=./y.npy")


def test_an_output_may_replace_an_input_of_its_kind(dist):
    dist.write("x.npy", MATRIX)
    dist.run(dist.compile(rows_to_columns()), "--input=x.npy", "--output=./x.npy")
    np.testing.assert_array_equal(dist.load("x.npy"), MATRIX)


@pytest.mark.parametrize("shard", [MATRIX[:2], None])
def test_one_bad_shard_fails_every_rank_with_one_message(dist, backend, shard):
    dist.require(backend, 2)
    dist.write("in/arg0.rank0.npy", MATRIX[:3])
    if shard is not None:
        dist.write("in/arg0.rank1.npy", shard)
    program = dist.compile(rows_to_columns(), backend=backend)
    message = refusal(dist, program, "--input-shards=in", backend=backend, ranks=2)
    cause = ": cannot read in/arg0.rank1.npy" if shard is None else " must be tensor<3x4xf32>, but"
    assert f"rank 1's piece of argument 0{cause}" in message
    assert message.count("dist-run: ") == 1


def test_shards_that_disagree_on_a_dynamic_size(dist, backend):
    dist.require(backend, 2)
    program = dist.compile(reshard_program(("?", 4), "f32", (COLUMNS, COLUMNS)), backend=backend)
    dist.write("in/arg0.rank0.npy", np.zeros((37, 2), np.float32))
    dist.write("in/arg0.rank1.npy", np.zeros((41, 2), np.float32))
    message = refusal(dist, program, "--input-shards=in", backend=backend, ranks=2)
    assert "37" in message and "41" in message


@pytest.mark.parametrize("backend", ["mpi", "standin"])
@pytest.mark.parametrize("ranks", [1, 3])
def test_wrong_world_size(dist, backend, ranks):
    program = dist.compile(rows_to_columns(), backend=backend)
    message = refusal(dist, program, "--random-inputs", backend=backend, ranks=ranks)
    assert f"needs a world size of 2, but this job has {ranks} process" in message


def test_wrong_target(dist):
    program = dist.compile(training(2), backend="gpu")
    assert "--target" in refusal(dist, program, "--random-inputs")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 4]) + data[-8:], "checksum"),
        (lambda data: b"d" + data[1:], "not a Dist program"),
        (lambda data: b"", "empty"),
    ],
)
def test_damaged_program(dist, damage, message):
    dist.write("bad.distprog", damage(dist.compile(rows_to_columns()).read_bytes()))
    printed = refusal(dist, "bad.distprog", "--random-inputs")
    assert printed.startswith("dist-run: bad.distprog: ") and message in printed


def test_the_compilers_errors_come_through(dist):
    dist.write("p.mlir", rows_to_columns().replace("shard(1)", "shard(2)"))
    message = refusal(dist, "p.mlir", "--random-inputs")
    assert message.startswith("p.mlir:3:") and "shard(2)" in message


def test_mlir_without_the_compiler(dist):
    alone = shutil.copy(dist.bin / "dist-run", dist.folder)
    env = {"LD_LIBRARY_PATH": str(dist.build / "lib")}
    done = dist.start(alone, dist.write("p.mlir", rows_to_columns()), env=env).finish(status=1)
    assert "dist-compile, which is not installed" in done.stderr


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_a_program_that_needs_too_much_memory(dist, backend):
    program = dist.compile(rows_to_columns((1 << 21, 1 << 21)))
    message = refusal(dist, program, "--random-inputs", backend=backend, ranks=2)
    assert "not enough memory: the program needs at least 32768." in message


def test_a_dynamic_size_that_overflows(dist):
    program = dist.compile(reshard_program(("?", 4), "f32", (COLUMNS, COLUMNS)))
    assert "2^63" in refusal(dist, program, "--random-inputs", f"--dynamic-size={1 << 62}")


def test_hand_written_ranks_take_and_give_shards_only(dist):
    for rank, size in enumerate((3, 5)):
        tensor = f"tensor<{size}xf32>"
        dist.write(f"in/arg0.rank{rank}.npy", np.ones(size, np.float32))
        dist.write(
            f"{rank}.mlir",
            f"""module attributes {{dist.rank = {rank}, dist.world = 2}} {{
                  func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }} }}""",
        )
    dist.tool("dist-compile", "0.mlir", "1.mlir", "-o", "p.distprog")
    assert "use --input-shards" in refusal(dist, "p.distprog", "--input=in/arg0.rank1.npy")
    assert "use --output-shards" in refusal(dist, "p.distprog", "--input-shards=in")
    dist.run("p.distprog", "--input-shards=in", "--output-shards=out")
    assert [dist.load(f"out/result0.rank{rank}.npy").sum() for rank in (0, 1)] == [3, 5]
