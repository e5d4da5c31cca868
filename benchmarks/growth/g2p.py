"""How pronouncing grows with its input.

    python benchmarks/growth/g2p.py [CASE...]

The texts and lexicons are drawn from the built-in dictionary, with numbers and made-up words among them.
"""

import random

from measure import Call, Command, report

from phonograph import Pronouncer

PRONOUNCER = Pronouncer()
WORDS = [word for word in PRONOUNCER.words() if word.isalpha()]
READ_TEXT = "from phonograph import Pronouncer\nfrom phonograph.text import *\ntext = open('text.txt').read()"


def write_text(folder, count):
    """Words by Zipf's law; one in 50 is a number, and one in 50 is in no dictionary."""
    rng = random.Random(0)
    words = rng.choices(rng.sample(WORDS, len(WORDS)), [1 / rank for rank in range(1, len(WORDS) + 1)], k=count)
    words[::50] = [rng.choice(["{}", "${}", "{}%", "{}.5kg"]).format(rng.randrange(3000)) for _ in words[::50]]
    words[25::50] = [word[:4] + rng.choice(WORDS)[-4:] for word in words[25::50]]
    (folder / "text.txt").write_text("".join(" ".join(words[at : at + 15]) + ".\n" for at in range(0, count, 15)))


def write_lexicon(folder, count):
    words = random.Random(0).sample(WORDS, count)
    said = (" ".join(variants[0].phones) for variants in PRONOUNCER.variants_of(words))
    (folder / "lexicon.txt").write_text(
        "".join(f"{word}\t{phones}\n" for word, phones in zip(words, said, strict=True))
    )


def on_text(statement, setup=""):
    def case(scale, folder):
        write_text(folder, 20_000 * scale)
        return Call(f"{READ_TEXT}\n{setup}", statement)

    return case


def on_lexicon(count, what):
    def case(scale, folder):
        write_lexicon(folder, count * scale)
        return what

    return case


def losses(scale, folder):
    setup = f"""import torch
from phonograph.losses import SubsequenceLoss, nll_loss
phones = (torch.arange(1, 201) % 5).repeat({64 * scale}, 1)
scores = torch.randn(*phones.shape, 50).log_softmax(2).requires_grad_()
ones, loss = torch.ones(len(phones), dtype=torch.int64), SubsequenceLoss(nll_loss)"""
    return Call(setup, "loss(phones, 200 * ones, scores, 10 * ones, 14 * ones).backward()")


COMMAND = "import sys\nfrom phonograph.cli import main\nsys.stdin = open('text.txt')"
LEXICONS = "from phonograph.g2p import *"

report(
    {
        "`g2p`, 20,000 words": on_text("main(['g2p'], standalone_mode=False)", COMMAND),
        "`pronounce`, 20,000 words": on_text("Pronouncer().pronounce(text)"),
        "`variants_of`, 20,000 words": on_text("Pronouncer().variants_of(text.split())"),
        "`tokenize` and `spoken_forms`, 20,000 words": on_text("spoken_forms(tokenize(text))"),
        "`g2p --lexicon`, 10,000 entries": on_lexicon(10_000, Command(["g2p", "--lexicon", "lexicon.txt", "so"])),
        "`read_lexicon` and `write_lexicon`, 10,000 entries": on_lexicon(
            10_000, Call(LEXICONS, "write_lexicon('copy.txt', read_lexicon('lexicon.txt'))")
        ),
        "`train-g2p`, 200 entries": on_lexicon(200, Command(["train-g2p", "lexicon.txt", "-o", "model"])),
        "`SubsequenceLoss`, 64 sentences": losses,
    }
)
