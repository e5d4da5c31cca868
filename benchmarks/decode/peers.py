"""The peers' side of search.py, run by their interpreter. It prints a line of JSON for each setting and condition."""

import json
import math
import sys
from pathlib import Path

from common import CONDITIONS, load_scores, load_texts, timed


def kaldi(work, tokens, words, weight):
    import kaldi_decoder
    import kaldifst

    graph = kaldifst.StdConstFst(kaldifst.StdVectorFst.read(str(work / "lang/HLG.fst")))
    names = {int(line.split()[1]): line.split()[0] for line in (work / "lang/words.txt").read_text().splitlines()}
    for beam in (6, 8, 10, 12, 14):
        search = kaldi_decoder.FasterDecoder(graph, kaldi_decoder.FasterDecoderOptions(beam=beam, max_active=3000))

        def decode(scores, search=search):
            search.decode(kaldi_decoder.DecodableCtc(scores))
            _, _, ids, _ = kaldifst.get_linear_symbol_sequence(search.get_best_path()[1])
            return " ".join(names[number] for number in ids)

        yield f"kaldi-decoder, beam {beam}", decode


def flashlight(work, tokens, words, weight):
    from flashlight.lib.text import decoder, dictionary
    from flashlight.lib.text.decoder.kenlm import KenLM

    names = dictionary.Dictionary([*words, "<unk>"])
    lm, separator = KenLM(str(work / "lm.arpa"), names), tokens.index("|")
    trie, start = decoder.Trie(len(tokens), separator), lm.start(False)
    for number, word in enumerate(words):
        trie.insert([*map(tokens.index, word), separator], number, lm.score(start, number)[1])
    trie.smear(decoder.SmearingMode.MAX)
    for size in (5, 10, 20, 50, 200):
        options = decoder.LexiconDecoderOptions(
            size, len(tokens), 15, weight * math.log(10), 0, -math.inf, 0, False, decoder.CriterionType.CTC
        )
        search = decoder.LexiconDecoder(options, trie, lm, separator, 0, len(words), [], False)

        def decode(scores, search=search):
            best = search.decode(scores.ctypes.data, *scores.shape)[0]
            return " ".join(words[number] for number in best.words if number >= 0)

        yield f"flashlight, {size} paths", decode


def pyctcdecode(work, tokens, words, weight):
    from pyctcdecode import build_ctcdecoder

    yield "pyctcdecode, defaults", build_ctcdecoder(tokens, str(work / "lm.arpa"), words).decode


def main(folder, work, weight):
    tokens, _ = load_texts(folder)
    words = [line.split()[0] for line in Path(work, "lexicon.txt").read_text().splitlines()]
    scores = {condition: load_scores(folder, condition) for condition in CONDITIONS}
    for peer in (kaldi, flashlight, pyctcdecode):
        for name, decode in peer(Path(work), tokens, words, float(weight)):
            for condition in CONDITIONS:
                print(json.dumps([name, condition, *timed(decode, scores[condition])]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
