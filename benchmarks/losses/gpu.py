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
import torch.utils.checkpoint
from contenders import ctc_step

from phonograph.align import forced_align
from phonograph.fsa import Fsa
from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler
from phonograph.losses import LFMMILoss, ctc_loss

CTC_SHAPES = [(4, 50, 30, 10), (16, 800, 32, 200), (32, 500, 500, 100), (64, 1000, 5000, 200)]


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


def milliseconds(step, runs):
    times = []
    for _ in range(runs + 2):
        torch.cuda.synchronize()
        start = time.perf_counter()
        step()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[2:])


def recursion_totals(graphs, scores):
    """The plain PyTorch way: each frame is a few batched operations over all arcs, in scaled probabilities."""
    sources, destinations, labels, weights = graphs
    batch, states = len(scores), int(destinations.max()) + 1
    sources, destinations, labels = (values.expand(batch, -1) for values in (sources, destinations, labels))
    inner, final = weights.exp() * (labels >= 0), weights.exp() * (labels < 0)
    alphas = torch.eye(1, states, dtype=scores.dtype, device=scores.device).expand(batch, -1)

    def advance(alphas, frame):
        arriving = alphas.gather(1, sources) * inner * frame.exp().gather(1, labels.clamp(min=0))
        return torch.zeros_like(alphas).scatter_add(1, destinations, arriving)

    # Keeping every arc of every frame of a large denominator would not fit the device.
    if sources.shape[1] > 100_000:
        advance = partial(torch.utils.checkpoint.checkpoint, advance, use_reentrant=False)
    totals = 0.0
    for frame in scores.unbind(1):
        alphas = advance(alphas, frame)
        scales = alphas.sum(1, keepdim=True)
        alphas, totals = alphas / scales, totals + scales[:, 0].log()
    return totals + (alphas.gather(1, sources) * final).sum(1).log()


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
    on_device, padded = scores.to(device), [pad_arcs(graphs, device) for graphs in (num, den)]
    loss, cpu_loss = LFMMILoss(compiler, backend="triton"), LFMMILoss(compiler)

    def ours(scores, texts=num):
        return loss.score_segments(scores, texts).scores.sum()

    def recursion(scores):
        return (recursion_totals(padded[0], scores.double()) - recursion_totals(padded[1], scores.double())).sum()

    check(ours, lambda scores: cpu_loss(scores, texts)[0], on_device, scores)
    check(ours, recursion, on_device, on_device)
    check_that_nothing_waits(ours, on_device)
    step, name = partial(value_and_gradient, ours, on_device), f"LF-MMI, {phones + 1} tokens"
    yield f"{name} / batched recursion", step, partial(value_and_gradient, recursion, on_device)
    network = network_step(device, *scores.shape)
    yield f"{name} / step of a 20M network", step, network
    yield (
        f"{name}, graph building included / the same",
        partial(value_and_gradient, partial(ours, texts=texts), on_device),
        network,
    )


def network_step(device, batch, frames, tokens):
    """A training step of a Transformer with 20 million parameters, under autocast, without any sequence loss."""
    layer = torch.nn.TransformerEncoderLayer(512, 8, 2240, batch_first=True)
    layers = torch.nn.Linear(80, 512), torch.nn.TransformerEncoder(layer, 6), torch.nn.Linear(512, tokens)
    network, features = torch.nn.Sequential(*layers).to(device), torch.randn(batch, frames, 80, device=device)
    optimiser = torch.optim.AdamW(network.parameters())

    def step():
        with torch.autocast(device, torch.bfloat16):
            loss = network(features).log_softmax(-1).mean()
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
        ours, theirs = milliseconds(our_step, 20), milliseconds(peer_step, 3 if "recursion" in name else 20)
        print(f"| {name} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
