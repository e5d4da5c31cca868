"""Texts that do not simply match their recording: subtitles under music, a book, a retake, and wrong texts.

python benchmarks/align/recordings.py CASE... --speech CORPUS [--music FOLDER] [--book TEXT] [--list FOLDER]
"""

import argparse
import io
import lzma
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from common import RATE, Sentence, align_joined, join, judge, read_sentences

from phonograph import Aligner
from phonograph.annotation import Transcript
from phonograph.annotation.formats.subtitles.retiming import retime
from phonograph.annotation.transcript import Cue
from phonograph.dataio import load_audio

CUE_WORDS = 7
SUBTITLED_SHARE = 0.85


def timed(work):
    """Return the result, the seconds on the clock, and those of the processor."""
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu


def lasting(sentences, seconds):
    """Return the first sentences that fill so many seconds, and go round again, shuffled, if they are too few."""
    rng, chosen = np.random.default_rng(0), list(sentences)
    while (ends := np.cumsum([len(each.samples) for each in chosen]) / RATE)[-1] < seconds:
        chosen += [sentences[number] for number in rng.permutation(len(sentences))]
    return chosen[: np.searchsorted(ends, seconds) + 1]


def make_film(aligner, sentences, music_folder):
    """Return speech with long pauses, music as loud as it, and cues of up to seven words with their true times."""
    rng, parts, cues, offset = np.random.default_rng(0), [], [], 0.0
    for sentence in lasting(sentences[::3], 200):
        words = [w for w in aligner.align(sentence.samples, sentence.text, sample_rate=RATE).words if w.entry]
        while own := words[: rng.integers(1, CUE_WORDS + 1)]:
            if rng.random() < SUBTITLED_SHARE:
                cues.append((offset + own[0].start, offset + own[-1].end, " ".join(word.text for word in own)))
            words = words[len(own) :]
        parts += sentence.samples * 0.05 / sentence.samples.std(), np.zeros(round(rng.uniform(0, 6) * RATE), "f")
        offset += (len(parts[-2]) + len(parts[-1])) / RATE
    pieces = [load_audio(path, RATE, start=20, end=80) for path in sorted(music_folder.rglob("*.wav"))]
    speech = np.concatenate(parts)
    return speech, np.resize(np.concatenate([0.05 * piece / piece.std() for piece in pieces]), len(speech)), cues


def retime_film(aligner, samples, cues, written):
    """Return a line on how far the retimed cues start from the truth. One that is dropped counts as far off."""
    own = [Cue(*times, cue[2], str(number)) for number, (times, cue) in enumerate(zip(written, cues, strict=True))]
    plain = Transcript.join((cue.text, cue.start, cue.end, None) for cue in own)
    alignment = aligner.align(samples, replace(plain, rough=True, cues=tuple(own)), sample_rate=RATE)
    starts = {int(cue.identifier): cue.start for cue in retime(alignment)}
    errors = np.array([abs(starts.get(number, np.inf) - cue[0]) for number, cue in enumerate(cues)])
    counts = ", ".join(f"over {limit} s: {np.sum(errors > limit)}" for limit in (0.5, 1, 5))
    return f"of {len(cues)} cues, {counts}; median {1000 * np.median(errors):.0f} ms"


def subtitles(aligner, sentences, arguments):
    """Apart from their drift, the written times are off by a fifth of a second. Some speech has no cue."""
    speech, music, cues = make_film(aligner, sentences, arguments.music)
    truth = np.array([cue[:2] for cue in cues])
    rough = truth + np.random.default_rng(0).normal(0, 0.2, truth.shape)
    rough = np.sort(np.sort(rough, axis=0), axis=1)  # The cues stay in order, and none ends before it starts.
    drifts = {
        "about right": rough,
        "offset and rate": 12 + rough * 25 / 23.976,
        "a cut scene": rough + 40 * (truth[:, :1] > truth.mean()),
    }
    for decibels in arguments.levels:
        for name, written in drifts.items():
            line = retime_film(aligner, speech + music * 10 ** (-decibels / 20), cues, written.tolist())
            print(f"speech {decibels} dB over music, {name}: {line}")


def book(aligner, sentences, arguments):
    """The recording's text is set in the middle of a book of 170,000 words."""
    with (lzma.open if arguments.book.suffix == ".xz" else open)(arguments.book, "rt", encoding="utf-8") as file:
        before, after = (Sentence(np.zeros(0, "f"), file.read(450_000).lower()) for _ in range(2))
    shortest = min(sentences, key=lambda each: abs(len(each.samples) - 3 * RATE))
    for part in ([shortest], lasting(sentences, 20), lasting(sentences, 600)):
        samples, text = join(part)
        _, _, alone = timed(lambda: aligner.align(samples, text, sample_rate=RATE))  # noqa: B023
        whole = join([before, *part, after])[1]
        alignment, _, cpu = timed(lambda: aligner.align(samples, whole, sample_rate=RATE))  # noqa: B023
        words = [{"span": w.span, "status": w.status, "start": w.start, "end": w.end} for w in alignment.words]
        placed, missing = judge(words, [before, *part, after])
        print(
            f"{len(samples) / RATE:.0f} s of a book: {placed:.1%} in place, {missing:.3%} of the rest missing; "
            f"{cpu:.2f} CPU s against {alone:.2f} with its own text. {' '.join(alignment.remarks)}"
        )


