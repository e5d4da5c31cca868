"""Run icefall's own CTC and MMI steps on k2 and on `phonograph.fsa`, and compare losses, gradients and CPU time.

    python benchmarks/losses/icefall_scripts.py ICEFALL_FOLDER --k2 PYTHON [--only WORD]

A step compiles its graphs from text, and runs forward and backward on one thread. k2 runs at its recipes' beam, for the
time, and at one so wide that it prunes nothing, for the values too. Decoding has the same beams in both of its runs.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import types
from pathlib import Path

import numpy as np
import torch

RECIPE_BEAM, WIDE_BEAM = 10.0, 1e4
CASES = {
    "CTC, 41 tokens, peaked": ("ctc", {"phones": 40, "peak": 8}),
    "CTC, 41 tokens, random": ("ctc", {"phones": 40, "peak": 0}),
    "CTC, 501 tokens, peaked": ("ctc", {"phones": 500, "peak": 8}),
    "MMI, 41 tokens, peaked": ("mmi", {"phones": 40, "peak": 8, "batch": 8}),
    "MMI, 41 tokens, random": ("mmi", {"phones": 40, "peak": 0, "batch": 8}),
    "Best path through HLG": ("decode", {"phones": 40, "peak": 8}),
}


def write_input(folder, task, **shape):
    """Write the input of the other benchmarks, with its lang folder under icefall's names."""
    import inputs

    from phonograph import fsa
    from phonograph.graphs import Lexicon, build_ctc_topo, compile_HLG

    np.savez(folder / "input.npz", **inputs.mmi(folder=folder, **shape))
    lexicon, lang, P = Lexicon(folder / "lang"), folder / "lang", fsa.load(folder / "P.txt")
    words = [word for word, number in lexicon.words.items() if number]
    (lang / "tokens.txt").write_text(lexicon.phones.to_str())
    (lang / "uniq_lexicon.txt").write_text("".join(f"{word} SIL\n" for word in words))
    (lang / "P.fst.txt").write_text(P.replace(aux_labels=P.labels).to_str(openfst=True))
    fsa.arc_sort(lexicon.L_inv).save(lang / "Linv.pt")
    if task == "decode":
        ids = [lexicon.words[word] for word in words if word.startswith("w")]
        G = fsa.Fsa(2, [0] * (len(ids) + 1), [0] * len(ids) + [1], [*ids, -1], [-np.log(len(ids))] * (len(ids) + 1))
        marks = lexicon.phones["#0"], lexicon.words["#0"]
        compile_HLG(lexicon.L_disambig, G, build_ctc_topo(lexicon.phone_symbols()), *marks).save(lang / "HLG.pt")


def make_loss(task, lang, texts, beam):
    import k2
    from icefall.graph_compiler import CtcTrainingGraphCompiler
    from icefall.lexicon import Lexicon
    from icefall.mmi import LFMMILoss
    from icefall.mmi_graph_compiler import MmiTrainingGraphCompiler

    if task == "decode":
        HLG = k2.Fsa.from_dict(torch.load(lang / "HLG.pt"))

        def best_score(scores, segments):
            lattice = k2.intersect_dense_pruned(HLG, k2.DenseFsaVec(scores, segments), 20, 8, 30, 10_000)
            return -k2.shortest_path(lattice, True).get_tot_scores(True, False).sum()

        return best_score
    if task == "mmi":
        mmi = LFMMILoss(MmiTrainingGraphCompiler(lang), beam_size=beam)
        return lambda scores, segments: mmi(k2.DenseFsaVec(scores, segments), texts)
    compiler = CtcTrainingGraphCompiler(Lexicon(lang), torch.device("cpu"))
    return lambda scores, segments: k2.ctc_loss(compiler.compile(texts), k2.DenseFsaVec(scores, segments), beam)


def contend(library, task, beam, icefall, folder):
    """Print the least time of a step and its loss, and store its gradient."""
    if library == "phonograph":
        import phonograph.fsa

        sys.modules["k2"] = phonograph.fsa
    # The package's own __init__ would import all of icefall's dependencies.
    sys.modules["icefall"] = types.ModuleType("icefall")
    sys.modules["icefall"].__path__ = [str(Path(icefall, "icefall"))]
    torch.set_num_threads(1)
    arrays = np.load(Path(folder, "input.npz"))
    scores, loss = arrays["scores"], make_loss(task, Path(folder, "lang"), arrays["texts"].tolist(), float(beam))
    segments = torch.tensor([[row, 0, scores.shape[1]] for row in range(len(scores))], dtype=torch.int32)
    times = []
    while len(times) < 1 + (library == "phonograph") or sum(times[1:]) + min(times) < 1:
        start, leaf = time.process_time(), torch.from_numpy(scores).requires_grad_()
        value = loss(leaf, segments)
        value.backward()
        times.append(time.process_time() - start)
    np.save(Path(folder, "gradient.npy"), leaf.grad.numpy())
    print(json.dumps([min(times), value.item()]))


def measure(python, *arguments):
    seconds, value = json.loads(subprocess.check_output([python, __file__, "contend", *map(str, arguments)]))
    return seconds, value, np.load(arguments[-1] / "gradient.npy")


def compare(task, options, folder):
    seconds, value, gradient = measure(sys.executable, "phonograph", task, WIDE_BEAM, options.icefall, folder)
    pruned, wide = (measure(options.k2, "k2", task, beam, options.icefall, folder) for beam in (RECIPE_BEAM, WIDE_BEAM))
    times = [f"{1000 * theirs[0]:.0f} ({theirs[0] / seconds:.1f}x)" for theirs in (pruned, wide)]
    return [f"{1000 * seconds:.1f}", *times, f"{value:.4f}", f"{wide[1]:.4f}", f"{abs(gradient - wide[2]).max():.0e}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("icefall", help="a copy of icefall's repository")
    parser.add_argument("--k2", required=True, help="a Python that has k2")
    parser.add_argument("--only", nargs="+", default=[""], help="run the cases whose names hold one of these")
    options = parser.parse_args()
    print("| Case | ms | k2 at beam 10 | k2 unpruned | Loss | k2's | Gradients differ by |\n" + "|---" * 7 + "|")
    for name, (task, shape) in CASES.items():
        if any(word in name for word in options.only):
            with tempfile.TemporaryDirectory() as folder:
                write_input(Path(folder), task, **shape)
                print("|", " | ".join([name, *compare(task, options, Path(folder))]), "|", flush=True)


if __name__ == "__main__":
    contend(*sys.argv[2:]) if sys.argv[1:2] == ["contend"] else main()
