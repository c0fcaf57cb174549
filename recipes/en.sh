#!/usr/bin/env bash
# Train the bundled model and put it in the package. Rerun it to resume.
# The data is UD_English-EWT 2.16, from https://universaldependencies.org/#download
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/en.sh EWT_FOLDER [RUN_FOLDER]}
run=${2:-runs/en}
train=$(data_file "$data" train.conllu)
dev=$(data_file "$data" dev.conllu)
test=$(data_file "$data" test.conllu)

twinarc train --train "$train" --dev "$dev" --out "$run" --resume \
    --preset english --config "$recipes/en.toml"
twinarc export "$run" --test "$test" --out "$recipes/../src/twinarc/models/en" --overwrite
