"""Time the losses on a GPU, after checking that they agree with the CPU.

    python benchmarks/losses/gpu.py

A time is the median of forward and backward passes, by the wall clock, between two waits for the device.
"""

import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import inputs
import torch
from contenders import ctc_step

from phonograph.align import forced_align
from phonograph.fsa import Fsa
from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler
from phonograph.losses import LFMMILoss, ctc_loss

CTC_SHAPES = [(4, 50, 30, 10), (16, 200, 32, 40), (16, 800, 32, 200), (32, 500, 500, 100), (64, 1000, 5000, 200)]


def value_and_gradient(loss, scores):
    scores = scores.detach().requires_grad_()
    value = loss(scores)
    return value, torch.autograd.grad(value, scores)[0]


def check(loss, expected_loss, scores, expected_scores):
    """Stop unless the two agree. A race shows as an error that comes and goes, so the first runs several times."""
    expected = value_and_gradient(expected_loss, expected_scores)
    for _ in range(5):
        actual = value_and_gradient(loss, scores)
        torch.testing.assert_close(actual, expected, rtol=1e-5, atol=1e-4, check_device=False, check_dtype=False)


def check_that_nothing_waits(loss, scores):
    torch.cuda.set_sync_debug_mode("error")
    value_and_gradient(loss, scores)
    torch.cuda.set_sync_debug_mode("default")


def milliseconds(step):
    """Return the median of the runs that fill a second, and at least three, after two to warm up."""
    times = []
    while len(times) < 5 or sum(times[2:]) < 1:
        torch.cuda.synchronize()
        start = time.perf_counter()
        step()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[2:])


def recursion_totals(advance, emissions, finals):
    """The plain PyTorch way: each frame is a few batched operations, in scaled probabilities."""
    alphas, scales = torch.eye(1, finals.shape[1], dtype=finals.dtype, device=finals.device), []
    for frame in emissions.unbind(1):
        alphas = advance(alphas.expand(len(frame), -1)) * frame
        scales.append(alphas.sum(1, keepdim=True))
        alphas = alphas / scales[-1]
    return torch.cat(scales, 1).log().sum(1) + (alphas * finals).sum(1).log()


def recursion_over(graphs, device):
    """Return a function from scores to totals: by matrix products for one graph, and by arcs for several."""
    sources, destinations, labels, weights = pad_arcs(graphs, device)
    inner, zeros = weights.exp() * (labels >= 0), weights.new_zeros(len(graphs), int(destinations.max()) + 1)
    finals = zeros.scatter_add(1, sources, weights.exp() * (labels < 0))
    tokens = zeros.long().scatter_reduce(1, destinations, labels, "amax")  # All arcs into a state read one token.
    matrix = zeros.new_zeros(zeros.shape[1], zeros.shape[1]).index_put((sources[0], destinations[0]), inner[0], True)

    def advance(alphas):
        return (
            alphas @ matrix
            if len(graphs) == 1
            else zeros.scatter_add(1, destinations, alphas.gather(1, sources) * inner)
        )

    return lambda scores: recursion_totals(
        advance, scores.double().exp().gather(2, tokens[:, None].expand(*scores.shape[:2], -1)), finals
    )


def pad_arcs(graphs, device):
    """Return sources, destinations, labels and weights, graphs x arcs; the padding weighs -inf."""
    columns = {"sources": 0, "destinations": 0, "labels": 0, "weights": -torch.inf}
    padded = (
        torch.nn.utils.rnn.pad_sequence([torch.tensor(getattr(graph, name)) for graph in graphs], True, filler)
        for name, filler in columns.items()
    )
    return [values.to(device, torch.float64 if values.is_floating_point() else torch.int64) for values in padded]


