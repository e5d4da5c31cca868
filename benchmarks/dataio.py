"""Time `dataio` and the encoders beside SpeechBrain's, and compare their results.

    python benchmarks/dataio.py PYTHON_WITH_SPEECHBRAIN [--only WORD ...]

The interpreter must also be able to import this checkout's `src` with its dependencies. Both libraries run in one
process, in turns, and the best CPU time of each counts.
"""

import argparse
import contextlib
import io
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

SOURCE = Path(__file__).resolve().parents[1] / "src"
IMPORTS = {
    "import dataio": ("from speechbrain.dataio.dataio import *", "from phonograph.dataio import *"),
    "import encoder": ("from speechbrain.dataio.encoder import *", "from phonograph.encoder import *"),
}


def names_in(*modules):
    return SimpleNamespace(
        **{name: getattr(module, name) for module in map(import_module, modules) for name in dir(module)}
    )


def encoder_cases(lib):
    import torch

    def build(count):
        encoder = lib.CTCTextEncoder()
        encoder.update_from_iterable([f"w{n}" for n in range(count)], False)
        return encoder

    def limit():
        encoder = lib.TextEncoder()
        encoder.limited_labelset_from_iterable([labels], n_most_common=500)
        return encoder.lab2ind

    small, large = build(1000), lib.CategoricalEncoder()
    small.add_blank(), small.add_bos_eos(), small.ignore_len()
    for number in range(200_000):
        large.insert_label(f"w{number}", number)
    large.save("labels.txt")
    tensor = torch.randint(1001, (1_000_000,), generator=torch.Generator().manual_seed(0))
    indices, short = tensor.tolist(), tensor[:20]
    labels = small.decode_ndim(indices)
    sentence = labels[:20]
    return {
        "build 40,000 labels": lambda: build(40_000).lab2ind,
        "decode_torch, 1M": lambda: small.decode_torch(tensor),
        "collapse_indices_ndim, 1M tensor": lambda: small.collapse_indices_ndim(tensor),
        "collapse_indices_ndim, 1M list": lambda: small.collapse_indices_ndim(indices),
        "collapse_labels, 1M": lambda: small.collapse_labels(labels),
        "decode_ndim, 1M list": lambda: small.decode_ndim(indices),
        "encode_sequence, 1M": lambda: small.encode_sequence(labels),
        "encode_sequence_torch, 20": lambda: small.encode_sequence_torch(sentence),
        "encode_label": lambda: small.encode_label("w5"),
        "encode_label_torch": lambda: small.encode_label_torch("w5"),
        "prepend_bos_index, tensor": lambda: small.prepend_bos_index(short),
        "append_eos_label, 20": lambda: small.append_eos_label(sentence),
        "limited_labelset_from_iterable, 1M": limit,
        "save 200,000 labels": lambda: large.save("saved.txt") or Path("saved.txt"),
        "load 200,000 labels": lambda: lib.CategoricalEncoder.from_saved("labels.txt").lab2ind,
    }


