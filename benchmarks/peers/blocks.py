"""The blocks of benchmarks/blocks/cases.hpp as a PyTorch user would write them.

Each builder takes a source of parameters, to ask in the order that our block lists them, and the input's shape.
"""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

Block = Callable[..., Tensor]
Shape = tuple[int, int, int]


def pattern(shape: tuple[int, ...], stream: int, scale: float = 1, offset: float = 0) -> Tensor:
    prime = 16777213
    place = (torch.arange(math.prod(shape)) * 7368787 + stream * 104729 + 1) % prime
    return (offset + scale * ((place * place % prime).double() / 16777216 - 0.5)).float().reshape(shape)


class Parameters:
    def __init__(self, training: bool) -> None:
        self.training = training
        self.made: list[Tensor] = []

    def __call__(self, *shape: int, learned: bool = True) -> Tensor:
        value = pattern(shape, 2 + len(self.made), 3 / math.sqrt(math.prod(shape[1:])))
        self.made.append(value.requires_grad_(learned and self.training))
        return value

    def variance(self, width: int) -> Tensor:
        self.made.append(pattern((width,), 2 + len(self.made), 1, 1))
        return self.made[-1]


def dense(p: Parameters, inputs: int, outputs: int, bias: bool = True) -> Block:
    weight, offset = p(outputs, inputs), p(outputs) if bias else None
    return lambda x: F.linear(x, weight, offset)


def conv(p: Parameters, inputs: int, outputs: int, dilation: int = 1, bias: bool = True) -> Block:
    weight, offset = p(outputs, inputs, 3), p(outputs) if bias else None
    return lambda x: F.conv1d(x.transpose(1, 2), weight, offset, padding=dilation, dilation=dilation).transpose(1, 2)


def batch_norm(p: Parameters, d: int) -> Block:
    gain, shift, mean, variance = p(d), p(d), p(d, learned=False), p.variance(d)
    return lambda x: F.batch_norm(x.flatten(0, 1), mean, variance, gain, shift, p.training).view(x.shape)


def layer_norm(p: Parameters, d: int) -> Block:
    gain, shift = p(d), p(d)
    return lambda x: F.layer_norm(x, (d,), gain, shift)


def chain(*blocks: Block) -> Block:
    def run(x: Tensor) -> Tensor:
        for block in blocks:
            x = block(x)
        return x

    return run


def standardise(p: Parameters, d: int) -> Block:
    mean, factor = p(d, learned=False), p(d, learned=False)
    return lambda x: (x - mean) * factor


def feed_forward(p: Parameters, d: int) -> Block:
    return chain(dense(p, d, d), F.gelu, dense(p, d, d))


