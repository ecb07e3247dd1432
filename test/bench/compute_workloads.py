"""What compute.py measures: sixteen PyTorch functions, from an addition to GPT-2.

With `fused`, a model uses PyTorch's own attention, as its users would. Dist gets the plain form.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

BF16, F32 = torch.bfloat16, torch.float32
Shape = tuple[int, ...]
Targets = tuple[float, int | None, int | None]  # as in a Workload


@dataclass(frozen=True)
class Workload:
    function: Callable[..., Any]
    shapes: list[Shape]
    dtype: torch.dtype
    # The targets: the time over torch.compile's, and what can be counted with no GPU.
    most_ratio: float = 1.15
    most_instructions: int | None = None
    most_arena_mib: int | None = None
    layers: int = 0  # of a model

    @property
    def peer(self) -> Callable[..., Any]:
        return functools.partial(self.function, fused=True) if self.layers else self.function

    def draw(self, device: str) -> list[Tensor]:
        """A model's matrices are scaled so that its activations stay near 1."""
        generator = torch.Generator(device).manual_seed(0)
        values = [torch.randn(shape, generator=generator, device=device) for shape in self.shapes]
        scales = [x.shape[-1] ** -0.5 if self.layers and x.ndim == 2 else 1 for x in values]
        return [x.mul_(scale).to(self.dtype) for x, scale in zip(values, scales, strict=True)]


def rms_norm(x: Tensor, weight: Tensor) -> Tensor:
    wide = x.float()
    return (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-5)).to(x.dtype) * weight


def layer_norm(x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], gain, bias)


def gelu(x: Tensor) -> Tensor:
    return F.gelu(x, approximate="tanh")


def adam(p: Tensor, g: Tensor, m: Tensor, v: Tensor) -> tuple[Tensor, ...]:
    m, v = 0.9 * m + 0.1 * g, 0.99 * v * v + 0.01 * g * g
    return p - 1e-3 * m / (v.sqrt() + 1e-3), m, v


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    half = x.shape[-1] // 2
    return x * cos + torch.cat([-x[..., half:], x[..., :half]], -1) * sin


