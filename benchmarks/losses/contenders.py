"""Measure one contender on a stored input, and print the result as JSON. It runs in each peer's own Python.

A contender takes the input, does what is done once before training, and returns the step to be timed.
"""

import ctypes
import gc
import json
import re
import sys
import time
from pathlib import Path

import numpy as np
import torch


def backward(loss, scores):
    scores = scores.detach().requires_grad_()
    value = loss(scores)
    value.backward()
    return value.item()


def ctc_step(ctc_loss, scores, targets):
    targets = torch.as_tensor(targets, device=scores.device)
    lengths = torch.full([len(targets)], len(scores)), torch.full([len(targets)], targets.shape[1])
    return lambda: backward(lambda scores: ctc_loss(scores, targets, *lengths), scores)


def our_ctc(folder, scores, targets):
    from phonograph.losses import ctc_loss

    return ctc_step(ctc_loss, scores, targets)


def torch_ctc(folder, scores, targets):
    return ctc_step(torch.nn.functional.ctc_loss, scores, targets)


def our_align(folder, scores, targets):
    from phonograph.align import forced_align

    return lambda: forced_align(scores, targets).scores.double().sum().item()


def torchaudio_align(folder, scores, targets):
    from torchaudio.functional import forced_align

    return lambda: forced_align(scores[None], torch.from_numpy(targets)[None])[1].double().sum().item()


def our_mmi(folder, scores, texts):
    from phonograph.fsa import Fsa
    from phonograph.graphs import Lexicon, MmiTrainingGraphCompiler
    from phonograph.losses import LFMMILoss

    loss = LFMMILoss(MmiTrainingGraphCompiler(Lexicon(folder / "lang"), Fsa.from_str((folder / "P.txt").read_text())))
    return lambda: backward(lambda scores: loss(scores, texts.tolist())[0], scores)


def k2_mmi(folder, scores, texts):
    import k2

    words = k2.SymbolTable.from_file(str(folder / "lang/words.txt"))
    L_inv = k2.arc_sort(k2.Fsa.from_openfst((folder / "lang/L.fst.txt").read_text(), acceptor=False).invert())
    P = k2.add_epsilon_self_loops(k2.Fsa.from_str((folder / "P.txt").read_text()))
    topology = k2.arc_sort(k2.ctc_topo(scores.shape[2] - 1).invert())
    den = k2.arc_sort(k2.intersect(topology, P, treat_epsilons_specially=False).invert())
    segments = torch.tensor([[row, 0, scores.shape[1]] for row in range(len(scores))], dtype=torch.int32)

    def loss(scores):
        chains = k2.add_epsilon_self_loops(k2.linear_fsa([[words[word] for word in text.split()] for text in texts]))
        spelled = k2.arc_sort(k2.intersect(L_inv, chains, treat_epsilons_specially=False).invert())
        spelled = k2.arc_sort(k2.remove_epsilon_and_add_self_loops(spelled))
        num = k2.arc_sort(k2.compose(den, spelled, treat_epsilons_specially=False))
        frames = k2.DenseFsaVec(scores, segments)
        lattices = (k2.intersect_dense(graphs, frames, 10.0) for graphs in (num, k2.create_fsa_vec([den] * len(texts))))
        numerators, denominators = (lattice.get_tot_scores(True, True) for lattice in lattices)
        return (numerators - denominators).sum()

    return lambda: backward(loss, scores)


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def load_code(name, folder, scores, **rest):
    """Run a small piece of the input, so that loading libraries and kernels counts as neither time nor memory."""
    if name.endswith("mmi"):
        scores, rest = scores[:2, :20], {"texts": np.array(["w1", "w2"])}
    else:
        scores, rest = scores[:20], {"targets": rest["targets"][..., :5].copy()}
    globals()[name](folder, scores.contiguous(), **rest)()


def main(name, folder):
    torch.set_num_threads(1)
    arrays = dict(np.load(folder / "input.npz"))
    arrays["scores"] = torch.from_numpy(arrays["scores"])
    load_code(name, folder, **arrays)
    step = globals()[name](folder, **arrays)
    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)  # Or freed memory would hide new use.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, times, peak = megabytes("VmRSS"), [], None
    while sum(times) < 1 or (sum(times) < 5 and len(times) < 3):
        start = time.process_time()
        value = step()
        times.append(time.process_time() - start)
        peak = peak or megabytes("VmHWM")
    print(json.dumps({"seconds": min(times), "megabytes": peak - before, "value": value}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
