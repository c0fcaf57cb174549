#!/usr/bin/env bash
# Train the published tree parser on a UD 2.2 treebank, with one seed, and score it.
# Rerun it to resume.
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/paper-ud.sh TREEBANK_FOLDER [RUN_FOLDER [OPTIONS OF TRAIN]]}
run=${2:-runs/paper-ud}
train=$(data_file "$data" train.conllu)
dev=$(data_file "$data" dev.conllu)
test=$(data_file "$data" test.conllu)

# The last epoch is kept, so dev decides nothing. A checkpoint has 2.5 GB, so they are spaced out.
twinarc train --preset paper-ud --train "$train" --dev "$dev" --out "$run" --resume \
    --set training.dev_share=0.25 --set machine.checkpoint_seconds=900 "${@:3}"
if [ ! "$run/float32/model.json" -nt "$run/model.json" ]; then
    twinarc export "$run" --float32 --out "$run/float32" --overwrite
fi
twinarc evaluate "$test" --model "$run/float32" --no-punct
