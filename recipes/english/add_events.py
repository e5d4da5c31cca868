"""Copy an English model with units for hesitation, laughter, breath and noise, which adapting it will then teach.

python recipes/english/add_events.py MODEL CORPUS OUTPUT
"""

import shutil
import sys
from itertools import islice
from pathlib import Path

from phonograph.dataio import load_audio, read_corpus
from phonograph.emissions import EVENT_UNITS
from phonograph.models.native.folder import WORDS, Description
from phonograph.train.new_units import copy_with_units

base, corpus, output = map(Path, sys.argv[1:])
description = Description.load(base)
origins = {unit: unit for unit in description.topology.ids}
origins |= {unit: "AH" if kind == "hesitation" else "<sil>" for kind, unit in EVENT_UNITS.items()}
filterbank = description.filterbank
speech = (
    filterbank(load_audio(each.audio, filterbank.sample_rate)) for each in islice(read_corpus(corpus), 0, 800, 25)
)
copy_with_units(base, description, origins, speech, output)
shutil.copyfile(base / WORDS, output / WORDS)