def ctc_cases(device, shapes=CTC_SHAPES):
    """Check each shape, and yield its name, our step and the peer's."""
    for shape in shapes:
        scores, targets = map(torch.from_numpy, inputs.ctc(shape).values())
        on_device, device_targets = scores.to(device), targets.to(device)
        options = {"input_lengths": [shape[1]] * shape[0], "target_lengths": [shape[3]] * shape[0], "reduction": "sum"}
        ours = partial(ctc_loss, targets=device_targets, backend="triton", **options)
        check(ours, partial(ctc_loss, targets=targets, **options), on_device, scores)
        check_that_nothing_waits(ours, on_device)
        paths = forced_align(on_device.transpose(0, 1), device_targets, backend="triton")
        torch.testing.assert_close(paths, forced_align(scores.transpose(0, 1), targets), check_device=False)
        steps = (ctc_step(loss, on_device, device_targets) for loss in (ctc_loss, torch.nn.functional.ctc_loss))
        yield "CTC, {} x {} frames, {} tokens, {} targets / torch".format(*shape), *steps


def mmi_cases(device, phones, batch=64, frames=1000, words=60):
    """Check LF-MMI, and yield the names and steps of its comparisons."""
    with tempfile.TemporaryDirectory() as name:
        arrays = inputs.mmi(phones, 8, Path(name), batch, frames, words)
        compiler = MmiTrainingGraphCompiler(Lexicon(Path(name, "lang")), Fsa.from_str(Path(name, "P.txt").read_text()))
    scores, texts = torch.from_numpy(arrays["scores"]), arrays["texts"]
    num, den = compiler.compile(texts, replicate_den=False)
    on_device, numerators, denominators = scores.to(device), recursion_over(num, device), recursion_over(den, device)
    loss, cpu_loss = LFMMILoss(compiler, backend="triton"), LFMMILoss(compiler)

    def ours(scores, texts=num):
        return loss.score_segments(scores, texts).scores.sum()

    def recursion(scores):
        return (numerators(scores) - denominators(scores)).sum()

    check(ours, lambda scores: cpu_loss(scores, texts)[0], on_device, scores)
    check(ours, recursion, on_device, on_device)
    check_that_nothing_waits(ours, on_device)
    step, name = partial(value_and_gradient, ours, on_device), f"LF-MMI, {phones + 1} tokens"
    from_texts = partial(ours, texts=texts)
    yield f"{name} / batched recursion", step, partial(value_and_gradient, recursion, on_device)
    plain_step = network_step(device, *scores.shape, torch.mean)
    yield f"{name}, from texts / a step of the network", partial(value_and_gradient, from_texts, on_device), plain_step
    whole_step = network_step(device, *scores.shape, lambda scores: -from_texts(scores) / (batch * frames))
    yield f"A step with {name}, from texts / without", whole_step, plain_step
    yield "Ten such steps with no wait between them", partial(repeat, whole_step, 10), partial(repeat, plain_step, 10)


def repeat(step, times):
    for _ in range(times):
        step()


def network_step(device, batch, frames, tokens, criterion):
    """A training step of a Transformer with 20 million parameters, under autocast."""
    layer = torch.nn.TransformerEncoderLayer(512, 8, 2240, batch_first=True)
    layers = torch.nn.Linear(80, 512), torch.nn.TransformerEncoder(layer, 6), torch.nn.Linear(512, tokens)
    network, features = torch.nn.Sequential(*layers).to(device), torch.randn(batch, frames, 80, device=device)
    optimiser = torch.optim.AdamW(network.parameters())

    def step():
        with torch.autocast(device, torch.bfloat16):
            loss = criterion(network(features).log_softmax(-1))
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    return step


def main():
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs an NVIDIA GPU, and a torch that was built for CUDA.")
    cases = [*ctc_cases("cuda"), *mmi_cases("cuda", 40), *mmi_cases("cuda", 500)]
    print(f"All results on the {torch.cuda.get_device_name()} agree with the CPU's.\n")
    print("| Case / peer | Ours, ms | Peer, ms | Peer over ours |\n|---|---|---|---|")
    for name, our_step, peer_step in cases:
        ours, theirs = milliseconds(our_step), milliseconds(peer_step)
        print(f"| {name} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
