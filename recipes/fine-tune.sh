#!/usr/bin/env bash
# Fine-tune en on 300 sentences of UD_English-EWT 2.2, whose conventions are older than its own.
# The data is at https://universaldependencies.org/#download
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/fine-tune.sh EWT_2.2_FOLDER [RUN_FOLDER]}
run=${2:-runs/fine-tuned}
dev=$(data_file "$data" dev.conllu)
train=$(data_file "$data" train.conllu)
mkdir -p "$run"

# Every 40th sentence, so that each genre has its share.
gzip -cdf "$train" | awk -v RS= -v ORS='\n\n' 'NR % 40 == 0 && NR <= 12000' >"$run/300.conllu"
twinarc evaluate "$dev" --model en
time twinarc train --init en --train "$run/300.conllu" --dev "$dev" --out "$run/model" --resume