def manifest_cases(lib):
    import torch

    rng = random.Random(0)
    words = [f"word{n}" for n in range(500)]
    rows = [
        (
            f"utt{n}",
            round(rng.uniform(1, 20), 2),
            f"/spk{n % 99}/utt{n}.wav",
            f"spk{n % 99}",
            " ".join(rng.choices(words, k=8)),
        )
        for n in range(300_000)
    ]
    for name, some, quote in [("plain", rows, ""), ("quoted", rows, '"'), ("1", rows[::2], ""), ("2", rows[1::2], "")]:
        lines = (f"{key},{time},$root{wav},{who},{quote}{text}{quote}\n" for key, time, wav, who, text in some)
        Path(f"{name}.csv").write_text("ID,duration,wav,spk_id,wrd\n" + "".join(lines))
    data = {
        key: {"duration": time, "wav": "{root}" + wav, "spk_id": who, "wrd": text} for key, time, wav, who, text in rows
    }
    Path("all.json").write_text(json.dumps(data))
    items = [{"func": lambda text: torch.ones(len(text)), "takes": "wrd", "provides": "sig"}]
    dataset = lib.DynamicItemDataset({row[0]: data[row[0]] for row in rows[:5000]}, items, ["id", "duration", "sig"])
    examples, texts = [dataset[n] for n in range(32)], [row[4] for row in rows]
    lib.save_pkl(rows, "rows.pkl"), lib.save_pkl([example["sig"] for example in examples], "tensors.pkl")

    def write(batched):
        writer = lib.IterativeCSVWriter(stream := io.StringIO(), ["wrd"])
        if batched:
            writer.write_batch(ID=range(10_000), wrd=texts[:10_000])
        for key, seconds, _, _, text in [] if batched else rows[:10_000]:
            writer.write(ID=key, duration=seconds, wrd=text)
        return stream.getvalue()

    def write_in_order():
        writer = lib.IterativeCSVWriter(stream := io.StringIO(), ["wrd"])
        for key, seconds, _, _, text in rows[:10_000]:
            writer.write(key, seconds, text, "string", "")
        return stream.getvalue()

    def to_stdout():
        with contextlib.redirect_stdout(io.StringIO()) as stream:
            lib.write_stdout(texts)
        return stream.getvalue()

    return {
        "load_data_csv, 300,000 rows": lambda: lib.load_data_csv("plain.csv", {"root": "/data"}),
        "load_data_csv, every row quoted": lambda: lib.load_data_csv("quoted.csv", {"root": "/data"}),
        "load_data_json, 300,000 rows": lambda: lib.load_data_json("all.json", {"root": "/data"}),
        "merge_csvs, 300,000 rows": lambda: lib.merge_csvs(".", ["1.csv", "2.csv"], "all.csv") or Path("all.csv"),
        "IterativeCSVWriter.write": lambda: write(False),
        "IterativeCSVWriter.write, fields in order": write_in_order,
        "IterativeCSVWriter.write_batch": lambda: write(True),
        "write_txt_file": lambda: lib.write_txt_file(texts, "./all.txt") or Path("all.txt"),
        "write_stdout": to_stdout,
        "get_md5": lambda: lib.get_md5("plain.csv"),
        "save_pkl": lambda: lib.save_pkl(rows, "saved.pkl") or Path("saved.pkl"),
        "load_pkl, plain data": lambda: lib.load_pkl("rows.pkl"),
        "load_pkl, 32 small tensors": lambda: lib.load_pkl("tensors.pkl"),
        "DynamicItemDataset, an example": lambda: dataset[7],
        "filtered_sorted": lambda: dataset.filtered_sorted({"duration": 2}, sort_key="spk_id", reverse=True).data_ids,
        "PaddedBatch of 32": lambda: list(lib.PaddedBatch(examples)),
    }


