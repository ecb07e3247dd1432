"""transformers' static cache and mixtures of experts, exported, sharded and run."""

import ml_dtypes
import numpy as np
import pytest
import torch
import transformers
from distrt.torch.export import annotated, export_function, export_module, layout
from smollm2.decode import first_state, write_step
from smollm2.generate import megatron_bytes
from transformers.models.gpt_oss.modeling_gpt_oss import GptOssMLP
from transformers.models.mixtral.modeling_mixtral import MixtralSparseMoeBlock

HIDDEN, TOP_K = 16, 2


def moved(dist):
    return sum(rank["received_bytes"] for rank in dist.load("stats.json")["ranks"])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_greedy_decoding_with_a_static_cache(dist, dtype):
    torch.manual_seed(0)
    sizes = {"vocab_size": 301, "hidden_size": 24, "intermediate_size": 20, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 6, "num_key_value_heads": 3, "attn_implementation": "eager"}
    config = transformers.LlamaConfig(**sizes, **heads, initializer_range=0.5, eos_token_id=None)
    model, prompt, length = transformers.LlamaForCausalLM(config).to(dtype).eval(), [5, 9, 1], 12
    model.save_pretrained(dist.folder / "m")
    source = write_step(model, first_state(model, prompt, length), 2, dist.folder)
    files = ["--params=m", "--params=state.safetensors", "--output=text.npy", "--stats=stats.json"]
    assert not dist.run(source, "--narrow-reductions", *files, f"--steps={length - 1}").stderr
    assert 0 < moved(dist) - megatron_bytes(model, 2) <= 32
    if dtype == torch.float32:
        expected = model.generate(torch.tensor([prompt]), max_length=length, do_sample=False)
        assert dist.load("text.npy").tolist() == expected[0].tolist()


def mixtral(experts=8):
    config = transformers.MixtralConfig(
        hidden_size=HIDDEN,
        intermediate_size=24,
        num_local_experts=experts,
        num_experts_per_tok=TOP_K,
    )
    config._experts_implementation = "batched_mm"
    return MixtralSparseMoeBlock(config)


class WithBiases(torch.nn.Module):
    """Its experts have biases, and gates that are interleaved with what they gate."""

    def __init__(self):
        super().__init__()
        config = transformers.GptOssConfig(
            hidden_size=HIDDEN, intermediate_size=24, num_local_experts=8, num_experts_per_tok=TOP_K
        )
        config._experts_implementation = "batched_mm"
        self.block = GptOssMLP(config)

    def forward(self, x):
        return self.block(x)[0]


def as_array(x):
    return x.detach().float().numpy().astype(ml_dtypes.bfloat16 if x.itemsize == 2 else np.float32)


def run_block(dist, block, mesh, *flags, dtype=torch.float32, dynamic=None, cut_experts=True):
    """Returns the bytes that moved, over those of each token's trips to its experts and back."""
    torch.manual_seed(0)
    for weight in block.to(dtype).eval().parameters():
        torch.nn.init.normal_(weight, std=0.3)
    x, batch = torch.randn(4, 10, HIDDEN, dtype=dtype), {"dist.layout": layout(mesh, ep=0)}
    inner = {"experts.gate_up_proj": "1, split = 2", "experts.down_proj": 2}
    arguments = [batch] + [
        {
            "dist.layout": layout(
                mesh, ep=0 if cut_experts and "experts" in name else None, tp=inner.get(name)
            )
        }
        for name, _ in block.named_parameters()
    ]
    text = annotated(export_module(block, [x], dynamic), arguments, [batch])
    [got] = dist.evaluate(text, [*map(as_array, [x, *block.parameters()])], *flags)
    got, expected, tolerance = got.astype(float), as_array(block(x)).astype(float), 1e-5
    if dtype == torch.bfloat16:  # PyTorch does not say which of two tied experts wins
        scores = block.gate(x)[0].sort(descending=True).values.reshape(4, 10, -1)
        is_clear = (scores[..., TOP_K - 1] != scores[..., TOP_K]).numpy()
        got, expected, tolerance = got[is_clear], expected[is_clear], 3e-2
    np.testing.assert_allclose(got, expected, tolerance, tolerance)
    return moved(dist) / (2 * TOP_K * x.nbytes)


