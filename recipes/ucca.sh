#!/usr/bin/env bash
# Train a UCCA parser on the Wikipedia corpus and score it on test. Rerun it to resume.
# The data folder holds ucca-en-wiki/{train,dev,test}.mrp.gz; recipes/README.md says how to make it.
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/ucca.sh DATA_FOLDER [RUN_FOLDER]}/ucca-en-wiki
run=${2:-runs/ucca}
train=$(data_file "$data" train.mrp)
dev=$(data_file "$data" dev.mrp)
test=$(data_file "$data" test.mrp)

twinarc train --train "$train" --dev "$dev" --out "$run" --resume \
    --preset graph-small --config "$recipes/ucca.toml"
twinarc evaluate "$test" --model "$run"
