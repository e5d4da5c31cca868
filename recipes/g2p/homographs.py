"""Train the English model's homograph classifier.

python recipes/g2p/homographs.py HOMOGRAPHS_DIR masc_tagged.zip src/phonograph/g2p/models/english

With --hold-out, a fifth of the sentences is left out and scored, for tuning.
"""

import argparse
import gzip
import json
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from homograph_data import Sentence, read_sentences
from homograph_network import TAGS, Classifier, LearntEmbedding, StoredEmbedding
from homograph_readings import Reading, list_readings
from torch import Tensor
from torch.nn.functional import cross_entropy
from word_vectors import WordVectors, distil

from phonograph.g2p import folder
from phonograph.g2p.english.homographs import CASES, REACH, SentenceEncoder, split_pieces
from phonograph.text import Token, fold, tokenize
from phonograph.train.g2p.network import to_onnx

STEPS = 5000
DECAY = 0.7
# How much of the readings' frequencies in Wikipedia to leave out of the model, since other text has others.
PRIOR_REMOVED = 0.75
OWN_WEIGHT = 4
OWN_SENTENCES = Path(__file__).with_name("homograph_sentences.tsv")


class Examples(NamedTuple):
    """Encoded sentences, the ids of each one's possible readings (-1 pads), and the column of the right one."""

    codes: Tensor
    readings: Tensor
    answers: Tensor

    @property
    def right(self) -> Tensor:
        return self.readings.gather(1, self.answers[:, None])[:, 0]


def read_masc(path: Path) -> Iterator[list[list[str]]]:
    """Yield each sentence as words and their tags."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.count("/") == 2 and name.endswith(".txt"):
                for line in archive.read(name).decode(errors="replace").splitlines():
                    yield [item.rsplit("_", 1) for item in line.split() if "_" in item[1:]]


def encode_masc(sentences: list[list[list[str]]], encoder: SentenceEncoder) -> tuple[Tensor, Tensor]:
    """Return each content word's sentence and its tag."""
    codes, tags = [], []
    for sentence in sentences:
        tokens = [Token(word, (0, 0)) for word, _ in sentence]
        for position, (word, tag) in enumerate(sentence):
            if tag in TAGS and word.isalpha() and len(sentence) > 2 and word.lower() not in _AUXILIARIES:
                codes.append(encoder.encode(tokens, position, fold(word)))
                tags.append(TAGS.index(tag))
    return torch.tensor(codes), torch.tensor(tags)


# No homograph stands where only these can.
_AUXILIARIES = {"is", "are", "was", "were", "be", "been", "am", "has", "had", "do", "does", "did", "not"}


def encode_sentences(sentences: list[Sentence], readings: list[Reading], encoder: SentenceEncoder) -> Examples:
    options: dict[str, list[int]] = {}
    for index, reading in enumerate(readings):
        options.setdefault(reading.word, []).append(index)
    rows = []
    for homograph, wordid, text, start in sentences:
        tokens = tokenize(text)
        position = next(index for index, token in enumerate(tokens) if token.span[1] > start)
        if homograph in map(fold, split_pieces(tokens[position].text)):
            ids = options[homograph]
            answer = [readings[index].wordid for index in ids].index(wordid)
            rows.append((encoder.encode(tokens, position, homograph), [*ids, -1][:3], answer))
    return Examples(*map(torch.tensor, zip(*rows, strict=True)))


def as_transcript(codes: Tensor, is_mark: Tensor) -> Tensor:
    """Rewrite some sentences in one letter case and without punctuation, as transcripts of speech often are."""
    words = codes // CASES * ~is_mark[codes // CASES]
    left, right = words[:, :REACH], words[:, REACH + 1 :]
    left = left.gather(1, (left != 0).int().argsort(stable=True))
    right = right.gather(1, (right == 0).int().argsort(stable=True))
    words = torch.cat([left, words[:, REACH, None], right], 1)
    plain = words * CASES + (words != 0) * 2 * torch.randint(2, (len(codes), 1))
    return torch.where(torch.rand(len(codes), 1) < 0.08, plain, codes)