def pyramid(p: Parameters, d: int) -> Block:
    levels = [chain(conv(p, d, d // 4, dilation), F.relu, batch_norm(p, d // 4)) for dilation in (1, 2, 4)]
    return lambda x: torch.cat([level(x) for level in levels], -1)


def non_local(p: Parameters, d: int) -> Block:
    query, key, value = (dense(p, d, d // 2) for _ in range(3))
    project = chain(dense(p, d // 2, d), batch_norm(p, d))
    return lambda x: x + project(query(x) @ key(x).mT / x.shape[1] @ value(x))


def multi_scale(p: Parameters, d: int) -> Block:
    local, rest = pyramid(p, d), d - d // 4 * 3
    attend = chain(dense(p, d, rest, bias=False), F.relu, non_local(p, rest))
    fuse = chain(conv(p, d, d, bias=False), F.relu, batch_norm(p, d))
    return lambda x: x + fuse(torch.cat((local(x), attend(x)), -1))


def local_attention(length: int, axis: int = 0) -> Block:
    decay = (-(torch.arange(length)[:, None] - torch.arange(length)).abs() / math.e).exp()
    weights = decay / decay.sum(axis, keepdim=True)
    return lambda x: weights @ x


def global_local_layer(p: Parameters, shape: Shape, axis: int) -> Block:
    d, by_distance = shape[2], local_attention(shape[1], axis)
    project, join = chain(layer_norm(p, d), dense(p, d, 4 * d, bias=False)), dense(p, 2 * d, d)
    feed = chain(layer_norm(p, d), feed_forward(p, d))

    def run(x: Tensor) -> Tensor:
        query, key, value, local = project(x).unflatten(-1, (4, 1 if d % 4 else 4, -1)).permute(2, 0, 3, 1, 4)
        heads = torch.cat((F.scaled_dot_product_attention(query, key, value), by_distance(local)), -1)
        x = x + join(heads.transpose(1, 2).flatten(2))
        return x + feed(x)

    return run


def top_mean(x: Tensor, k: int | None = None) -> Tensor:
    return x.topk(min(k or x.shape[-1] // 16 + 1, x.shape[-1]), sorted=False).values.mean(-1)


def at_top(x: Tensor, keys: Tensor, k: int) -> Tensor:
    return x.take_along_dim(keys.detach().topk(min(k, x.shape[1])).indices[..., None], 1)


def largest_three(x: Tensor) -> Tensor:
    return at_top(x, x.detach().norm(dim=-1), 3)


def scores(x: Tensor) -> Tensor:
    return x.flatten(1).sigmoid()


def bce(chance: Tensor, label: float) -> Tensor:
    return F.binary_cross_entropy(chance, torch.full_like(chance, label))


def memory_unit(p: Parameters, d: int) -> Block:
    slots = p(60, d)
    return lambda x: (x @ slots.T / math.sqrt(d)).sigmoid() @ slots


def memory_match(p: Parameters, d: int) -> Block:
    banks = p(60, d), p(60, d)

    def run(x: Tensor) -> Tensor:
        normal, abnormal = (top_mean((x @ slots.T / math.sqrt(d)).sigmoid()).chunk(2) for slots in banks)
        return bce(normal[0], 1) + bce(top_mean(1 - normal[1]), 1) + bce(abnormal[0], 0) + bce(top_mean(abnormal[1]), 1)

    return run


def top_k_bce(x: Tensor) -> Tensor:
    return F.binary_cross_entropy(top_mean(scores(x), 3), (torch.arange(len(x)) >= len(x) // 2).float())


def feature_magnitude(x: Tensor) -> Tensor:
    normal, abnormal = largest_three(x).mean(1).norm(dim=-1).chunk(2)
    return ((100 - abnormal).abs() + normal).square().mean()


def top_score_ranking(x: Tensor) -> Tensor:
    normal, abnormal = scores(x).max(1).values.chunk(2)
    return (1 - abnormal[:, None] + normal).relu().mean()


def memory_triplet(x: Tensor) -> Tensor:
    usual, odd = (F.normalize(at_top(x, x[..., i], x.shape[1] // 16 + 1).mean(1)).chunk(2) for i in (0, 1))
    return F.triplet_margin_loss(usual[0], usual[1], odd[1])


def kl_divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    return (mean.square() + log_variance.exp() - log_variance - 1).mean() / 2


def distance_margin(abnormal: Tensor, normal: Tensor) -> Tensor:
    return (100 - abnormal.norm(dim=-1) + normal.norm(dim=-1)).relu().mean()


def weighted_bce(shape: Shape) -> Block:
    labels, weight = (torch.arange(math.prod(shape)) < math.prod(shape) // 8).float(), torch.tensor(7.0)
    return lambda x: F.binary_cross_entropy_with_logits(x.flatten(), labels, pos_weight=weight)


def pairwise_logistic(x: Tensor) -> Tensor:
    d, values = x.shape[2], x.flatten()
    return F.softplus(values[d : d + x.shape[0] * x.shape[1], None] - values[:d]).mean()


def gru_cell(p: Parameters, d: int) -> Block:
    weights = p(3 * d, d), p(3 * d, d), p(3 * d), p(3 * d)
    return lambda x: torch.gru_cell(x.flatten(0, 1), x.flatten(0, 1), *weights)


def merge_layer(p: Parameters, inputs: int, d: int, outputs: int) -> Callable[[Tensor, Tensor], Tensor]:
    layers = chain(dense(p, inputs, d), F.relu, dense(p, d, outputs))
    return lambda left, right: layers(torch.cat((left, right), -1))


def both_sides(merge: Callable[[Tensor, Tensor], Tensor]) -> Block:
    return lambda x: merge(x, x)


def ages(shape: Shape) -> Tensor:
    return (torch.arange(shape[0] * shape[1]) % 97).double().view(*shape[:2], 1)


def clock(p: Parameters, d: int) -> Block:
    """The phase is in double, as ours is."""
    rate, offset = p(d, 1), p(d)
    return lambda times: (times * rate[:, 0] + offset).remainder(2 * math.pi).float().cos()


def time_encoding(p: Parameters, shape: Shape) -> Block:
    encode, times = clock(p, shape[2]), ages(shape)
    return lambda _: encode(times)


def graph_attention(p: Parameters, shape: Shape) -> Block:
    d, times = shape[2], ages(shape)
    encode, weights, biases = clock(p, d), [p(2 * d, 2 * d) for _ in range(3)], p(6 * d)
    project, merge = dense(p, 2 * d, 2 * d), merge_layer(p, 3 * d, d, d)

    def run(x: Tensor) -> Tensor:
        asking, seen = torch.cat((x[:, :1], encode(0 * times[:, :1])), -1), torch.cat((x, encode(times)), -1)
        parts = zip((asking, seen, seen), weights, biases.chunk(3), strict=True)
        query, key, value = (F.linear(*each).unflatten(-1, (2, -1)).transpose(1, 2) for each in parts)
        return merge(project(F.scaled_dot_product_attention(query, key, value).flatten(1)), x[:, 0])

    return run


def adam(p: Parameters, shape: Shape) -> Block:
    weight = p(shape[2], shape[0] * shape[1])
    weight.grad = pattern(shape, 0).flatten(0, 1).T.contiguous()
    optimiser = torch.optim.Adam([weight], 0.1, weight_decay=0.01, fused=True)
    return lambda _: (optimiser.step(), weight.T)[1]


def clip_gradient_norm(p: Parameters, shape: Shape) -> Block:
    weight = p(*shape)
    weight.grad = gradient = pattern(shape, 0)
    return lambda _: (torch.nn.utils.clip_grad_norm_(weight, 1, foreach=True), gradient)[1]


def average(p: Parameters, shape: Shape) -> Block:
    mean = p(shape[2], shape[0] * shape[1]).T.contiguous()
    return lambda x: mean.lerp_(x.flatten(0, 1), 0.25)


BLOCKS: dict[str, Callable[[Parameters, Shape], Block]] = {
    "linear": lambda p, s: chain(dense(p, s[2], s[2]), F.relu),
    "convolution": lambda p, s: chain(conv(p, s[2], s[2]), F.relu),
    "mlp": lambda p, s: chain(dense(p, s[2], 128), F.relu, dense(p, 128, 32), F.relu, dense(p, 32, 1), F.sigmoid),
    "feed_forward": lambda p, s: feed_forward(p, s[2]),
    "batch_norm": lambda p, s: batch_norm(p, s[2]),
    "layer_norm": lambda p, s: layer_norm(p, s[2]),
    "standardise": lambda p, s: standardise(p, s[2]),
    "dropout": lambda p, s: lambda x: F.dropout(x, 0.5, p.training),
    "gelu": lambda p, s: F.gelu,
    "sigmoid": lambda p, s: F.sigmoid,
    "softmax": lambda p, s: lambda x: x.softmax(-1),
    "dilated_pyramid": lambda p, s: pyramid(p, s[2]),
    "non_local": lambda p, s: non_local(p, s[2]),
    "multi_scale": lambda p, s: multi_scale(p, s[2]),
    "local_attention": lambda p, s: local_attention(s[1]),
    "global_local_layer": lambda p, s: global_local_layer(p, s, 1),
    "global_local_encoder": lambda p, s: chain(
        conv(p, s[2], s[2]), F.relu, global_local_layer(p, s, 0), global_local_layer(p, s, 0)
    ),
    "top_k": lambda p, s: largest_three,
    "top_mean": lambda p, s: top_mean,
    "memory_unit": lambda p, s: memory_unit(p, s[2]),
    "memory_match": lambda p, s: memory_match(p, s[2]),
    "sample": lambda p, s: lambda x: x + torch.randn_like(x) * (x / 2).exp() if p.training else x,
    "kl_divergence": lambda p, s: kl_divergence,
    "top_k_bce": lambda p, s: top_k_bce,
    "feature_magnitude": lambda p, s: feature_magnitude,
    "top_score_ranking": lambda p, s: top_score_ranking,
    "smoothness": lambda p, s: lambda x: scores(x).diff().square().sum(1).mean(),
    "sparsity": lambda p, s: lambda x: scores(x).abs().sum(1).mean(),
    "memory_triplet": lambda p, s: memory_triplet,
    "distance_margin": lambda p, s: distance_margin,
    "weighted_bce": lambda p, s: weighted_bce(s),
    "pairwise_logistic": lambda p, s: pairwise_logistic,
    "gru_cell": lambda p, s: gru_cell(p, s[2]),
    "merge_layer": lambda p, s: both_sides(merge_layer(p, 2 * s[2], s[2], 1)),
    "time_encoding": time_encoding,
    "graph_attention": graph_attention,
}
# Each changes one matrix, with the input as its gradient or its latest value.
UPDATES: dict[str, Callable[[Parameters, Shape], Block]] = {
    "adam": adam,
    "clip_gradient_norm": clip_gradient_norm,
    "average": average,
}
TWO_INPUTS = ("kl_divergence", "distance_margin")
# These draw random numbers in training, and do nothing otherwise.
RANDOM = ("dropout", "sample")