def retake(aligner, sentences, arguments):
    """A few sentences are read over and over, and one of them twice. Either take may count as its own."""
    pool = [each for each in read_sentences(arguments.list) if len(each.samples) < 5 * RATE]
    for count, rounds, place in ((5, 10, 7), (5, 10, 41), (2, 30, 20), (12, 6, 30), (5, 100, 222)):
        rng = np.random.default_rng(0)
        read = [
            each._replace(samples=each.samples + rng.normal(0, each.samples.std() / 10, len(each.samples)).astype("f"))
            for each in pool[2 : 2 + count] * rounds
        ]
        read[place] = read[place]._replace(samples=np.tile(read[place].samples, 2))
        words, _, cpu = timed(lambda: align_joined(aligner, read))  # noqa: B023
        print(f"{count} sentences {rounds} times, with a retake: {judge(words, read)[0]:.1%} in place; {cpu:.1f} CPU s")


def wrong(aligner, sentences, arguments):
    """Each wrong text is about as long as the right one."""
    rng = np.random.default_rng(0)
    for seconds in arguments.lengths:
        samples, text = join(lasting(sentences, seconds))
        count = len(text.split())
        texts = {
            "shuffled words": " ".join(rng.permutation(text.split())),
            "numbers": " ".join(map(str, rng.integers(1000, 10000, count // 4))),
            "one sentence over and over": "pack my box with five dozen liquor jugs " * (count // 8),
            "unknown words": " ".join("".join(rng.choice(list("bdgklmnprstaeiou"), 6)) for _ in range(count * 2 // 3)),
            "a tenth as long": " ".join(rng.permutation(text.split())[: count // 10]),
        }
        align = lambda text: aligner.align(samples, text, sample_rate=RATE)  # noqa: B023, E731
        right = min(timed(lambda: align(text))[2] for _ in range(2))  # noqa: B023
        ratios = {name: timed(lambda: align(other))[2] / right for name, other in texts.items()}  # noqa: B023
        print(f"{seconds} s, right text {right:.2f} CPU s:", ", ".join(f"{n} {r:.1f}x" for n, r in ratios.items()))


def threads(aligner, sentences, arguments):
    """One long FLAC, with one thread and with more. Run this on an idle machine."""
    samples, text = join(lasting(sentences, max(arguments.lengths)))
    soundfile.write(file := io.BytesIO(), samples, RATE, format="FLAC")
    results, times = set(), {}
    for count in (1, arguments.threads) * 2:
        own = Aligner(arguments.model, threads=count)
        own.align(*sentences[0], sample_rate=RATE)
        alignment, wall, cpu = timed(lambda: own.align(file.getvalue(), text))  # noqa: B023
        results.add(alignment.words)
        times[count] = min(times.get(count, (wall, cpu)), (wall, cpu))
    for count, (wall, cpu) in times.items():
        print(
            f"{len(samples) / RATE:.0f} s, {count} thread(s): {wall:.2f} s, {cpu:.2f} CPU s, {times[1][0] / wall:.2f}x"
        )
    print("The results are", "the same." if len(results) == 1 else "DIFFERENT.")


def main():
    cases = {case.__name__: case for case in (subtitles, book, retake, wrong, threads)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", choices=cases)
    parser.add_argument("--speech", type=Path, required=True, help="a corpus of speakers that the model has not heard")
    parser.add_argument("--music", type=Path, help="a folder of WAV files, for subtitles")
    parser.add_argument("--levels", type=float, nargs="+", default=[40, 0, -5, -10], help="of speech over music, in dB")
    parser.add_argument("--book", type=Path, help="a long text, for book")
    parser.add_argument("--list", type=Path, help="a corpus of short sentences, for retake")
    parser.add_argument("--lengths", type=int, nargs="+", default=[10, 30, 300, 3600], help="in seconds")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--model", default="english")
    arguments = parser.parse_args()
    aligner, sentences = Aligner(arguments.model, threads=1), read_sentences(arguments.speech)
    aligner.align(join(sentences[:8])[0], "some zorkish text that loads every kernel", sample_rate=RATE)
    for case in arguments.cases:
        cases[case](aligner, sentences, arguments)


if __name__ == "__main__":
    main()
