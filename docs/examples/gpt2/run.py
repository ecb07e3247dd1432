"""Export GPT-2, run it on a mesh with Dist, and compare its logits with PyTorch's.

Options that this script does not know, such as --explain, go to dist-compile.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import torch
from dist_tools import add_mesh_options, compile_for, dist_run, mesh_name, run
from distrt.torch.export import annotated, export_module
from gpt2.model import MODEL_NAME, Gpt2, argument_attributes
from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer, GPT2LMHeadModel

TOLERANCE = 1e-3  # of the largest logit
PROMPTS = [
    "The first program that anyone writes prints the words hello",
    "A tensor that is too large for one device has to be spread over",
]


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add_mesh_options(parser, "gpt2", ["tp=2"])
    parser.add_argument(
        "--length",
        type=int,
        nargs="+",
        default=[128],
        help="tokens in each prompt; several lengths share one program with a `?` dim",
    )
    return parser.parse_known_args()


def prompts(length: int) -> torch.Tensor:
    """Each prompt, repeated as often as it takes and cut to its last `length` tokens."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL_NAME)
    return torch.tensor([(tokenizer(text).input_ids * length)[-length:] for text in PROMPTS])


def logit_error(
    model: GPT2LMHeadModel, command: list[object], tokens: torch.Tensor, folder: Path
) -> float:
    """Runs the program; returns its largest difference from PyTorch over the largest logit."""
    np.save(folder / "tokens.npy", tokens.numpy())
    run(*command, "--input", folder / "tokens.npy", "--output", folder / "logits.npy")
    with torch.no_grad():
        expected = model(tokens).logits.numpy()
    return float(np.abs(np.load(folder / "logits.npy") - expected).max() / np.abs(expected).max())


def main() -> int:
    options, compile_options = parse_arguments()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    weights = hf_hub_download(MODEL_NAME, "model.safetensors")
    model = Gpt2(GPT2LMHeadModel.from_pretrained(MODEL_NAME))
    published = GPT2LMHeadModel.from_pretrained(MODEL_NAME).eval()
    batches = [prompts(length) for length in options.length]
    module = export_module(model, [prompts(max(options.length))], {0: [1]} if batches[1:] else None)

    errors = []
    for mesh in options.mesh:
        source = folder / f"{mesh_name(mesh)}.mlir"
        source.write_text(annotated(module, argument_attributes(model, mesh)))
        for backend in options.backend:
            command = dist_run(compile_for(source, mesh, backend, compile_options), mesh, backend)
            for tokens in batches:
                errors.append(
                    logit_error(published, [*command, "--params", weights], tokens, folder)
                )
                print(
                    f"{mesh_name(mesh)} on {backend}, {tokens.shape[1]} tokens: "
                    f"differs from PyTorch by {errors[-1]:.1e} of the largest logit"
                )
    return 0 if all(error <= TOLERANCE for error in errors) else 1


if __name__ == "__main__":
    sys.exit(main())
