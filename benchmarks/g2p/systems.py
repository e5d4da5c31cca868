"""Each system behind one face, run in a process of its own by the interpreter that has it.

    python systems.py NAME < texts.json > results.json

The results are the CPU seconds until a first sentence was pronounced, those for the texts, and each text's words
as [start, end, phones].
"""

import json
import sys
import time

FIRST_SENTENCE = "I read about Zorblax in 1984."


def load_phonograph():
    from phonograph import Pronouncer

    return Pronouncer().pronounce, lambda text, words: [[*word.span, " ".join(word.phones)] for word in words]


def load_misaki():
    from misaki import en

    def locate(text, result):
        words, end = [], 0
        for token in result[1]:
            start = text.find(token.text, end)
            if start >= 0:
                end = start + len(token.text)
                words.append([start, end, token.phonemes or ""])
        return words

    return en.G2P(), locate


def load_g2p_en():
    from g2p_en import G2p

    # It gives no spans, so every word is a candidate, and the scorer looks for the homograph's phones among them.
    return G2p(), lambda text, phones: [[0, len(text), word] for word in " ".join(phones).split("   ")]


def main():
    pronounce, locate = globals()[f"load_{sys.argv[1]}"]()
    pronounce(FIRST_SENTENCE)
    ready, texts = time.process_time(), json.load(sys.stdin)
    started = time.process_time()
    results = [pronounce(text) for text in texts]
    seconds = time.process_time() - started
    json.dump({"ready": ready, "seconds": seconds, "words": list(map(locate, texts, results))}, sys.stdout)


if __name__ == "__main__":
    main()
