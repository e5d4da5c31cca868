"""The aligner, the searches, the losses and training, each at two sizes."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from measure import Call, Command, report

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

GRAPHS = """
import numpy as np, torch
from phonograph.fsa import Fsa
from phonograph.fsa.search import best_path, total_score
from phonograph.align import forced_align
from phonograph.graphs import *
from phonograph.losses import *
rng = np.random.default_rng(0)
words = {f"w{i}": [f"p{p}" for p in rng.integers(30, size=4)] for i in range(200)}
lexicon = Lexicon.from_pronunciations({word: [phones] for word, phones in words.items()}, pause="SIL")
P = create_bigram_phone_lm(lexicon.phone_symbols())
loops = [f"0 0 {lexicon.words[word]} {lexicon.words[word]} 5" for word in words]
G = Fsa.from_openfst("\\n".join([*loops, "0"]), acceptor=False)
mmi = LFMMILoss(MmiTrainingGraphCompiler(lexicon, P, oov=None))
parts = lexicon.L_inv, lexicon.L_disambig, G, lexicon.phones, lexicon.words
mbr = MBRLoss(MmiMbrTrainingGraphCompiler(*parts, oov=None), P)
den = mmi.graph_compiler.ctc_topo_P

def make(segments, frames):
    global scores, texts, targets, lengths, row
    scores = torch.randn(segments, frames, 32, requires_grad=True)
    texts = [" ".join(rng.choice(list(words), frames // 20)) for _ in range(segments)]
    targets, lengths = torch.randint(1, 32, (segments, frames // 5)), ([frames] * segments, [frames // 5] * segments)
    row = scores[0].detach().numpy()
"""


def write_talk(folder, name, repeats):
    samples, rate = soundfile.read(EXAMPLES / "hello.flac", dtype="int16")
    soundfile.write(folder / f"{name}.flac", np.tile(samples, repeats), rate)
    (folder / f"{name}.txt").write_text((EXAMPLES / "hello.txt").read_text() * repeats)


def align_command(scale, folder):
    write_talk(folder, "talk", 60 * scale)
    return Command(["align", "talk.flac", "talk.txt", "-o", "talk.TextGrid"])


def align_call(text, scale, folder):
    write_talk(folder, "talk", 60 * scale)
    setup = "from pathlib import Path\nfrom phonograph import Aligner\naligner = Aligner()"
    return Call(setup, f"aligner.align('talk.flac', {text.format(scale=scale)})")


def search(statement, segments, frames, scale, folder):
    """A batch grows in segments, and a single segment in frames. A small call first loads the kernels."""
    size = (segments * scale, frames) if segments > 1 else (1, frames * scale)
    return Call(f"{GRAPHS}\nmake({min(segments, 2)}, 40)\n{statement}\nmake{size}", statement)


def train(scale, folder):
    (corpus := folder / "corpus").mkdir()
    for number in range(200 * scale):
        for suffix in ("flac", "txt"):
            shutil.copy(EXAMPLES / f"hello.{suffix}", corpus / f"{number}.{suffix}")
    return Command(["train", "corpus", "-o", "model", "--steps", 20 * scale])


report(
    {
        "`align`, one file of 5 minutes": align_command,
        "`Aligner.align`, the same": partial(align_call, "Path('talk.txt')"),
        "The same with an unrelated text": partial(
            align_call, "'Some other story was read here instead. ' * 90 * {scale}"
        ),
        "`best_path`, 10,000 frames": partial(search, "best_path(den, row)", 1, 10_000),
        "`total_score`, the same": partial(search, "total_score(den, row, posteriors=True)", 1, 10_000),
        "`forced_align`, 3,000 random frames": partial(search, "forced_align(row, targets[0])", 1, 3000),
        "`ctc_loss`, 16 x 500 frames": partial(
            search, "ctc_loss(scores.transpose(0, 1), targets, *lengths).backward()", 16, 500
        ),
        "`LFMMILoss`, the same": partial(search, "mmi(scores, texts)[0].backward()", 16, 500),
        "`MBRLoss`, 4 x 200 frames": partial(search, "sum(mbr(scores, texts)[:2]).backward()", 4, 200),
        "`train`, 17 minutes of speech and 20 steps": train,
    }
)
