"""Copy an English model with broad IPA units in place of its own, each of which starts as the nearest English one.

python recipes/multilingual/start.py MODEL CORPUS OUTPUT
"""

import sys
from dataclasses import replace
from pathlib import Path

from phonograph.emissions import EVENT_UNITS
from phonograph.g2p.ipa import BROAD_UNITS
from phonograph.models.native.folder import Description
from phonograph.train.new_units import copy_with_units, sample_speech

NEAREST = """
i IY, ɪ IH, y IY, e EY, ɛ EH, æ AE, ø UH, ə AH, ɨ IH, a AA, ɑ AA, ɔ AO, o OW, ʊ UH, u UW, ã AA, ai AY, au AW,
ei EY, oi OY, p P, b B, t T, d D, k K, ɡ G, ʔ T, ts CH, tʃ CH, dʒ JH, f F, v V, θ TH, ð DH, s S, z Z, ʃ SH,
ʒ ZH, ç SH, x HH, ʁ HH, h HH, m M, n N, ɲ N, ŋ NG, l L, r R, ɹ R, j Y, w W
"""

base, corpus, output = map(Path, sys.argv[1:])
english = Description.load(base)
nearest = dict(pair.split() for pair in NEAREST.split(","))
origins = (
    {"<sil>": "<sil>"} | {unit: nearest[unit] for unit in BROAD_UNITS} | {unit: unit for unit in EVENT_UNITS.values()}
)
description = replace(english, pronunciation="multilingual", language="und", phone_set="ipa", alignment={})
copy_with_units(base, description, origins, sample_speech(corpus, english.filterbank), output)