def tensor_cases(lib):
    import torch

    torch.manual_seed(0)
    sound, features, labels = torch.rand(160_000) - 0.5, torch.rand(64, 1024, 80), torch.randint(50, (64, 128))
    counts = torch.randint(1, 129, (64,))
    shares, float_counts, array, nested = counts / 128, counts.float(), labels.numpy(), labels.tolist()
    names = {n: f"p{n}" for n in range(50)}
    words, marked = [["the", "quick", "brown", "fox"] * 3] * 200, [list("<a>_no_>_so_<b>_Le_Mans_>")] * 200
    characters = lib.split_word(words)
    for suffix in ("wav", "flac", "mp3"):
        lib.write_audio(f"a.{suffix}", sound, 16000)
    return {
        "read_audio, 10 s of WAV": lambda: lib.read_audio("a.wav"),
        "read_audio, 1 s of FLAC": lambda: lib.read_audio({"file": "a.flac", "start": 16000, "stop": 32000}),
        "read_audio, 10 s of MP3": lambda: lib.read_audio("a.mp3").shape,
        "read_audio_multichannel": lambda: lib.read_audio_multichannel({"files": ["a.wav", "a.flac"]}),
        "read_audio_info, WAV": lambda: lib.read_audio_info("a.wav").num_frames,
        "read_audio_info, FLAC": lambda: lib.read_audio_info("a.flac").num_frames,
        "read_audio_info, MP3": lambda: lib.read_audio_info("a.mp3").num_frames,
        "write_audio, 10 s": lambda: lib.write_audio("b.wav", sound, 16000) or Path("b.wav"),
        "clean_padding, 64 x 1024 x 80": lambda: lib.clean_padding(features, shares),
        "length_to_mask": lambda: lib.length_to_mask(counts),
        "length_to_mask, floats": lambda: lib.length_to_mask(float_counts),
        "relative_time_to_absolute": lambda: lib.relative_time_to_absolute(features, shares, 100),
        "prepend_bos_token": lambda: lib.prepend_bos_token(labels, 0),
        "append_eos_token": lambda: lib.append_eos_token(labels, counts, 0),
        "to_floatTensor": lambda: lib.to_floatTensor(array),
        "to_longTensor": lambda: lib.to_longTensor(nested),
        "convert_index_to_lab": lambda: lib.convert_index_to_lab(nested, names),
        "merge_char": lambda: lib.merge_char(characters),
        "split_word": lambda: lib.split_word(words),
        "extract_concepts_values": lambda: lib.extract_concepts_values(marked, True, "<", ">", "_"),
    }


def plain(result):
    if isinstance(result, Path):
        return result.read_bytes()
    if isinstance(result, list | tuple) and result and not isinstance(result[0], int):
        return [item if type(item) is str else plain(item) for item in result]
    if isinstance(result, dict) and len(result) < 10:
        return {key: plain(value) for key, value in result.items()}
    return result.tolist() if hasattr(result, "tolist") else result


def timed(function, calls=1):
    started = time.process_time()
    for _ in range(calls):
        result = function()
    return (time.process_time() - started) / calls, result


def compare(name, functions):
    """Run each at least once; then in turns, for up to seven rounds and about two seconds each."""
    firsts, results = zip(*((seconds, plain(result)) for seconds, result in map(timed, functions)), strict=True)
    same, best = results[0] == results[1], list(firsts)
    del results
    for turn in range(1, 8):
        for side, function in enumerate(functions):
            if firsts[side] * turn < 2:
                best[side] = min(best[side], timed(function, max(int(0.004 / max(best[side], 1e-7)), 1))[0])
    report(name, *best, "same" if same else "DIFFERENT")


def report(name, theirs, ours, note=""):
    print(f"| {name} | {theirs * 1e3:,.5g} | {ours * 1e3:,.4g} | {theirs / ours:.2f}x | {note} |", flush=True)


def import_seconds(statement):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", statement], check=True, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(only):
    def wanted(name):
        return not only or any(word in name for word in only)

    print("| Case | SpeechBrain, ms | phonograph, ms | Faster | Result |\n|---|---|---|---|---|")
    peer = names_in(*(f"speechbrain.dataio.{name}" for name in ("batch", "dataset", "dataio", "encoder")))
    pair = peer, names_in("phonograph.dataio", "phonograph.encoder")
    for name in filter(wanted, IMPORTS):
        report(name, *(min(import_seconds(statement) for _ in range(2)) for statement in IMPORTS[name]))
    for make_cases in (encoder_cases, manifest_cases, tensor_cases):
        theirs, ours = map(make_cases, pair)
        for name in filter(wanted, ours):
            compare(name, (theirs[name], ours[name]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", nargs="?", help="an interpreter with SpeechBrain; by default this one")
    parser.add_argument("--only", nargs="*", default=[], metavar="WORD", help="only cases whose names hold such a word")
    arguments = parser.parse_args()
    if arguments.python:
        environment = os.environ | {"PYTHONPATH": str(SOURCE), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        sys.exit(subprocess.run([arguments.python, __file__, "--only", *arguments.only], env=environment).returncode)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        measure(arguments.only)


if __name__ == "__main__":
    main()
