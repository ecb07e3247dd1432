"""Generate text with a published Llama-like model under tensor parallelism, with a static cache.

In f32 the tokens must be those of transformers. In bf16 the traffic must be Megatron's.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from dist_tools import compile_for, dist_run, run
from smollm2.decode import first_state, write_step
from smollm2.weights import MODEL_NAME, find_model
from transformers import AutoModelForCausalLM, AutoTokenizer

TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}


def megatron_bytes(model: Any, ranks: int) -> int:
    """An allreduce after the embedding and two in each layer, of one token's hidden state."""
    state: int = model.config.hidden_size * model.dtype.itemsize
    return (2 * int(model.config.num_hidden_layers) + 1) * 2 * (ranks - 1) * state


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL_NAME, help="a folder, or a name on the hub")
    parser.add_argument("--prompt", default="The three laws of motion are")
    parser.add_argument("--tokens", type=int, default=32, help="how many to generate")
    parser.add_argument("--tp", type=int, default=3)
    parser.add_argument("--type", choices=TYPES, default="f32")
    parser.add_argument("--backend", choices=["local", "mpi", "nccl"], default="local")
    parser.add_argument("--folder", type=Path, default=Path("build/examples/smollm2"))
    options = parser.parse_args()
    published, folder, mesh = find_model(options.model), options.folder, {"tp": options.tp}
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = AutoTokenizer.from_pretrained(published)
    model = AutoModelForCausalLM.from_pretrained(
        published, dtype=TYPES[options.type], attn_implementation="eager"
    ).eval()
    prompt = tokenizer.encode(options.prompt)
    if not prompt or options.tokens < 1:
        parser.error("the prompt and the number of tokens must not be empty")
    length = len(prompt) + options.tokens

    source = write_step(model, first_state(model, prompt, length), options.tp, folder)
    program = compile_for(source, mesh, options.backend, ["--narrow-reductions"])
    files = ["--params", published, "--params", folder / "state.safetensors", "--cast-params"]
    files += ["--output", folder / "text.npy", "--stats", folder / "stats.json"]
    run(*dist_run(program, mesh, options.backend), *files, "--steps", length - 1)
    text = np.load(folder / "text.npy").tolist()
    print(tokenizer.decode(text))

    ranks = json.loads((folder / "stats.json").read_text())["ranks"]
    moved, megatron = (
        sum(rank["received_bytes"] for rank in ranks),
        megatron_bytes(model, options.tp),
    )
    print(f"A token moves {moved:,} bytes, and Megatron's allreduces are {megatron:,} of those")
    model.generation_config.eos_token_id = None
    expected = model.generate(torch.tensor([prompt]), max_length=length, do_sample=False)[
        0
    ].tolist()
    same = next((at for at in range(length) if text[at] != expected[at]), length) - len(prompt)
    print(f"The first {same} of {options.tokens} tokens are those of transformers")
    return int(options.type == "f32" and same < options.tokens)


if __name__ == "__main__":
    sys.exit(main())
