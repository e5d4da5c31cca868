#!/bin/bash
# Trains the built-in model `english` from a flat start, and puts it in the package.
#
#     recipes/english/train.sh SPEECH MODEL_DIR
#
# SPEECH holds LibriSpeech/train-clean-5 (OpenSLR 31), LibriSpeech/dev-clean and dev-other (OpenSLR 12), and
# speechocean762 (OpenSLR 101), as they unpack. Run it again to resume. PROCESSES sets how many cores or GPUs it uses.
set -euo pipefail
speech=$1 model=$2 here=$(dirname "$0")

corpora=("$speech"/LibriSpeech/{train-clean-5,dev-other} "$speech"/speechocean762/{train,test})
for speaker in "$speech"/LibriSpeech/dev-clean/*/; do
    case $(basename "$speaker") in
        84 | 777 | 1988 | 2277 | 3000 | 3752 | 5895 | 6345) ;; # Kept for tuning the aligner.
        *) corpora+=("$speaker") ;;
    esac
done

torchrun --standalone --nproc-per-node "${PROCESSES:-2}" -m phonograph train "${corpora[@]}" \
    --lexicon english --config "$here/english.toml" -o "$model"
cp "$model"/{model.json,network.onnx,weights.safetensors,words.arpa.gz,README.md} "$here/../../src/phonograph/models/english/"
