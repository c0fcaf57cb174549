#!/usr/bin/env bash
# Compare shapes of the students' encoder, by dev score. Rerun it to resume.
# Each is pruned from en, or from START, and recovers on the same labelled text and the treebank.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/english/shapes.sh LABELLED_TEXT EWT_FOLDER [RUNS_FOLDER]"
labelled=${1:?$usage}
data=${2:?$usage}
runs=${3:-runs/shapes}

# Layers, attention heads and feed-forward units.
for shape in ${SHAPES:-4-4-384 3-8-768 4-8-1024 5-8-1024}; do
    IFS=- read -r layers heads units <<<"$shape"
    twinarc distill "$labelled" --labelled-by en-large --init "${START:-en}" \
        --out "$runs/$shape" --resume \
        --train "$(data_file "$data" train.conllu)" --dev "$(data_file "$data" dev.conllu)" \
        --config "$recipes/english/student.toml" --set card.name="$shape" \
        --set training.reshape=true --set training.gold_repeats=1 --set training.encoder_rate=4e-4 \
        --set encoder.layers="$layers" --set encoder.heads="$heads" \
        --set encoder.feed_forward="$units"
done
