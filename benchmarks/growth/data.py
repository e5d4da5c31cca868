"""How reading corpora, audio, manifests and encoders grows: python benchmarks/growth/data.py [WORD ...]"""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import soundfile
from measure import Call, Command, report

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TEXT = "the quick brown fox jumps over the lazy dog and runs on until it is out of sight"


def write_lines(path, lines):
    path.write_text("".join(f"{json.dumps(line) if isinstance(line, dict) else line}\n" for line in lines))


def empty_sounds(scale, folder, *, per_folder=200):
    """Return the ids and paths of 10,000 files a scale. Listing a corpus opens none of them."""
    paths = {f"u{n:06}": f"wavs/{n // per_folder}/u{n:06}.wav" for n in range(10_000 * scale)}
    for path in paths.values():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()
    return paths.items()


def listing(corpus):
    return Call("from phonograph.dataio import read_corpus", f"assert all(x.id for x in read_corpus({corpus!r}))")


def folders(per_folder):
    def case(scale, folder):
        for _, path in empty_sounds(scale, folder, per_folder=per_folder):
            (folder / path).with_suffix(".txt").touch()
        return listing("wavs")

    return case


def table(scale, folder):
    rows = (f"{key},5.0,{path},ann,{TEXT}" for key, path in empty_sounds(scale, folder))
    write_lines(folder / "m.csv", ["ID,duration,wav,spk_id,wrd", *rows])
    return listing("m.csv")


def nemo(scale, folder):
    rows = ({"audio_filepath": path, "duration": 5.0, "text": TEXT} for _, path in empty_sounds(scale, folder))
    write_lines(folder / "m.json", rows)
    return listing("m.json")


def ljspeech(scale, folder):
    write_lines(folder / "metadata.csv", (f"{path}|{TEXT}|{TEXT}" for _, path in empty_sounds(scale, folder)))
    return listing(".")


def kaldi(scale, folder):
    sounds = empty_sounds(scale, folder)
    for name, line in {"wav.scp": "{} {}", "text": "{} " + TEXT, "utt2spk": "{} ann"}.items():
        write_lines(folder / name, (line.format(*sound) for sound in sounds))
    return listing(".")


def lhotse(scale, folder):
    def cut(key, path):
        recording = {"id": key, "sources": [{"type": "file", "channels": [0], "source": path}]}
        said = {"id": key, "start": 0, "duration": 5.0, "text": TEXT}
        return {"id": key, "start": 0, "recording": recording, "supervisions": [said]}

    write_lines(folder / "cuts.jsonl", (cut(*sound) for sound in empty_sounds(scale, folder)))
    return listing(".")


def check(scale, folder):
    for number in range(100 * scale):
        for suffix in (".flac", ".txt"):
            shutil.copy(EXAMPLES / f"hello{suffix}", folder / f"{number}{suffix}")
    return Command(["check", ".", "--jobs", 1])


def audio(name, codec, statement):
    def case(scale, folder):
        speech, rate = soundfile.read(EXAMPLES / "hello.flac", dtype="float32")
        minute = np.resize(speech, (1, 60 * rate))
        with av.open(str(folder / name), "w") as out:
            stream = out.add_stream(codec, rate, {"aac_coder": "fast"}, layout="mono")
            for _ in range(2 * scale):
                frame = av.AudioFrame.from_ndarray(minute, "flt", "mono")
                frame.sample_rate = rate
                out.mux(stream.encode(frame))
            out.mux(stream.encode(None))
        return Call("from phonograph.dataio import load_audio, stream_audio", statement.format(repr(name)))

    return case


def dataset(suffix):
    def case(scale, folder):
        rows = {f"u{n}": {"duration": n % 17, "wav": f"{n}.wav", "wrd": TEXT} for n in range(30_000 * scale)}
        lines = ["ID,duration,wav,wrd", *(",".join(map(str, [key, *row.values()])) for key, row in rows.items())]
        write_lines(folder / f"m.{suffix}", lines if suffix == "csv" else [rows])
        statement = f"Dataset.from_{suffix}('m.{suffix}').filtered_sorted(sort_key='duration')"
        return Call("from phonograph.dataio import DynamicItemDataset as Dataset", statement)

    return case


def encoder(scale, folder):
    setup = f"from phonograph.encoder import CTCTextEncoder; words = [f'w{{n}}' for n in range({40_000 * scale})]"
    return Call(setup, "CTCTextEncoder().load_or_create('e.txt', [words], special_labels={'blank_label': 0})")


STREAM = "sum(map(len, stream_audio({}, 8000)))"

report(
    {
        "`read_corpus`, 10,000 files in folders of 200": folders(200),
        "`read_corpus`, 10,000 files in one folder": folders(10**6),
        "`read_corpus`, CSV of 10,000 rows": table,
        "`read_corpus`, NeMo, 10,000 rows": nemo,
        "`read_corpus`, LJSpeech, 10,000 rows": ljspeech,
        "`read_corpus`, Kaldi, 10,000 rows": kaldi,
        "`read_corpus`, Lhotse, 10,000 cuts": lhotse,
        "`check`, 100 files of 5 s": check,
        "`load_audio`, 2 minutes of FLAC": audio("a.flac", "flac", "load_audio({}, 16000)"),
        "`stream_audio`, 2 minutes of m4a, resampled": audio("a.m4a", "aac", STREAM),
        "A sorted dataset from a CSV of 30,000 rows": dataset("csv"),
        "A sorted dataset from JSON of 30,000 rows": dataset("json"),
        "`load_or_create`, 40,000 labels": encoder,
    }
)
