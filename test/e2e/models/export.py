"""Remakes the exported models in this folder, with their weights and PyTorch's answers.

    tools/dev torch test/e2e/models/export.py

They are stored so that the tests need neither PyTorch nor the network.
"""

from pathlib import Path

import torch
from distrt.torch.export import annotated, export_module
from gpt2.model import Gpt2, argument_attributes
from safetensors.torch import save_file
from train.model import Config, export_step, reference_losses, seeded, step_attributes
from transformers import GPT2Config, GPT2LMHeadModel

HERE = Path(__file__).parent
# The tests put their own mesh in its place.
MESH = {"dp": 1, "pp": 1, "tp": 1}


def export_gpt2() -> None:
    torch.manual_seed(0)
    config = GPT2Config(
        n_layer=2,
        n_embd=16,
        n_head=4,
        n_positions=16,
        vocab_size=101,
        bos_token_id=0,
        eos_token_id=0,
    )
    original = GPT2LMHeadModel(config).eval()
    answers: dict[str, torch.Tensor] = {}
    with torch.no_grad():
        # A new model's biases are zero, which would hide one that is added twice.
        for parameter in original.parameters():
            parameter.add_(0.2 * torch.randn_like(parameter))
        for length in (3, 8, 13):
            tokens = torch.randint(config.vocab_size, (4, length))
            answers |= {f"tokens.{length}": tokens, f"logits.{length}": original(tokens).logits}
    model = Gpt2(original)
    save_file(model.weights(), HERE / "gpt2.weights.safetensors")
    save_file(answers, HERE / "gpt2.answers.safetensors")
    for name, dynamic in (("gpt2", None), ("gpt2_dynamic", {0: [1]}), ("gpt2_batch", {0: [0]})):
        module = export_module(model, [answers["tokens.8"]], dynamic)
        (HERE / f"{name}.mlir").write_text(
            annotated(module, argument_attributes(model, MESH), locations=False)
        )


def export_training_step() -> None:
    model, tokens, targets = seeded(Config(width=16, vocabulary=37, batch=16, length=6))
    save_file(model.state_dict(), HERE / "train.weights.safetensors")
    module = export_step(model, tokens, targets)
    (HERE / "train.mlir").write_text(
        annotated(module, *step_attributes(model, MESH, fsdp=True), locations=False)
    )
    losses = torch.tensor(reference_losses(model, tokens, targets, steps=20))
    trained = {f"trained.{name}": value for name, value in model.state_dict().items()}
    answers = {"tokens": tokens, "targets": targets, "losses": losses, **trained}
    save_file(answers, HERE / "train.answers.safetensors")


if __name__ == "__main__":
    export_gpt2()
    export_training_step()