def score(classifier: Classifier, codes: Tensor, readings: Tensor) -> Tensor:
    return classifier(codes, readings).masked_fill(readings < 0, -1e4)


def train(vectors: WordVectors, readings: list[Reading], masc: tuple[Tensor, Tensor], examples: Examples) -> Classifier:
    torch.manual_seed(0)
    tags = torch.tensor([[tag in reading.tags for tag in TAGS] for reading in readings])
    rows = torch.tensor([reading.row for reading in readings])
    classifier = Classifier(LearntEmbedding(vectors.meanings, vectors.pretrained), tags, rows)
    shared = [weights for name, weights in classifier.named_parameters() if name != "own.weight"]
    optimizer = torch.optim.AdamW([{"params": shared}, {"params": classifier.own.parameters()}], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, [4e-3, 1e-2], total_steps=STEPS, pct_start=0.1)
    prior = PRIOR_REMOVED * (examples.right.bincount(minlength=len(readings)) + 1).log()
    is_mark = torch.tensor([len(word) == 1 and not word.isalnum() for word in vectors.vocabulary])
    for _ in range(STEPS):
        tagged, labelled = torch.randint(len(masc[0]), (320,)), torch.randint(len(examples.codes), (64,))
        loss = cross_entropy(
            classifier.tagger(classifier.parse(as_transcript(masc[0][tagged], is_mark))), masc[1][tagged]
        )
        codes, options, answers = (column[labelled] for column in examples)
        loss += 0.5 * cross_entropy(score(classifier, as_transcript(codes, is_mark), options) + prior[options], answers)
        loss += DECAY / len(examples.codes) * classifier.own.weight[:, :-1].square().sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    classifier.embed = StoredEmbedding(classifier.embed)
    return classifier.eval()


@torch.no_grad()
def report(name: str, classifier: Classifier, examples: Examples) -> None:
    is_right = (score(classifier, examples.codes, examples.readings).argmax(1) == examples.answers).float()
    counts = examples.right.bincount()
    by_reading = (examples.right.bincount(is_right) / counts)[counts > 0].mean()
    print(f"{name}: {is_right.mean():.2%} of {len(is_right)} sentences, {by_reading:.2%} as a mean over readings")


def save(classifier: Classifier, vocabulary: list[str], readings: list[Reading], model: Path) -> None:
    example = {
        "codes": torch.zeros(2, 2 * REACH + 1, dtype=torch.int64),
        "readings": torch.zeros(2, 3, dtype=torch.int64),
    }
    (model / folder.HOMOGRAPH_NETWORK).write_bytes(gzip.compress(to_onnx(classifier, example, ["logits"]), mtime=0))
    (model / folder.HOMOGRAPH_VOCABULARY).write_bytes(gzip.compress("\n".join(vocabulary).encode(), mtime=0))
    lines = ",\n".join(json.dumps([reading.word, " ".join(reading.phones)]) for reading in readings)
    (model / folder.HOMOGRAPHS).write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("homographs", "masc", "model"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--hold-out", action="store_true")
    arguments = parser.parse_args()
    masc = list(read_masc(arguments.masc))
    vectors = distil(Counter(fold(word) for sentence in masc for word, _ in sentence))
    encoder, readings = SentenceEncoder(vectors.vocabulary), list_readings(arguments.homographs / "wordids.tsv")
    wikipedia, own = read_sentences(*sorted(arguments.homographs.glob("train/*.tsv"))), read_sentences(OWN_SENTENCES)
    used = [sentence for sentence in wikipedia + own * OWN_WEIGHT if not (arguments.hold_out and sentence.is_held_out)]
    classifier = train(vectors, readings, encode_masc(masc, encoder), encode_sentences(used, readings, encoder))
    for name, sentences in {"Wikipedia": wikipedia, "Own": own}.items() if arguments.hold_out else ():
        held_out = [sentence for sentence in sentences if sentence.is_held_out]
        report(name, classifier, encode_sentences(held_out, readings, encoder))
    save(classifier, vectors.vocabulary, readings, arguments.model)


if __name__ == "__main__":
    main()
