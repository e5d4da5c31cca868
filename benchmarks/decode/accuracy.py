"""Word error rates at default settings: greedy, with a language model, and with hotwords.

    python benchmarks/decode/accuracy.py SCORES LM.arpa TEXT

The hotwords are the words of the true texts that LM.arpa lacks, and 500 decoys: words that occur once in TEXT, and in
no true text. A miss is an occurrence of a true hotword that the result does not have.
"""

import argparse
import random
from collections import Counter

from common import CONDITIONS, load_scores, load_texts, word_error_rate

from phonograph.decode import Decoder
from phonograph.files import read_text
from phonograph.lm import load_lm


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("scores", "arpa", "text"):
        parser.add_argument(name)
    arguments = parser.parse_args()
    (tokens, texts), model = load_texts(arguments.scores), load_lm(arguments.arpa)
    spoken = {word for text in texts for word in text.split()}
    unknown = spoken.difference(model.words)
    rare = [word for word, count in Counter(read_text(arguments.text).split()).items() if count == 1]
    decoys = random.Random(0).sample([word for word in rare if word not in spoken], 500)
    decoder = Decoder(tokens, model)
    decoders = {"greedy": Decoder(tokens), "n-gram": decoder, "hotwords": decoder.with_hotwords([*unknown, *decoys])}
    wanted = [Counter(word for word in text.split() if word in unknown) for text in texts]
    print(f"{sum(len(text.split()) for text in texts):,} words, {sum(map(Counter.total, wanted))} of them unknown")
    for condition in CONDITIONS:
        for name, decoder in decoders.items():
            results = [decoder.decode(scores).text for scores in load_scores(arguments.scores, condition)]
            misses = sum((words - Counter(text.split())).total() for words, text in zip(wanted, results, strict=True))
            print(f"{condition:6}{name:9} WER {word_error_rate(texts, results):5.2f}  misses {misses}")


if __name__ == "__main__":
    main()
