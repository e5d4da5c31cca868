"""Time compile_HLG beside k2, on one thread, from the same L, G and H.

    python benchmarks/hlg.py LM.arpa --k2 K2_PYTHON

The model's words are pronounced by phonograph, without stress, with an optional silence. Each side runs in a process
of its own. Seconds are the CPU time of the call; memory is the peak of the whole process, and what the call added.
As a check, both graphs then give the best score for the phones of some of the words.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def prepare(arpa, pause, folder):
    from phonograph import Pronouncer, g2p, graphs, lm

    model, pronouncer = lm.read_arpa(arpa), Pronouncer()
    entries = {}
    for word in model.words:
        said = pronouncer.pronounce(word.lower())
        if len(said) == 1 and said[0].variants and not word.startswith("<"):
            entries[word] = [list(map(g2p.strip_stress, phones)) for phones, _ in said[0].variants]
    lexicon = graphs.Lexicon.from_pronunciations(entries, pause=pause)
    G = graphs.build_G(model, lexicon.words)
    for name, graph in {"L": lexicon.L_disambig, "G": G, "H": graphs.build_ctc_topo(lexicon.phone_symbols())}.items():
        graph.save(folder / f"{name}.pt")
    marks = [graphs.find_first_disambig_symbol(table) for table in (lexicon.phones, lexicon.words)]
    frames = [
        token for word in list(entries)[::500] for phone in entries[word][0] for token in (lexicon.phones[phone], 0)
    ]
    (folder / "job.json").write_text(json.dumps([marks, frames]))
    print(f"{len(entries):,} words, {sum(model.counts):,} n-grams")


def ours():
    from phonograph import fsa, graphs

    tiny = graphs.Lexicon.from_pronunciations({"a": "A B"})
    graphs.compile_HLG(tiny.L, fsa.linear_fsa([1]), graphs.build_ctc_topo([1, 2]), 3, 2)  # Loads the kernels.
    return fsa, fsa.load, graphs.compile_HLG


def theirs():
    import k2
    import torch

    def compile_with_k2(L, G, H, first_phone_mark, first_word_mark):
        G = k2.arc_sort(G)
        G.lm_scores = G.scores.clone()
        LG = k2.connect(k2.determinize(k2.connect(k2.compose(k2.arc_sort(L), G))))
        LG.labels = LG.labels * (LG.labels < first_phone_mark)
        LG.aux_labels.values[LG.aux_labels.values >= first_word_mark] = 0
        LG = k2.connect(k2.remove_epsilon(LG))
        LG.aux_labels = LG.aux_labels.remove_values_eq(0)
        return k2.arc_sort(k2.connect(k2.compose(H, k2.arc_sort(LG), inner_labels="phones")))

    torch.set_num_threads(1)
    return k2, lambda path: k2.Fsa.from_dict(torch.load(path)), compile_with_k2


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(side, folder):
    library, load, compile_HLG = side()
    marks, frames = json.loads((folder / "job.json").read_text())
    L, G, H = (load(folder / f"{name}.pt") for name in "LGH")
    before, start = megabytes("VmRSS"), time.process_time()
    HLG = compile_HLG(L, G, H, *marks)
    seconds, peak = time.process_time() - start, megabytes("VmHWM")
    lattice = library.connect(library.intersect(HLG, library.linear_fsa(frames), treat_epsilons_specially=False))
    score = library.create_fsa_vec([library.top_sort(lattice)]).get_tot_scores(True, False)[0].item()
    figures = {"seconds": seconds, "peak MB": peak, "added MB": peak - before, "arcs": HLG.num_arcs, "score": score}
    print(json.dumps(figures))


def run(python, side, folder):
    command = [python, __file__, str(folder), "--side", side]
    return json.loads(subprocess.check_output(command, env={**os.environ, "OMP_NUM_THREADS": "1"}))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("arpa", type=Path)
    parser.add_argument("--k2", help="The Python of an environment with k2.")
    parser.add_argument("--pause", default="SIL", help="The optional silence; empty for none.")
    parser.add_argument("--side", choices=["phonograph", "k2"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        measure(theirs if options.side == "k2" else ours, options.arpa)
        return
    with tempfile.TemporaryDirectory() as folder:
        prepare(options.arpa, options.pause, Path(folder))
        pythons = {"phonograph": sys.executable, "k2": options.k2}
        results = {side: run(python, side, folder) for side, python in pythons.items() if python}
    for name, own in results["phonograph"].items():
        peer = f"   k2 {results['k2'][name]:15,.2f}   ratio {results['k2'][name] / own:.2f}" if options.k2 else ""
        print(f"{name:9} phonograph {own:15,.2f}{peer}")


if __name__ == "__main__":
    main()
