"""Automata and graphs at two sizes: `python benchmarks/growth/graphs.py`. The words and sentences are random."""

import numpy as np
from measure import Call, Command, report

from phonograph import g2p, graphs, lm

WARM = """
from phonograph import fsa, g2p, graphs
tiny = graphs.Lexicon.from_pronunciations({"<UNK>": "A B"}, pause="SIL")
graphs.MmiTrainingGraphCompiler(tiny, graphs.estimate_bigram_phone_lm(tiny, ["<UNK>"])).compile(["<UNK>"])
fsa.shortest_path(fsa.determinize(fsa.linear_fsa([1])))
fsa.load, graphs.compile_HLG
"""
LEXICON = "lexicon = graphs.Lexicon('lang')\n"
TEXTS = "texts = open('text.txt').read().splitlines()\n"
BIGRAM = "P = graphs.create_bigram_phone_lm(lexicon.phone_symbols())\n"


def write_words(folder, words, sentences=0, length=20, phones=40):
    """Write a lexicon of 3 to 8 phones a word, its lang folder, and sentences whose words follow Zipf's law."""
    rng, names = np.random.default_rng(0), ["<UNK>", *(f"w{number}" for number in range(words))]
    sounds = [" ".join(f"p{phone}x" for phone in rng.integers(phones, size=rng.integers(3, 9))) for _ in names]
    (folder / "lexicon.txt").write_text("".join(f"{name} {own}\n" for name, own in zip(names, sounds, strict=True)))
    lexicon = graphs.Lexicon.from_pronunciations(g2p.read_lexicon(folder / "lexicon.txt"), pause="SIL")
    lexicon.save(folder / "lang")
    ranks = (words ** rng.random((sentences, length))).astype(int)
    texts = [" ".join(names[rank] for rank in row) for row in ranks]
    (folder / "text.txt").write_text("\n".join(texts))
    return lexicon, texts


def compile_command(scale, folder):
    _, texts = write_words(folder, 2000 * scale, 2000 * scale)
    lm.write_arpa(lm.estimate(texts, 3), folder / "lm.arpa")
    return Command(["compile", "lexicon.txt", "lm.arpa", "-o", "out", "--pause", "SIL"])


def on_words(setup, statement):
    def case(scale, folder):
        write_words(folder, 10_000 * scale)
        return Call(WARM + setup, statement)

    return case


def on_texts(count, length, setup, statement):
    def case(scale, folder):
        write_words(folder, 2000, count * scale, length)
        return Call(WARM + LEXICON + TEXTS + setup, statement)

    return case


def on_grammar(statement):
    def case(scale, folder):
        lexicon, texts = write_words(folder, 2000, 3000 * scale)
        graphs.build_G(lm.estimate(texts, 3), lexicon.words).save(folder / "G.fst")
        return Call(WARM + "G = fsa.load('G.fst')\n" + LEXICON, statement)

    return case


def round_trip(name):
    return on_grammar(f"G.save('{name}'); fsa.load('{name}')")


report({
    "`compile`, 2,000 words and 60,000 n-grams": compile_command,
    "`Lexicon.from_pronunciations`, 10,000 words": on_words(
        "entries = g2p.read_lexicon('lexicon.txt')", "graphs.Lexicon.from_pronunciations(entries, pause='SIL')"
    ),
    "`Lexicon(folder)`, 10,000 words": on_words("", LEXICON),
    "`MmiTrainingGraphCompiler`, 10,000 words": on_words(
        LEXICON + BIGRAM, "graphs.MmiTrainingGraphCompiler(lexicon, P)"
    ),
    "Its `compile`, 64 texts of 60 words": on_texts(
        64, 60, BIGRAM + "compiler = graphs.MmiTrainingGraphCompiler(lexicon, P)", "compiler.compile(texts)"
    ),
    "`estimate_bigram_phone_lm`, 2,000 texts": on_texts(
        2000, 30, "", "graphs.estimate_bigram_phone_lm(lexicon, texts)"
    ),
    "`compose`, `connect`, `determinize`, `remove_epsilon`, 100,000 n-grams": on_grammar(
        "fsa.remove_epsilon(fsa.determinize(fsa.connect(fsa.compose(lexicon.L_disambig, G))))"
    ),
    "`arc_sort`, `invert`, `shortest_path`, the same": on_grammar("fsa.shortest_path(fsa.arc_sort(G.invert()))"),
    "`save` and `load` as `.fst.txt`, the same": round_trip("copy.fst.txt"),
    "The same as `.fst`": round_trip("copy.fst"),
    "The same as `.pt`": round_trip("copy.pt"),
})  # fmt: skip
