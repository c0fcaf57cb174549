#!/usr/bin/env bash
# A check of the code, not a result: train on the 100 sentences of The Little Prince and score on
# the same ones. The data folder holds lpps/{dm,psd,ucca}.mrp (recipes/README.md).
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/lpps-check.sh DATA_FOLDER [RUN_FOLDER]}/lpps
runs=${2:-runs/lpps}

for frameworks in dm psd "dm psd ucca"; do
    files=()
    for framework in $frameworks; do
        files+=(--train "$data/$framework.mrp" --dev "$data/$framework.mrp")
    done
    twinarc train "${files[@]}" --out "$runs/${frameworks// /-}" --resume --preset graph-small \
        --set training.epochs=40 --set training.batch_pieces=200
done
