"""Copy an English model with units for hesitation, laughter, breath and noise, which adapting it will then teach.

python recipes/english/add_events.py MODEL CORPUS OUTPUT
"""

import shutil
import sys
from pathlib import Path

from phonograph.emissions import EVENT_UNITS
from phonograph.models.native.folder import WORDS, Description
from phonograph.train.new_units import copy_with_units, sample_speech

base, corpus, output = map(Path, sys.argv[1:])
description = Description.load(base)
origins = {unit: unit for unit in description.topology.ids}
origins |= {unit: "AH" if kind == "hesitation" else "<sil>" for kind, unit in EVENT_UNITS.items()}
copy_with_units(base, description, origins, sample_speech(corpus, description.filterbank), output)
shutil.copyfile(base / WORDS, output / WORDS)