@pytest.mark.parametrize("dynamic", [None, {0: [1]}])
def test_mixtral_under_expert_parallelism(dist, dynamic):
    assert run_block(dist, mixtral(), {"ep": 4}, dynamic=dynamic) == 1.5
    one_matrix_each = 40 * TOP_K * HIDDEN * 24 * 4
    assert (
        max(rank["arena_bytes"] for rank in dist.load("stats.json")["ranks"]) < one_matrix_each / 3
    )


def test_mixtral_in_bf16(dist):
    assert run_block(dist, mixtral(), {"ep": 4}, "--narrow-reductions", dtype=torch.bfloat16) == 1.5


def test_uneven_experts_that_are_also_cut_inside(dist):
    assert run_block(dist, mixtral(5), {"ep": 2, "tp": 2}) <= 1.5


def test_experts_with_biases(dist):
    assert run_block(dist, WithBiases(), {"ep": 4}) == 1.5


def test_any_number_of_tokens_gathers_nothing_under_data_parallelism(dist):
    assert run_block(dist, mixtral(), {"ep": 4}, dynamic={0: [1]}, cut_experts=False) == 0


SPELLINGS = {
    "matmul": lambda x, w, ids: (x[:, None, None] @ w[ids]).squeeze(2),
    "transposed": lambda x, w, ids: (w[ids].mT @ x[:, None, :, None]).squeeze(3),
    "widened": lambda x, w, ids: (x[:, None].double() @ w[ids[:, 0]].double()).float(),
    "index_select": lambda x, w, ids: torch.bmm(x[:, None], w.index_select(0, ids[:, 1])),
    "einsum": lambda x, w, ids: torch.einsum("td,tdh->th", x, w[ids[:, 0]]),
    "einsum_of_k": lambda x, w, ids: torch.einsum("td,tkdh->tkh", x, w[ids]),
    "one_token": lambda x, w, ids: x[:1, None] @ w[ids[:1, 0]],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_no_spelling_moves_a_matrix(dist, spelling):
    torch.manual_seed(0)
    inputs = torch.randn(4, 64), torch.randn(6, 64, 96), torch.randint(6, (4, 2))
    cut = {"dist.layout": layout({"ep": 2}, ep=0)}
    text = annotated(export_function(SPELLINGS[spelling], inputs), [cut] * 3, [cut])
    [got] = dist.evaluate(text, [x.numpy() for x in inputs])
    np.testing.assert_allclose(got, SPELLINGS[spelling](*inputs), 1e-4, 1e-4)
    arena = max(rank["arena_bytes"] for rank in dist.load("stats.json")["ranks"])
    assert max(moved(dist), arena) < inputs[1][0].nbytes


@pytest.mark.parametrize(("tokens", "dynamic"), [(1, None), (5, None), (5, {0: [0], 1: [0]})])
def test_two_einsums_keep_their_activation(dist, tokens, dynamic):
    def experts(x, ids, up, down):
        inner = torch.einsum("ti,taoi->tao", x, up[ids]).tanh()
        return torch.einsum("tao,taio->tai", inner, down[ids]).sum(1)

    torch.manual_seed(0)
    inputs = torch.randn(tokens, 8), torch.randint(6, (tokens, 2))
    inputs += torch.randn(6, 32, 8), torch.randn(6, 8, 32)
    whole, cut = ({"dist.layout": layout({"ep": 2}, ep=dim)} for dim in (None, 0))
    text = annotated(export_function(experts, inputs, dynamic), [whole, whole, cut, cut], [whole])
    [got] = dist.evaluate(text, [x.numpy() for x in inputs])
    np.testing.assert_allclose(got, experts(*inputs), 1e-4, 1e-4)
    assert moved(dist) == 2 * got.nbytes