def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool, fused: bool) -> Tensor:
    if fused:
        return F.scaled_dot_product_attention(q, k, v, is_causal=causal, enable_gqa=True)
    batch, heads, tokens, width = q.shape
    k, v = (
        t[:, :, None].expand(-1, -1, heads // t.shape[1], -1, -1).reshape(batch, heads, -1, width)
        for t in (k, v)
    )
    scores = q @ k.transpose(2, 3) * width**-0.5
    if causal:
        at = torch.arange(tokens, device=q.device)
        scores = scores.masked_fill(at[None, :] > at[:, None], float("-inf"))
    return scores.float().softmax(-1).to(q.dtype) @ v


def llama(
    x: Tensor, cos: Tensor, sin: Tensor, *weights: Tensor, cached: bool, fused: bool = False
) -> Tensor:
    """With `cached`, one token attends to the keys and values that follow each layer's weights."""
    each = 11 if cached else 9
    for at in range(0, len(weights), each):
        n1, wq, wk, wv, wo, n2, gate, up, down, *cache = weights[at : at + each]
        h = rms_norm(x, n1)
        q, k, v = (
            F.linear(h, w).unflatten(-1, (-1, cos.shape[-1])).transpose(1, 2) for w in (wq, wk, wv)
        )
        q, k = rotate(q, cos, sin), rotate(k, cos, sin)
        if cached:
            k, v = torch.cat([cache[0], k], 2), torch.cat([cache[1], v], 2)
        x = x + F.linear(attend(q, k, v, not cached, fused).transpose(1, 2).flatten(2), wo)
        h = rms_norm(x, n2)
        x = x + F.linear(F.silu(F.linear(h, gate)) * F.linear(h, up), down)
    return x


def gpt2(x: Tensor, *weights: Tensor, fused: bool = False) -> Tensor:
    for at in range(0, len(weights), 12):
        g1, b1, qkv, bqkv, proj, bproj, g2, b2, fc, bfc, out, bout = weights[at : at + 12]
        q, k, v = (
            t.unflatten(-1, (12, -1)).transpose(1, 2)
            for t in F.linear(layer_norm(x, g1, b1), qkv, bqkv).split(x.shape[-1], -1)
        )
        x = x + F.linear(attend(q, k, v, True, fused).transpose(1, 2).flatten(2), proj, bproj)
        x = x + F.linear(gelu(F.linear(layer_norm(x, g2, b2), fc, bfc)), out, bout)
    return x


def llama_shapes(tokens: int, cached: int, layers: int, shrink: int) -> list[Shape]:
    """Those of Llama-3-8B."""
    hidden, kv, wide, head = (size // shrink for size in (4096, 1024, 14336, 128))
    layer: list[Shape] = [(hidden,), (hidden, hidden), (kv, hidden), (kv, hidden), (hidden, hidden)]
    layer += [(hidden,), (wide, hidden), (wide, hidden), (hidden, wide)]
    layer += [(1, 8, cached, head)] * 2 * bool(cached)
    return [(1, tokens, hidden), (tokens, head), (tokens, head), *layer * layers]


def gpt2_shapes(batch: int, tokens: int, layers: int, shrink: int) -> list[Shape]:
    hidden = 768 // shrink
    norm: list[Shape] = [(hidden,), (hidden,)]

    def linear(outputs: int, inputs: int) -> list[Shape]:
        return [(outputs * hidden, inputs * hidden), (outputs * hidden,)]

    layer = [*norm, *linear(3, 1), *linear(1, 1), *norm, *linear(4, 1), *linear(1, 4)]
    return [(batch, tokens, hidden), *layer * layers]


def workloads(shrink: int = 1, most_layers: int = 12) -> dict[str, Workload]:
    """`shrink`, a power of two up to 32, divides the sizes."""

    def cut(*shapes: Shape) -> list[Shape]:
        return [tuple(size // shrink for size in shape) for shape in shapes]

    def llama_model(tokens: int, cached: int, layers: int, targets: Targets) -> Workload:
        layers = min(layers, most_layers)
        shapes = llama_shapes(max(tokens // shrink, 1), cached // shrink, layers, shrink)
        function = functools.partial(llama, cached=bool(cached))
        return Workload(function, shapes, BF16, *targets, layers)

    def gpt2_model(batch: int, tokens: int, dtype: torch.dtype, targets: Targets) -> Workload:
        shapes = gpt2_shapes(batch, tokens // shrink, most_layers, shrink)
        return Workload(gpt2, shapes, dtype, *targets, most_layers)

    square = cut((8192, 8192))
    one_kernel = functools.partial(Workload, most_instructions=1)
    return {
        "add_f32": Workload(torch.add, square * 2, F32),
        "add_bf16": Workload(torch.add, square * 2, BF16),
        "bias_gelu_bf16": Workload(lambda x, b: gelu(x + b), cut((16384, 3072), (3072,)), BF16),
        "swiglu_bf16": Workload(lambda a, b: F.silu(a) * b, cut((4096, 14336)) * 2, BF16),
        "rmsnorm_bf16": one_kernel(rms_norm, cut((16384, 4096), (4096,)), BF16),
        "layernorm_f32": one_kernel(layer_norm, cut((65536, 768), (768,), (768,)), F32),
        "softmax_f32": one_kernel(lambda x: x.softmax(-1), cut((32768, 2048)), F32),
        "transpose_bf16": Workload(lambda x: x.t().contiguous(), square, BF16),
        "column_sum_f32": Workload(lambda x: x.sum(0), cut((16384, 4096)), F32),
        "total_f32": Workload(lambda x: (x * x).sum(), square, F32),
        "adam_f32": one_kernel(adam, cut((4096, 8192)) * 4, F32),
        "linear_bf16": one_kernel(
            F.linear, cut((4096, 4096), (14336, 4096)), BF16, most_arena_mib=0
        ),
        "llama_prefill_2k": llama_model(2048, 0, 2, (1.4, 40, 600)),
        "llama_decode_2k": llama_model(1, 2047, 4, (1.2, 84, 4)),
        "gpt2_128_f32": gpt2_model(1, 128, F32, (1.2, None, None)),
        "gpt2_8x1024_bf16": gpt2_model(8, 1024, BF16, (2, 160, 450)),
    }
