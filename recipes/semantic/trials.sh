#!/usr/bin/env bash
# Compare starts and companions for en-semantic, by UCCA's dev score. Rerun it to resume.
# Each trial goes twice through two fifths of its corpora.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/semantic/trials.sh DATA_FOLDER EWT_FOLDER [RUNS_FOLDER]"
data=${1:?$usage}
ewt=${2:?$usage}
runs=${3:-runs/semantic-trials}

trial() {
    local name=$1
    shift
    twinarc train --config "$recipes/semantic/en-semantic.toml" --out "$runs/$name" --resume \
        --set training.epochs=2 --set training.share=0.4 --set training.sampling_power=1 \
        --set training.dev_share=0.05 --set training.keep=last --set training.batch_pieces=600 \
        --train "$(data_file "$data/ucca-en-wiki" train.mrp)" \
        --dev "$(data_file "$data/ucca-en-wiki" dev.mrp)" "$@"
}

trial alone --init en
trial pretrained --preset graph-small
trial ucca-ewt --init en --train "reviews=$(data_file "$data/ucca-en-ewt" train.mrp)" \
    --dev "reviews=$(data_file "$data/ucca-en-ewt" dev.mrp)"
trial ud --init en --set tasks=tags,tree \
    --train "$(data_file "$ewt" train.conllu)" --dev "$(data_file "$ewt" dev.conllu)"
